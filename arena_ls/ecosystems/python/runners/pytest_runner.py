"""pytest, which reports through our plugin."""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.python.runners.events import FALLBACK, read_runs
from arena_ls.ecosystems.python.runners.injection import import_path, new_package
from arena_ls.ecosystems.python.runners.unittest_runner import Django, Unittest, deselecting
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import SEPARATOR, Report
from arena_ls.ecosystems.reports.junit import JUNIT_NAMES
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
    with_flags,
)
from arena_ls.ecosystems.tools import ToolSettings

_DESELECT = "ARENA_PYTEST_DESELECT"
_METADATA = b"Metadata-Version: 2.1\nName: arena-report\nVersion: 0\n"
_DEFINED = re.compile(r"^[ \t]*(?:async def|def|class) (\w+)", re.MULTILINE)
_BORROWS_TESTS = re.compile(r"import \*|^class \w+\((?!(\w+\.)?TestCase\))", re.MULTILINE)


class Pytest(TestRunner):
    programs = ("pytest", "py.test")
    title = "pytest"
    private_format = "pytest"
    id_suffixes = (".py",)
    fails_folders = True
    statuses_without_tests = (5,)
    signs = {
        # Cargo's summary has the same shape.
        r"^(?!test result: ).*?\d (passed|failed).* in [\d.]+s": "Let PYTHONPATH, PYTEST_ADDOPTS "
        "and ARENA_PYTEST_REPORT reach pytest (in tox, `pass_env`), or add "
        "`--junitxml=report.xml` and set `reportFile` to it."
    }
    settings = ToolSettings(
        files="conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml",
        sections={"pyproject.toml": "tool.pytest", "setup.cfg": "tool:pytest"},
        # Installed metadata on the import path can register a plugin.
        path_parts=".dist-info/",
    )
    modules = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py")

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan:
        return _plugin(run)

    def request_unseen(self, run: PlannedRun) -> ReportPlan | None:
        return _plugin(run) if run.format in ("auto", *JUNIT_NAMES) else None

    def read(self, run: FinishedRun) -> Report | None:
        return read_runs("pytest", run.private, run.paths)

    def junit_location(self, name: str, paths: ReportPaths) -> tuple[str, list[str]] | None:
        """pytest turns `tests/test_a.py::TestB` into `tests.test_a.TestB`. This turns it back."""
        parts = name.split(".")
        for length in range(len(parts), 0, -1) if re.fullmatch(r"[\w.-]+", name) else ():
            path = "/".join(parts[:length]) + ".py"
            if all(parts) and paths.files.is_file(paths.folder / path):
                return path, parts[length:]
        return None

    def tests_defined(self, source: str) -> set[str]:
        return set() if _BORROWS_TESTS.search(source) else set(_DEFINED.findall(source))

    def only_tests(self, tests: Check, wanted: Sequence[str]) -> Check | None:
        """By keyword, which needs no path and so holds whatever the command names."""
        names = sorted({test.partition("[")[0].rpartition(SEPARATOR)[2] for test in wanted})
        if tests.runner != "pytest" or not all(name.isidentifier() for name in names):
            return None
        return with_flags(tests, ["-k", " or ".join(names)])

    def until_failure(self, tests: Check) -> Check:
        return with_flags(tests, ["-x"]) if tests.runner == "pytest" else tests

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        # unittest's ids look the same, so its checks come here too.
        if tests.runner in (*Unittest.programs, *Django.programs):
            return deselecting(tests, unwanted), set()
        # Cases' ids may differ from run to run, so a function with no other case goes whole.
        needed = set(map(_function, known))
        names = [name for name in unwanted if SEPARATOR in name]
        starts = tuple(dict.fromkeys(n if _function(n) in needed else _function(n) for n in names))
        if not starts:
            return tests, set()
        # `--deselect=test_a` would take `test_ab` too, so our plugin leaves such a test out.
        exact = [
            start
            for start in starts
            if start in names and any(name != start and name.startswith(start) for name in known)
        ]
        if exact:
            tests = replace(tests, env={**tests.env, _DESELECT: shlex.join(exact)})
        starts = tuple(start for start in starts if start not in exact)
        flags = [f"--deselect={start}" for start in starts]
        gone = {name for name in known if name.startswith(starts)}
        if tests.runner == "pytest":
            return with_flags(tests, flags) if flags else tests, gone
        # A script may as well start unittest.
        tests = deselecting(tests, names)
        options = f"{tests.env.get('PYTEST_ADDOPTS', '')} {shlex.join(flags)}".strip()
        return replace(tests, env={**tests.env, "PYTEST_ADDOPTS": options}), gone


def _function(name: str) -> str:
    return "".join(name.partition("[")[:2])


def _plugin(run: PlannedRun) -> ReportPlan:
    """The plugin is found as an entry point on PYTHONPATH.

    Naming it in PYTEST_PLUGINS would break every Makefile that sets PYTHONPATH itself; as it is,
    such a pytest falls back on private JUnit XML.
    """
    name, files = new_package(run, "pytest_plugin")
    plugin, given = f"{name}.pytest_plugin", run.environment
    options = [shlex.quote(f"--junitxml={run.private / FALLBACK}")]
    if given.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        options.append(f"-p {plugin}")
    return ReportPlan(
        variables={
            "ARENA_PYTEST_REPORT": name,
            "PYTEST_ADDOPTS": " ".join([*options, given.get("PYTEST_ADDOPTS", "")]).strip(),
            "PYTHONPATH": import_path(run),
        },
        files={
            **files,
            f"{name}-0.dist-info/METADATA": _METADATA,
            f"{name}-0.dist-info/entry_points.txt": f"[pytest11]\n{name} = {plugin}\n".encode(),
        },
        may_be_lost=True,
    )
