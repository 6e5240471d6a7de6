"""Cargo packages and workspaces."""

import re
import shlex
from dataclasses import replace

from arena_ls.ecosystems.manifests import strings, table
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, lint, suite
from arena_ls.ecosystems.rust.runner import SCRIPT_PROGRAMS

_DOWNLOADING = {"dependencies", "dev-dependencies", "build-dependencies", "target", "workspace"}
_PINS = ("rust-toolchain", "rust-toolchain.toml")
_TEST_SIGN = re.compile(r"test[\](]|^\s*//[/!] ?```", re.MULTILINE)
_NIGHTLY_GATE = re.compile(r"#!\[cfg_attr\(([^\]]*?)\bfeature\(")
_UNSTABLE = re.compile(r"nightly|unstable|rustc-dep-of-std|^(core|compiler_builtins|clippy)$")
_BUILDABLE_VERSIONS = {"CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS": "fallback"}
# Unlike RUSTFLAGS, these add to the flags in the project's own settings.
_OLD_CODE = {
    "CARGO_BUILD_RUSTFLAGS": "--cap-lints=warn",
    "CARGO_BUILD_RUSTDOCFLAGS": "--cap-lints=warn",
}


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has("Cargo.toml"):
        return []
    manifest = tree.toml("Cargo.toml")
    # In a workspace whose root is a package too, Cargo would check that package alone.
    scope = " --workspace" if {"workspace", "package"} <= manifest.keys() else ""
    downloads = _downloads(tree, host) if any(manifest.get(key) for key in _DOWNLOADING) else [[]]
    found = [_recipe(tree, host, steps, scope) for steps in downloads]
    if tree.date and scope:
        found.append(replace(_recipe(tree, host, downloads[0], ""), is_narrower=True))
    if tree.date and (features := _feature_flags(tree)):
        found.append(_recipe(tree, host, downloads[0], f"{scope} {features}"))
    if tree.date and any(path.startswith("examples/") for path in tree.paths):
        # Cargo compiles the examples too, and runs no test if one of them fails to.
        no_examples = _recipe(tree, host, downloads[0], f"{scope} --tests")
        found.append(replace(no_examples, is_narrower=True))
    if tree.date and any(each.has(*_PINS) for each in tree.upwards()):
        found += [_on_stable(recipe) for recipe in found]
    return found


def _on_stable(recipe: Recipe) -> Recipe:
    """For where rustup lacks the compiler that the project names."""
    stable = {"RUSTUP_TOOLCHAIN": "stable"}
    setup = [replace(step, env={**step.env, **stable}) for step in recipe.setup]
    tests = recipe.tests and replace(recipe.tests, env={**recipe.tests.env, **stable})
    return Recipe(setup, tests=tests, is_narrower=recipe.is_narrower)


def _downloads(tree: FileTree, host: Machine) -> list[list[SetupStep]]:
    """The ways to choose and fetch the crates, the most faithful first."""
    fetch = SetupStep("Download the crates", "cargo fetch", tree.folder, _BUILDABLE_VERSIONS)
    root = next((each for each in tree.upwards() if "workspace" in each.toml("Cargo.toml")), tree)
    if root.has("Cargo.lock") or tree.has("Cargo.lock"):
        return [[replace(fetch, command="cargo fetch --locked", env={})], [fetch]]
    if tree.date and "--publish-time" in host.output_of(["cargo", "generate-lockfile", "--help"]):
        time = f"{tree.date:%Y-%m-%dT%H:%M:%SZ}"
        dated = SetupStep(
            "Choose the crates of the commit's time",
            f"cargo generate-lockfile -Zunstable-options --publish-time {time}",
            tree.folder,
            # A stable Cargo takes the option only with this, which nothing is compiled under.
            {"RUSTC_BOOTSTRAP": "1"},
        )
        return [[dated, replace(fetch, env={})], [fetch]]
    return [[fetch]]


def _recipe(tree: FileTree, host: Machine, downloads: list[SetupStep], flags: str) -> Recipe:
    env = _OLD_CODE if tree.date else {}
    reports = all(map(host.has, SCRIPT_PROGRAMS))
    tests = suite(f"cargo test{flags}", tree.folder, "cargo" if reports else None, env)
    has_tests = any(_TEST_SIGN.search(tree.text(p)) for p in tree.paths if p.endswith(".rs"))
    # Nearly all that Clippy finds is a warning, after which it exits with status 0.
    clippy = lint(f"cargo clippy{flags} -- -D warnings", tree.folder)
    return Recipe(
        setup=downloads,
        build=build(f"cargo build{flags}", tree.folder),
        tests=tests if has_tests else None,
        lint=clippy if _uses_clippy(tree) else None,
        offline=host.has("cargo") and not downloads,
    )


def _feature_flags(tree: FileTree) -> str:
    """Every feature that a stable compiler can build. An optional dependency is one too."""
    manifest = tree.toml("Cargo.toml")
    features = {name: strings(needs) for name, needs in table(manifest, "features").items()}
    hidden = {need.removeprefix("dep:") for needs in features.values() for need in needs}
    for name, wanted in table(manifest, "dependencies").items():
        if table(wanted).get("optional") and name not in hidden:
            features.setdefault(name, [])
    features.pop("default", None)
    root = tree.text("src/lib.rs") + tree.text("lib.rs")
    gates = " ".join(_NIGHTLY_GATE.findall(root))
    left_out = {name for name in features if _UNSTABLE.search(name) or f'"{name}"' in gates}
    for _ in features:
        left_out |= {name for name, needs in features.items() if left_out.intersection(needs)}
    if not (usable := [name for name in features if name not in left_out]):
        return ""
    return shlex.join(["--features", ",".join(usable)]) if left_out else "--all-features"


def _uses_clippy(tree: FileTree) -> bool:
    settings = [path for path in tree.paths if path.startswith(".github/workflows/")]
    return tree.has("clippy.toml", ".clippy.toml") or any(
        "clippy" in tree.text(path) for path in ("Cargo.toml", *settings)
    )
