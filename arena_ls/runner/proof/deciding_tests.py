"""A judge that runs little more than the tests which the reference makes pass."""

from collections.abc import Collection

from arena_ls.ecosystems.commands.recognition import runner_call
from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.ecosystems.recipe import suite
from arena_ls.ecosystems.reports.cases import SEPARATOR
from arena_ls.ecosystems.testing.catalog import runner_named
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.judges import PatchValidationJudge, TestResultJudge, command_line
from arena_ls.results.records.proofs import Proof
from arena_ls.runner.trial.testbed import Testbed

_MOST_BY_NAME = 50
"""More could overflow a command line."""


def on_deciding_tests(testbed: Testbed, proof: Proof) -> PatchValidationJudge | None:
    """None if no runner can be so limited. Try it on the reference before trusting it."""
    before = {result.id: result.tests or {} for result in proof.baseline}
    after = {result.id: result.tests or {} for result in proof.reference}
    for judge in testbed.task.pack.judges:
        if judge.critical and isinstance(judge, TestResultJudge | PatchValidationJudge):
            deciding = [
                test
                for test, status in after[judge.id].items()
                if status == "passed" and before[judge.id].get(test) != "passed"
            ]
            if deciding and (narrowed := _narrowed(testbed, judge, deciding)):
                return narrowed
    return None


def _narrowed(
    testbed: Testbed, judge: TestResultJudge | PatchValidationJudge, deciding: list[str]
) -> PatchValidationJudge | None:
    line, store, present = (
        command_line(judge) or "",
        testbed.workspace.store,
        testbed.workspace.files,
    )
    folder = f"{judge.cwd.strip('/')}/".removeprefix("./") if judge.cwd else ""

    def read(path: str) -> str:
        blob = present.get(folder + path)
        return store.read(blob).decode(errors="replace") if blob else ""

    call = runner_call(split_command(line), read)
    runner = call and runner_named(call.tool)
    if not call or not runner:
        return None
    whole = suite(line, judge.cwd or "", call.tool, judge.env)
    files = [path.removeprefix(folder) for path in _files_of(testbed, deciding)]
    check = (runner.only(whole, files) if files else None) or whole
    if len(deciding) <= _MOST_BY_NAME:
        check = runner.only_tests(check, deciding) or check
    if check == whole:
        return None
    # These tests all pass on the reference, so the first that fails settles it.
    check = runner.until_failure(check)
    kept = judge.model_dump(include=set(TestResultJudge.model_fields) - {"type", "command"})
    changed = {"test_suite": check.command, "env": check.env, "fail_to_pass_tests": deciding}
    return PatchValidationJudge.model_validate(kept | changed)


def _files_of(testbed: Testbed, tests: Collection[str]) -> list[str]:
    """Where an id names a package and no file, the hidden tests are the likely place."""
    hidden = [path for path, blob in testbed.task.manifest.hidden.items() if blob]
    named = {test.partition(SEPARATOR)[0] for test in tests}
    if all(path in testbed.workspace.files or path in hidden for path in named):
        return sorted(named)
    return sorted(filter(is_named_as_test, hidden))
