"""Cargo packages and workspaces."""

from dataclasses import replace

from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, lint, suite

_DOWNLOADING = {"dependencies", "dev-dependencies", "build-dependencies", "target", "workspace"}


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has("Cargo.toml"):
        return []
    downloads = any(tree.toml("Cargo.toml").get(key) for key in _DOWNLOADING)
    sources = (path for path in tree.paths if path.endswith(".rs"))
    has_tests = any("test]" in tree.text(path) for path in sources)
    # In a workspace whose root is a package too, Cargo would check that package alone.
    scope = " --workspace" if {"workspace", "package"} <= tree.toml("Cargo.toml").keys() else ""
    # Nearly all that Clippy finds is a warning, after which it exits with status 0.
    clippy = lint(f"cargo clippy{scope} -- -D warnings", tree.folder)
    tests = replace(suite(f"cargo test{scope}", tree.folder, None), may_report=False)
    recipe = Recipe(
        setup=[SetupStep("Download the crates", "cargo fetch", tree.folder)] if downloads else [],
        build=build(f"cargo build{scope}", tree.folder),
        tests=tests if has_tests else None,
        lint=clippy if _uses_clippy(tree) else None,
        offline=host.has("cargo") and not downloads,
    )
    return [recipe]


def _uses_clippy(tree: FileTree) -> bool:
    settings = [path for path in tree.paths if path.startswith(".github/workflows/")]
    return tree.has("clippy.toml", ".clippy.toml") or any(
        "clippy" in tree.text(path) for path in ("Cargo.toml", *settings)
    )
