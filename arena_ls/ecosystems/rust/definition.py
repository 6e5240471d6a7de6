"""Rust's files and builds."""

from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.rust.programs import PROGRAMS
from arena_ls.ecosystems.rust.toolchain import TOOLCHAIN
from arena_ls.ecosystems.rust.versions import VERSIONS
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.rust.tools import TOOLS

    return TOOLS


def _recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    from arena_ls.ecosystems.rust.recipes import recipes

    return recipes(tree, host)


RUST = Ecosystem(
    name="rust",
    title="Rust",
    tools=_tools,
    programs=PROGRAMS,
    files=FilePatterns(
        source_suffixes=(".rs",),
        package_stems=("mod",),
        import_sign=r"\bmod (r#)?NAME\s*;",
        markers=("Cargo.toml",),
        manifests=("Cargo.toml",),
        dependency_files=("Cargo.toml", "Cargo.lock"),
        test_names=r"([^/]*_)?tests?\.rs|[^/]*_spec\.rs",
        ambiguous_names=r"(^|/)test\.rs",
        test_code=r"#\[test\]",
        test_definition=r"^[ \t]*#\[(?:\w+::)*test\b.*?\](?:\s*#\[.*\])*"
        r"\s*(?:pub )?(?:async )?fn (?P<title>\w+)",
    ),
    toolchain=TOOLCHAIN,
    versions=VERSIONS,
    builds=(Build("cargo", ("cargo", "build"), ("Cargo.toml",), rank=10),),
    recipes=_recipes,
    runs_doctests=True,
    generic_words="cargo clippy",
    generic_files="cargo",
)
