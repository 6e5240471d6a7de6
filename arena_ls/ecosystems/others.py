"""Languages of which we know only a little. One moves to a folder when it gets a recipe."""

import re
from collections.abc import Callable, Collection

from arena_ls.ecosystems.commands.programs import Interpreter, Programs, WrapperProgram, names
from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns, PackageScript
from arena_ls.ecosystems.toolchain import Toolchain
from arena_ls.ecosystems.tools import ANY_REPORT, Tools, ToolSettings


def _make_targets(
    paths: Collection[str], prefix: str, read: Callable[[str], str]
) -> list[PackageScript]:
    text = read(f"{prefix}Makefile") if f"{prefix}Makefile" in paths else ""
    targets = dict.fromkeys(re.findall(r"(?m)^(\w[\w.-]*)[ \t]*:(?![:=])", text))
    return [PackageScript(("make", target), "") for target in targets]


_MAKE = Ecosystem(
    name="make",
    title="Make",
    programs=Programs(names("make")),
    builds=(Build("make", ("make",), ("Makefile",), rank=30),),
    scripts=_make_targets,
    generic_words="make",
    generic_files="makefile",
)
_RUBY = Ecosystem(
    name="ruby",
    title="Ruby",
    programs=Programs(
        names("ruby bundle rake rubocop rspec"),
        (WrapperProgram("bundle", "environment", ("exec", "dlx", "x")),),
        {"ruby": Interpreter("e", value_letters="CEIrW")},
    ),
    tools=lambda: Tools(signs={r"^\d+ examples?, ": ANY_REPORT}, settings=ToolSettings(".rspec")),
    files=FilePatterns(
        dependency_files=("Gemfile", "Gemfile.lock"),
        test_names=r"[^/]*_(test|spec)\.rb",
        test_support="spec/",
    ),
    toolchain=Toolchain(variables="RBENV_ROOT RBENV_VERSION"),
    generic_words="bundle rake rspec rubocop",
    generic_files="gemfile",
)
_DOTNET = Ecosystem(
    name="dotnet",
    title=".NET",
    programs=Programs(names("dotnet")),
    files=FilePatterns(test_names=r"[^/]*Tests?\.cs"),
    toolchain=Toolchain(variables="DOTNET_ROOT"),
    generic_words="dotnet",
)
_PHP = Ecosystem(
    "php", "PHP", files=FilePatterns(dependency_files=("composer.json", "composer.lock"))
)
_ELIXIR = Ecosystem("elixir", "Elixir", files=FilePatterns(test_names=r"[^/]*_(test|spec)\.exs"))

OTHERS = (_MAKE, _RUBY, _DOTNET, _PHP, _ELIXIR)
