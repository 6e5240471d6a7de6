"""Python's files and builds."""

from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.python.interpreters import INTERPRETERS
from arena_ls.ecosystems.python.probes import installed_packages
from arena_ls.ecosystems.python.programs import PROGRAMS
from arena_ls.ecosystems.python.toolchain import TOOLCHAIN
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.python.tools import TOOLS

    return TOOLS


def _recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    from arena_ls.ecosystems.python.recipes import recipes

    return recipes(tree, host)


def _syntax_tool(host: Machine) -> str | None:
    return None if installed_packages(host) is None else "python"


def _compile_settings(private: str) -> dict[str, str]:
    """No bytecode is left for later judges to count, and no compileall.py replaces the real one."""
    return {"PYTHONPYCACHEPREFIX": private, "PYTHONSAFEPATH": "1"}


_NOT_SOURCE = r"[/\\](\.[^/\\.]|node_modules[/\\]|site-packages[/\\])"

PYTHON = Ecosystem(
    name="python",
    title="Python",
    tools=_tools,
    programs=PROGRAMS,
    files=FilePatterns(
        source_suffixes=(".py",),
        suffixes_in_docs=(".py",),
        package_stems=("__init__",),
        package_marker="__init__.py",
        markers=(
            *("pyproject.toml", "setup.py", "setup.cfg"),
            *("pytest.ini", "tox.ini", "requirements.txt"),
        ),
        manifests=("pyproject.toml", "setup.py"),
        dependency_files=(
            *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "constraints*.txt"),
            *("uv.lock", "poetry.lock", "pdm.lock", "pylock*.toml", "Pipfile", "Pipfile.lock"),
        ),
        dependency_folders=("requirements",),
        install_folders=(".venv",),
        generated=(
            *("__pycache__", "*.pyc", "*.egg-info", ".pytest_cache", ".mypy_cache"),
            *(".ruff_cache", ".hypothesis", ".coverage"),
        ),
        test_names=r"test_[^/]*\.py|[^/]*_tests?\.py|tests?\.py",
        ambiguous_names=r"(?<!\.test)(?<!\.spec)\.py",
        test_code=r"\b(def test|pytest|unittest|TestCase|assert)",
        test_definition=r"^(?<!fixture\n)(?<!fixture\(\)\n)"
        r"(?:[ \t]+(?=.*\(\s*self\b))?(?:async )?def (?P<title>test\w*)\(",
        test_support=r"conftest\.py$",
    ),
    toolchain=TOOLCHAIN,
    versions=INTERPRETERS,
    builds=(
        Build(
            "python",
            ("python", "-m", "compileall", "-q", "-x", _NOT_SOURCE, "."),
            ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"),
            rank=90,
            sources="*.py",
            env=_compile_settings,
        ),
    ),
    recipes=_recipes,
    failure_stops_file=False,
    syntax_tool=_syntax_tool,
    generic_words="""
        uv poetry python python3 compileall discover pytest unittest ruff flake8 mypy pylint black
    """,
    generic_files="pyproject setup requirements",
)
