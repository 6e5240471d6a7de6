"""Python projects, installed for real by our own uv."""

import os

import pytest

from tests.support import judging
from tests.support.repositories import git, write
from tests.support.samples.unittest_project import FILES, RESULTS
from tests.support.scaffolding import from_head
from tests.support.tools import TOOLS, missing

MANAGE = """\
import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
if __name__ == "__main__": execute_from_command_line(sys.argv)
"""
DJANGO = {
    "manage.py": MANAGE,
    "settings.py": "SECRET_KEY = 'x'\n"
    "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}\n",
}
CASE = "import django, calc\nfrom django.test import TestCase\nclass T(TestCase):\n"
CASE += "  def test_of_its_time(self): assert django.VERSION[:2] == (4, 2)\n"


@pytest.fixture
def old_python():
    folder = TOOLS / "oldest-project-python" / "bin"
    return folder if folder.is_dir() else missing("Python 3.6")


def test_a_django_commit_is_built_as_it_was_with_no_uv_on_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2023-06-01T12:00:00Z")
    git(tmp_path, "init", "-q")
    before = {**DJANGO, "requirements.txt": "Django\n", "calc.py": "N = 1\n", "test_a.py": CASE}
    after = {"calc.py": "N = 2\n", "test_a.py": CASE + "  def test_n(self): assert calc.N == 2\n"}
    for files in (before, after):
        write(tmp_path, files)
        git(tmp_path, "add", "-A")
        git(tmp_path, "commit", "-qm", "Make the number two")
    pack, warnings = from_head(tmp_path, sandbox="auto")
    [judge] = pack.judges
    assert judge.fail_to_pass_tests == ["test_a.py::T::test_n"]
    assert pack.toolchain == {"python": "3.11"}
    assert "manage.py test" in judge.model_dump_json()
    assert "Left out" not in warnings


@pytest.mark.parametrize(
    "command", ["python manage.py test --parallel 2", "django-admin test --settings=settings"]
)
def test_djangos_runner_on_the_oldest_python(tmp_path, monkeypatch, old_python, command):
    testbed = judging.Testbed(tmp_path, monkeypatch).write({**FILES, **DJANGO})
    monkeypatch.setenv("PATH", f"{old_python}{os.pathsep}/usr/bin")
    result = testbed.judge("test-result", command=command, env={"PYTHONPATH": "."})
    assert result.tests == RESULTS, (result.message, result.evidence)


def test_pytest_4_on_the_oldest_python(tmp_path, monkeypatch, old_python):
    testbed = judging.Testbed(tmp_path, monkeypatch)
    testbed.write({"test_a.py": "def test_a(): pass\ndef test_b(): assert 0\n"})
    testbed.write({"test_b.py": "import absent"})
    monkeypatch.setenv("PATH", f"{old_python}{os.pathsep}/usr/bin")
    assert testbed.judge("test-result", command="python -m pytest").tests == {
        "test_a.py::test_a": "passed",
        "test_a.py::test_b": "failed",
        "test_b.py": "failed",
    }
