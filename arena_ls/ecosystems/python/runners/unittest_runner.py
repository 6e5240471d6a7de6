"""unittest and Django's runner, which report through a result class of ours."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from arena_ls.ecosystems.commands.calls import Read, ToolCall, direct_call, tool_name
from arena_ls.ecosystems.python.runners.events import read_runs
from arena_ls.ecosystems.python.runners.injection import import_path, new_package
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
)

_DESELECT = "ARENA_UNITTEST_DESELECT"
_FILES = "ARENA_UNITTEST_FILES"
_SITECUSTOMIZE = """\
import sys

if sys.version_info >= (3, 6):
    from {package} import startup

    startup.start()
"""
_STARTS_DJANGO = re.compile(
    r"\b(get_runner|DiscoverRunner|execute_from_command_line|call_command)\b"
)
_STARTS_UNITTEST = re.compile(r"\bTextTestRunner\b|\bunittest\.main\(|\bTestProgram\(")
_STARTS_PYTEST = re.compile(r"\bpytest\.main\(")
_TEST_SETTINGS = re.compile(r"(^|/)(tests?_?settings|settings[_/](tests?|testing))\.py$")
_SETTINGS = re.compile(r"(^|/)settings(/\w+)?\.py$")


class Unittest(TestRunner):
    programs: tuple[str, ...] = ("unittest",)
    title = "unittest"
    id_suffixes = (".py",)
    statuses_without_tests = (5,)
    signs = {
        r"^Ran \d+ tests? in ": "Let PYTHONPATH and ARENA_UNITTEST_REPORT reach the Python that "
        "runs the tests (in tox, `pass_env`), and start it without `-I`, `-E` or `-S`."
    }

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        # A script may have been chosen for the report that it writes itself.
        is_script = call.start is None
        return None if is_script or run.format != "auto" else _result_class(run)

    def request_unseen(self, run: PlannedRun) -> ReportPlan | None:
        return _result_class(run) if run.format == "auto" else None

    def read(self, run: FinishedRun) -> Report | None:
        return read_runs("unittest", run.private, run.paths)

    def only(self, tests: Check, files: Sequence[str]) -> Check:
        """Labels would differ from script to script, so our result class leaves the rest out."""
        return replace(tests, env={**tests.env, _FILES: shlex.join(files)})

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        return deselecting(tests, unwanted), set()


class Django(Unittest):
    """Its runner hands the tests to unittest's. Its settings can choose another."""

    programs = ("django", "django-admin")
    title = "Django"
    modules = ("django",)

    def request(self, call: ToolCall, run: PlannedRun) -> None:
        return None

    def request_unseen(self, run: PlannedRun) -> None:
        return None


def deselecting(tests: Check, unwanted: Sequence[str]) -> Check:
    names = f"{tests.env.get(_DESELECT, '')} {shlex.join(unwanted)}".strip()
    return replace(tests, env={**tests.env, _DESELECT: names})


def runner_in_script(source: str) -> str | None:
    """The runner that a script such as manage.py or runtests.py starts, unless it is pytest."""
    if _STARTS_PYTEST.search(source):
        return None
    if _STARTS_DJANGO.search(source):
        return "django"
    return "unittest" if _STARTS_UNITTEST.search(source) else None


def script_call(argv: Sequence[str], read: Read, tools: Collection[str]) -> ToolCall | None:
    scripts = [word for word in argv if word.endswith(".py")][:1]
    call = direct_call(argv, [*map(tool_name, scripts), *tools]) if "unittest" in tools else None
    if call is None or not call.tool.endswith(".py"):
        return None
    runner = runner_in_script(read(scripts[0]))
    return replace(call, tool=runner, start=None) if runner else None


def django_setup_files(
    programs: Collection[str], scripts: Collection[str], files: Collection[str], read: Read
) -> Iterator[str]:
    """Settings that only tests use, and the runner that any settings name."""
    starts_django = any(
        runner_in_script(read(path)) == "django" for path in scripts if path in files
    )
    if not starts_django and set(Django.programs).isdisjoint(programs):
        return
    for path in files:
        if _TEST_SETTINGS.search(path):
            yield path
        elif not _SETTINGS.search(path):
            continue
        for module in re.findall(r"""(?m)^TEST_RUNNER\s*=\s*["']([\w.]+)\.\w+["']""", read(path)):
            ending = "/" + posixpath.join(*module.split(".")) + ".py"
            yield from (other for other in files if f"/{other}".endswith(ending))


def _result_class(run: PlannedRun) -> ReportPlan:
    """unittest has no plugins, so ours comes in through `sitecustomize`."""
    name, files = new_package(run, "startup", "unittest_plugin")
    return ReportPlan(
        variables={"ARENA_UNITTEST_REPORT": name, "PYTHONPATH": import_path(run)},
        files={**files, "sitecustomize.py": _SITECUSTOMIZE.format(package=name).encode()},
        may_be_lost=True,
    )
