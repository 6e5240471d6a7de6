"""Go modules."""

from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, lint, suite
from arena_ls.scaffold.host import Host
from arena_ls.scaffold.tree import Tree

MARKERS = ("go.mod",)
SUFFIXES = (".go",)


def recipes(tree: Tree, host: Host) -> list[Recipe]:
    if not tree.has("go.mod"):
        return []
    downloads = "require" in tree.text("go.mod") and not tree.has("vendor/modules.txt")
    has_tests = any(path.endswith("_test.go") for path in tree.paths)
    recipe = Recipe(
        setup=[SetupStep("Download the modules", "go mod download", tree.folder)]
        if downloads
        else [],
        build=build("go build ./...", tree.folder),
        tests=suite("go test ./...", tree.folder, "go") if has_tests else None,
        lint=lint("go vet ./...", tree.folder),
        offline=host.has("go") and not downloads,
    )
    return [recipe]
