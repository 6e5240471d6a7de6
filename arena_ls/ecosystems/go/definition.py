"""Go's files and builds."""

from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns
from arena_ls.ecosystems.go.programs import PROGRAMS
from arena_ls.ecosystems.go.toolchain import TOOLCHAIN
from arena_ls.ecosystems.go.versions import VERSIONS
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.go.tools import TOOLS

    return TOOLS


def _recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    from arena_ls.ecosystems.go.recipes import recipes

    return recipes(tree, host)


GO = Ecosystem(
    name="go",
    title="Go",
    tools=_tools,
    programs=PROGRAMS,
    files=FilePatterns(
        source_suffixes=(".go",),
        suffixes_in_docs=(".go",),
        markers=("go.mod",),
        manifests=("go.mod",),
        dependency_files=("go.mod", "go.sum"),
        test_folders=("testdata",),
        import_sign=r'"[^"\s]*/NAME"',
        imports_folders=True,
        test_names=r"[^/]*_test\.go",
        test_definition=r"^func (?P<title>Test\w*)\(\w+ \*testing\.T\)",
    ),
    toolchain=TOOLCHAIN,
    versions=VERSIONS,
    builds=(Build("go", ("go", "build", "./..."), ("go.mod",), rank=20),),
    recipes=_recipes,
    generic_words="go vet golangci-lint ...",
    generic_files="go",
)
