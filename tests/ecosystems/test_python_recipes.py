import json
import os
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from arena_ls.ecosystems.python.pip_settings import for_uv
from arena_ls.ecosystems.python.recipes import recipes
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import Guards
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import write

PIP = "uv pip install"
BUILDS = '[build-system]\nrequires = ["hatchling"]\n'
POETRY_LOCK = """
package = [
  {name = "six", version = "1.2.1", dependencies = {Py = "*", win = {markers = "os_name=='nt'"}}},
  {name = "py", version = "1.0"}, {name = "win", version = "2"}, {name = "black", version = "3"},
]"""
PIPFILE_LOCK = {"default": {"six": {"version": "==1.2"}}, "develop": {"black": {"version": "==1"}}}
CASE = "import unittest\n"


def found(folder, files, year=None, installed=("3.11.2",), can_fetch=True):
    write(folder, {"tests/test_a.py": "", **files})
    host = SimpleNamespace(
        has=lambda program: True,
        output_of=lambda _: json.dumps([["pytest"], []]),
        version=lambda key: installed[0],
        installed_versions=lambda key: installed,
        can_provide=lambda key, version: can_fetch,
    )
    with tree_of(folder) as tree:
        tree.date = year and datetime(year, 6, 1, 12, tzinfo=UTC)
        return recipes(tree, host)


@pytest.mark.parametrize(
    ("files", "install"),
    [
        ({"pyproject.toml": BUILDS}, None),
        ({"pyproject.toml": "not [toml", "setup.py": "def (", "tox.ini": "["}, None),
        ({"requirements.txt": "attrs\n"}, f"{PIP} -r requirements.txt pytest"),
        (
            {"setup.py": "T = ['six']\nsetup(extras_require={'tests': T + ['flake8']})"},
            f"{PIP} -e . six pytest",
        ),
        (
            {"pyproject.toml": '[dependency-groups]\na=["six"]\ndev=["ruff", {include-group="a"}]'},
            f"{PIP} six pytest",
        ),
        (
            {"pyproject.toml": BUILDS + '[tool.poetry.group.dev.dependencies]\nsix = "^1.2"'},
            f"{PIP} -e . 'six>=1.2,<2' pytest",
        ),
        (
            {"pyproject.toml": '[tool.poetry.dependencies]\nx = {python="<3.8", platform="win32"}'},
            f"""{PIP} 'x; python_version < "3.8" and sys_platform == "win32"' pytest""",
        ),
        (
            {
                "tox.ini": "[testenv]\ndeps =\n -r{toxinidir}/ci.txt\n"
                " dj30: Django<3.1\n dj22: Django<3\n py27: mock",
                "ci.txt": "six\nsphinx",
            },
            f"{PIP} six 'Django<3.1' pytest",
        ),
        (
            {".travis.yml": "install:\n- pip install -U pip six flake8\nscript: pytest"},
            f"{PIP} six pytest",
        ),
        (
            {
                "pyproject.toml": '[tool.poetry.dependencies]\nsix = "^1"',
                "poetry.lock": POETRY_LOCK,
            },
            f"{PIP} pytest py==1.0 six==1.2.1",
        ),
        (
            {"Pipfile": '[packages]\nsix = "*"', "Pipfile.lock": json.dumps(PIPFILE_LOCK)},
            f"{PIP} pytest six==1.2",
        ),
        (
            {
                "pyproject.toml": '[dependency-groups]\ntest=["pytest"]',
                "uv.lock": 'name = "pytest"',
            },
            "uv sync --frozen --python python --group test",
        ),
    ],
)
def test_setup(tmp_path, files, install):
    steps = found(tmp_path, files)[0].setup
    assert [step.command for step in steps][-1:] == ([install] if install else [])


def test_dependencies_are_of_the_commits_date_and_then_of_any(tmp_path):
    commands = [each.setup[-1].command for each in found(tmp_path, {"setup.py": ""}, 2020)[:-1]]
    assert "--exclude-newer 2020-06-02T00:00:00Z --exclude-newer-package setuptools=" in commands[0]
    assert commands[-2:] == [f"{PIP} -e . pytest", f"{PIP} pytest"]


@pytest.mark.parametrize(
    ("year", "files", "machine", "versions"),
    [
        (2019, {}, {}, ["3.7", "3.11"]),
        (2021, {}, {"installed": ("3.12.1", "3.8.1")}, ["3.9", "3.8"]),
        (2021, {}, {"installed": ("3.12.1", "3.8.1"), "can_fetch": False}, ["3.8"]),
        (2022, {"setup.py": "'Python :: 3.7', 'Python :: 3.8'"}, {}, ["3.8", "3.11"]),
        (2022, {"tox.ini": "[tox]\nenvlist = py{27,38,39}"}, {}, ["3.9", "3.11"]),
        (2022, {".python-version": "3.8.2\n"}, {}, ["3.8", "3.11"]),
        (2022, {"setup.py": "setup(python_requires='<3.10')"}, {}, ["3.9"]),
        (2024, {"pyproject.toml": "[project]\nrequires-python='>=3.13'"}, {}, ["3.13"]),
    ],
)
def test_the_interpreter_is_of_its_time(tmp_path, year, files, machine, versions):
    every = found(tmp_path, {"requirements.txt": "six", **files}, year, **machine)
    assert [*dict.fromkeys(each.toolchain["python"] for each in every)] == versions


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"tests/test_a.py": CASE}, "python -m unittest discover -s tests"),
        (
            {"tests/test_a.py": CASE, "tests/__init__.py": ""},
            "python -m unittest discover -s tests -t .",
        ),
        ({"tests/test_a.py": CASE, "tests/deep/test_b.py": CASE}, "python -m pytest"),
        ({"tests/test_a.py": CASE + "def test_b(): pass"}, "python -m pytest"),
        ({"runtests.py": "unittest.TextTestRunner()"}, "python runtests.py"),
        ({"manage.py": "execute_from_command_line()"}, "python manage.py test --noinput"),
        (
            {"manage.py": "execute_from_command_line()", "requirements.txt": "pytest-django"},
            "python -m pytest",
        ),
        (
            {
                "tox.ini": "[testenv]\ncommands = coverage run "
                "-m django test -v 2 --settings a.b {posargs:tests}"
            },
            "python -m django test --noinput --settings=a.b tests",
        ),
    ],
)
def test_the_projects_own_runner_is_used(tmp_path, files, command):
    assert found(tmp_path, files)[0].tests.command == command


def test_uv_gets_pips_settings_unless_it_has_its_own(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    write(tmp_path, {"pip.conf": "[global]\nindex_url = https://a.example\ncert = /a.pem\n"})
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_FIND_LINKS", f"{tmp_path} /missing")
    assert (
        for_uv(["uv", "pip", "install"], {}).items()
        >= {
            "UV_INDEX_URL": "https://a.example",
            "SSL_CERT_FILE": "/a.pem",
            "UV_FIND_LINKS": str(tmp_path),
        }.items()
    )
    assert "UV_INDEX_URL" not in for_uv(["uv", "pip", "install"], {"UV_DEFAULT_INDEX": "x"})
    assert "UV_INDEX_URL" not in for_uv(["uv", "sync", "--locked"], {})
    assert for_uv(["go", "mod", "download"], {}) == {}


def test_our_uv_stands_in_where_the_user_has_none(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    backend = Guards.from_options(Options()).backend
    launcher = Launcher(tmp_path, tmp_path / "temp", backend=backend)
    assert launcher.run(Command(["uv", "--version"])).stdout.startswith("uv ")


@pytest.mark.parametrize(
    ("year", "requires", "as_it_is"),
    [(2025, "3.8", True), (2025, "3.12", False), (2019, "3", False)],
)
def test_the_python_on_path_is_used_only_if_it_will_do(tmp_path, year, requires, as_it_is):
    files = {"pyproject.toml": f"[project]\nrequires-python = '>={requires}'"}
    assert found(tmp_path, files, year)[0].offline is as_it_is


def test_what_the_tests_import_is_installed_wherever_the_project_names_it(tmp_path):
    extras = {"test": ["ipython", "mypy"], "cli": ["click>=5", "rich"], "all": ["me[cli]"]}
    files = {
        "setup.py": f"setup(name='me', extras_require={extras})",
        "tests/test_a.py": "import click, os\nfrom IPython import embed\nimport me\n",
    }
    assert found(tmp_path, files)[0].setup[-1].command == f"{PIP} -e . ipython 'click>=5' pytest"
    [best, *_] = found(tmp_path, {**files, "uv.lock": ""})
    assert best.setup[0].command.endswith("--extra test --extra cli")
