"""The files and builds of JavaScript and TypeScript."""

from collections.abc import Callable, Collection

from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns, PackageScript
from arena_ls.ecosystems.node.programs import PROGRAMS
from arena_ls.ecosystems.node.toolchain import TOOLCHAIN
from arena_ls.ecosystems.node.versions import VERSIONS
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.node.tools import TOOLS

    return TOOLS


def _recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    from arena_ls.ecosystems.node.recipes import recipes

    return recipes(tree, host)


def _scripts(
    paths: Collection[str], prefix: str, read: Callable[[str], str]
) -> list[PackageScript]:
    from arena_ls.ecosystems.node.scripts import package_scripts

    return package_scripts(paths, prefix, read)


NODE = Ecosystem(
    name="node",
    title="JavaScript and TypeScript",
    tools=_tools,
    programs=PROGRAMS,
    files=FilePatterns(
        source_suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
        suffixes_in_docs=(".js", ".ts"),
        package_stems=("index",),
        import_sign=r"""\bfrom\s*["'][@~#]/([^"'\n]*/)?NAME(\.[cm]?[jt]sx?)?["']""",
        markers=("package.json",),
        manifests=("package.json",),
        dependency_files=(
            *("package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml"),
            *("pnpm-workspace.yaml", "yarn.lock", "bun.lock", "bun.lockb"),
        ),
        install_folders=("node_modules",),
        test_folders=("__tests__", "__snapshots__", "__mocks__"),
        test_names=r"([^/]*[._-](test|spec)(-d)?|test(-[^/]*)?)\.[cm]?[jt]sx?|[^/]*\.snap",
        ambiguous_names=r"(?<!\.test)(?<!\.spec)(?<!\.test-d)\.[cm]?[jt]sx?",
        test_code=(
            r"\b(node:test|vitest|jest|assert)|(?<![\w.])(test|it|describe|expect|expectType)[(<]"
        ),
        test_definition=r"^[ \t]*x?(?:it|test)(?:\.(?:skip|only|concurrent|serial))?"
        r"""\(\s*(["'`])(?P<title>(?:(?!\1)[^\\$\n])+)\1\s*,""",
        test_support="(__fixtures__|spec)/",
    ),
    toolchain=TOOLCHAIN,
    versions=VERSIONS,
    builds=(
        Build("pnpm", ("pnpm", "build"), ("pnpm-lock.yaml",), rank=60, requires="package.json"),
        Build("yarn", ("yarn", "build"), ("yarn.lock",), rank=70, requires="package.json"),
        Build("npm", ("npm", "run", "build"), ("package.json",), rank=80),
    ),
    recipes=_recipes,
    tests_need_less=True,
    scripts=_scripts,
    generic_words="npm npx pnpm yarn bun node jest vitest mocha eslint biome prettier tsc",
    generic_files="package",
)
