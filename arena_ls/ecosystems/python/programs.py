"""The programs that the command policy allows, and those that start others."""

from arena_ls.ecosystems.commands.programs import Interpreter, Programs, WrapperProgram, names

PROGRAMS = Programs(
    allowed=names("""
        python pip poetry uv uvx pipenv pdm hatch tox nox pytest unittest coverage flake8 ruff mypy
        pyright pylint black isort django-admin
    """),
    wrappers=(
        *(
            WrapperProgram(name, "environment", ("run",))
            for name in ("uv", "poetry", "pipenv", "pdm", "hatch")
        ),
        WrapperProgram("uvx", "download"),
        WrapperProgram("coverage", "tool", ("run",), policed=False),
    ),
    interpreters={"python": Interpreter("c", value_letters="WX", final_letters="m")},
    take_paths=names("pytest"),
)
