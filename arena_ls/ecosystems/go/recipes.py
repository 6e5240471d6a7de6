"""Go modules."""

from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, lint, suite


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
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
