"""What the baseline shows about whether any agent could pass, said before anything is spent."""

import posixpath
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from arena_ls.ecosystems.files import INSTALL_FOLDERS
from arena_ls.errors import ArenaError
from arena_ls.pack.dialects.globs import matches_any
from arena_ls.pack.judges import RunningJudge, TokenEfficiencyJudge
from arena_ls.pack.model import CHANGE_POLICY_ID, PackFile
from arena_ls.remedies import Remedy
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.text.phrases import listed

_SHOWN_LINES = 12
_MOST_NAMED = 3


class UnworkableJudgesError(ArenaError):
    """Critical judges cannot work on this machine."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.cause}\nNo agent was started."


def refuse_unworkable(
    testbed: Testbed, baseline: Sequence[JudgeResult], observer: Observer
) -> None:
    """A critical judge that cannot work stops the run; any other is pointed out."""
    pack_file = testbed.task.pack_file
    remedies = dict(_unreachable_paths(testbed))
    problems = list(_pack_problems(testbed))
    for result in baseline:
        remedy = result.remedy or (remedies.get(result.id) if result.verdict == "failed" else None)
        if remedy or result.verdict == "error":
            place = f"{pack_file.path}:{pack_file.judge_lines.get(result.id, 1)}"
            problem = f"{place}: the judge {result.id} cannot work. {result.message}"
            problem += f"\n  {remedy}" if remedy else ""
            if result.critical:
                output = [item.detail for item in result.evidence if item.kind == "output"]
                lines = "\n".join(output).strip().splitlines()[-_SHOWN_LINES:]
                problems += [problem, *(f"  | {line}" for line in lines)]
            else:
                observer.tell(Notice(problem))
    if problems:
        raise UnworkableJudgesError("\n".join(problems))


def check_passable(
    pack_file: PackFile,
    on_reference: Sequence[JudgeResult],
    observer: Observer,
    *,
    would_spend: bool,
    is_sealed: bool = False,
) -> None:
    """Scripted agents may still run on a pack whose reference fails: they show what is wrong."""
    # A build that the seal prevents is an error, and would leave every trial unscored.
    red = ("failed", "error") if is_sealed else ("failed",)
    problems = [
        f"{pack_file.path}:{pack_file.judge_lines.get(result.id, 1)}: even the reference solution "
        f"fails the judge {result.id} here. {result.message}"
        for result in on_reference
        if result.critical and result.verdict in red and result.id != CHANGE_POLICY_ID
    ]
    if problems and would_spend:
        way_out = "Start what the tests need, or mend the judge or the reference solution."
        if is_sealed:
            way_out += " If they or the setup need a host, allow it: they are sealed too."
        raise UnworkableJudgesError("\n".join([*problems, f"  {way_out}"]))
    for problem in problems:
        observer.tell(Notice(problem, Remedy("prove"), code="baseline-failing"))


def point_out_doubts(testbed: Testbed, observer: Observer) -> None:
    """Each may be what the author meant, so none stops the run."""
    for script in _scripts_nobody_asked_for(testbed):
        observer.tell(
            Notice(f"A judge runs {script}, which does not exist. An agent could supply any file.")
        )
    protection, scope = testbed.protection, testbed.task.pack.scope
    for script in sorted(protection.invocations.scripts & testbed.workspace.files.keys()):
        if matches_any(scope, script) and protection.protects(script):
            observer.tell(
                Notice(
                    f"A judge runs {script}, so edits to it are left out. If the task is to "
                    "change it, name the file itself in expectedChangedPaths."
                )
            )
    for helper, script in protection.open_helpers().items():
        observer.tell(
            Notice(
                f"A judge runs {script}, which imports {helper}, and an agent may edit that. If it "
                "is part of the check, put it in protectedPaths; if not, in expectedChangedPaths."
            )
        )


def point_out_protected_findings(
    testbed: Testbed, baseline: Sequence[JudgeResult], observer: Observer
) -> None:
    """A linter also reads tests and hidden files, where an agent's fixes are discarded."""
    testbed.protection.learn_from(baseline)
    for result in baseline:
        if result.type == "lint-check" and result.verdict == "failed":
            cited = sorted({item.path for item in result.evidence if item.path})
            if paths := list(filter(testbed.protection.protects, cited)):
                observer.tell(
                    Notice(
                        f"The judge {result.id} has findings in {listed(paths, _MOST_NAMED)}, "
                        "where an agent's edits are left out. Mend them, keep the linter off "
                        "them, or name the files in expectedChangedPaths."
                    )
                )


def _pack_problems(testbed: Testbed) -> Iterator[str]:
    pack, path = testbed.task.pack, testbed.task.pack_file.path
    if not (pack.metadata and pack.metadata.token_budget) and all(
        isinstance(judge, TokenEfficiencyJudge) and not judge.token_budget for judge in pack.judges
    ):
        yield f"{path}: no judge can give a verdict. Set a tokenBudget, or add another judge."
    files = [*testbed.workspace.files, *testbed.task.manifest.hidden]
    for script in _scripts_nobody_asked_for(testbed):
        siblings = [file for file in files if posixpath.dirname(file) == posixpath.dirname(script)]
        names = map(posixpath.basename, siblings)
        for meant in get_close_matches(posixpath.basename(script), list(names), 1, 0.85):
            yield (
                f"{path}: a judge runs {script}, which does not exist. Did you mean {meant}? "
                "If the agent is to write it, name it in expectedChangedPaths."
            )


def _scripts_nobody_asked_for(testbed: Testbed) -> list[str]:
    pack = testbed.task.pack
    reference = testbed.read_reference() or {}
    return [
        script
        for script in sorted(testbed.protection.invocations.missing)
        if script not in reference
        and posixpath.basename(script) not in pack.prompt
        and not matches_any(pack.scope, script)
        and not testbed.workspace.ignores(script)
    ]


def _unreachable_paths(testbed: Testbed) -> Iterator[tuple[str, str]]:
    """Judges that examine an ignored path before any command could have made it."""
    pack = testbed.task.pack
    for judge in pack.judges:
        if isinstance(judge, RunningJudge):
            return
        path = posixpath.normpath(getattr(judge, "path", "."))
        # Setup runs again for new dependencies, and may then install what is asked for.
        installed = pack.setup_commands and set(INSTALL_FOLDERS) & set(path.split("/"))
        if path != "." and not installed and testbed.workspace.ignores(path):
            way_out = "Put a judge that builds it first, or name another path."
            yield judge.id, f"The repository ignores {path}, so no patch can hold it. {way_out}"
