"""Python's test runners, linters and other checking tools."""

import re

from arena_ls.ecosystems.commands.programs import names
from arena_ls.ecosystems.python.docstrings import docstrings
from arena_ls.ecosystems.python.grammar import GRAMMAR
from arena_ls.ecosystems.python.imports import imported_files
from arena_ls.ecosystems.python.linters.ruff import RUFF
from arena_ls.ecosystems.python.mutation import MUTATION
from arena_ls.ecosystems.python.runners.pytest_runner import Pytest
from arena_ls.ecosystems.python.runners.unittest_runner import (
    Django,
    Unittest,
    django_setup_files,
    script_call,
)
from arena_ls.ecosystems.tools import Tools, ToolSettings

_LINTERS = names("ruff flake8 pylint mypy pyright black isort")
_INSTALLABLE = _LINTERS | names("coverage nox pip pytest tox")
_PYTEST_PLUGINS = {"--cov": "pytest-cov", "-n": "pytest-xdist", "--timeout": "pytest-timeout"}
_NO_MODULE = re.compile(
    r"^(?:.*python[\w.]*|ModuleNotFoundError): No module named '?(\w+)'?$", re.M
)
_NO_PYTEST_OPTION = re.compile(r"error: unrecognized arguments:.*? (--cov|-n|--timeout)(?![a-z])")


def _install_advice(package: str) -> str:
    return (
        f"Add steps to `setupCommands` that install {package}, such as `uv venv` and "
        f"`uv pip install {package}`, or `uv sync`."
    )


def _missing_advice(output: str) -> str | None:
    for module in _NO_MODULE.findall(output):
        # A missing program named `build` is more likely the project's own script.
        if module in _INSTALLABLE or module == "build":
            return _install_advice(module)
    found = _NO_PYTEST_OPTION.search(output)
    return _install_advice(_PYTEST_PLUGINS[found[1]]) if found else None


TOOLS = Tools(
    grammar=GRAMMAR,
    mutation=MUTATION,
    runners=(Pytest(), Unittest(), Django()),
    linters=(RUFF,),
    settings=ToolSettings(
        "tox.ini tox.toml noxfile.py sitecustomize.py usercustomize.py .coveragerc",
        {
            "pyproject.toml": "tool.coverage tool.tox project.entry-points.pytest11 "
            "tool.poetry.plugins.pytest11"
        },
    ),
    # Linters skip whatever `.gitignore` names.
    settings_by_program={
        "ruff": ToolSettings(
            "ruff.toml .ruff.toml .gitignore .ignore", {"pyproject.toml": "tool.ruff"}
        ),
        "flake8": ToolSettings(".flake8", {"setup.cfg": "flake8"}),
        "pylint": ToolSettings("pylintrc .pylintrc", {"pyproject.toml": "tool.pylint"}),
        "mypy": ToolSettings(
            "mypy.ini .mypy.ini", {"pyproject.toml": "tool.mypy", "setup.cfg": "mypy"}
        ),
        "pyright": ToolSettings("pyrightconfig.json", {"pyproject.toml": "tool.pyright"}),
        "black": ToolSettings(".gitignore", {"pyproject.toml": "tool.black"}),
    },
    checkers=_LINTERS
    | names("pytest unittest doctest django django-admin coverage tox nox compileall py_compile"),
    installable=_INSTALLABLE,
    install_advice=_install_advice,
    missing_advice=_missing_advice,
    not_found=(r"Failed to spawn: `([\w.+-]+)`",),
    script_call=script_call,
    setup_files=django_setup_files,
    imported_files=imported_files,
    doc_comments=docstrings,
)
