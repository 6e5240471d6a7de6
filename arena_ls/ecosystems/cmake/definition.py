"""CMake's files and programs."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena_ls.ecosystems.builds.statements import Statement
from arena_ls.ecosystems.commands.programs import Programs, names
from arena_ls.ecosystems.ecosystem import Ecosystem, FilePatterns
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.toolchain import ImagePart, Toolchain
from arena_ls.ecosystems.tools import Tools

_CODE = r"\.(c|cc|cpp|cxx)"


def _tools() -> Tools:
    from arena_ls.ecosystems.cmake.grammar import GRAMMAR
    from arena_ls.ecosystems.cmake.mutation import MUTATION
    from arena_ls.ecosystems.cmake.runner import CTest
    from arena_ls.ecosystems.cmake.statements import declared_tests

    return Tools(
        grammar=GRAMMAR, mutation=MUTATION, runners=(CTest(),), declared_tests=declared_tests
    )


def _recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    from arena_ls.ecosystems.cmake.recipes import recipes

    return recipes(tree, host)


def _parse_lists(text: str) -> Statement | None:
    from arena_ls.ecosystems.cmake.statements import parse_lists

    return parse_lists(text)


def _warm_up(argv: Sequence[str], folder: Path) -> list[list[str]]:
    if list(argv[:2]) != ["ctest", "--test-dir"] or not argv[2:]:
        return []
    return [["cmake", "--build", argv[2], "--parallel", str(os.cpu_count() or 1)]]


CMAKE = Ecosystem(
    name="cmake",
    title="CMake",
    tools=_tools,
    programs=Programs(names("cmake ctest")),
    files=FilePatterns(
        source_suffixes=(".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"),
        import_sign=r'#\s*include\s*["<]([^">\n]*/)?NAME\.\w+[">]',
        markers=("CMakeLists.txt",),
        markers_nest=True,
        test_lists=("CMakeLists.txt",),
        test_names=rf"([^/]*([._-](unit)?tests?|[a-z\d]Tests?)|(unit)?tests?([_-][^/]*)?){_CODE}",
        ambiguous_names=_CODE,
        test_code=r"\b(\w*TEST\w*|SCENARIO|main|\w*(assert|ASSERT|EXPECT|CHECK)\w*) ?\(",
        test_definition=r"^(?:TYPED_)?TEST(?:_[FP])?\(\s*\w+,\s*(?:DISABLED_)?(?P<title>\w+)",
        test_support="unit_?tests?/",
    ),
    toolchain=Toolchain(
        program="cmake",
        variables="CMAKE_PREFIX_PATH CMAKE_TOOLCHAIN_FILE PKG_CONFIG_PATH VCPKG_ROOT SDKROOT",
        warm_up=_warm_up,
        error_signs=r"^CMake Error|:\d+: (fatal )?error: |undefined reference to ",
        image=(
            ImagePart(
                "cmake ctest",
                ("RUN apt-get update && apt-get install -y cmake g++ make",),
            ),
        ),
    ),
    build_files=dict.fromkeys(("CMakeLists.txt", "*.cmake"), _parse_lists),
    recipes=_recipes,
    generic_words="cmake ctest",
    generic_files="cmakelists",
)
