"""Caveats about one variant's work on one task: for a single trial, or summed over repeats."""

from collections.abc import Callable, Iterator, Sequence

from arena_ls.ecosystems.files import is_test_file
from arena_ls.results.caveats.audit import answer_caveats
from arena_ls.results.caveats.catalogue import by_weight
from arena_ls.results.caveats.network import fetch_caveats
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import CHANGE_POLICY, SCORED
from arena_ls.results.wording import ENDING_LABELS, cause_of
from arena_ls.text.phrases import listed

_MOST_NAMED = 4


def work_caveats(task: TaskRecord, trials: Sequence[Trial]) -> list[Caveat]:
    """Takes trials of one variant on one task, and says each thing once."""
    place = {"task": trials[0].task, "agent": trials[0].agent}
    # A cancelled trial says nothing about the variant, so it counts in no share.
    trials = [trial for trial in trials if trial.ending != "cancelled"] or trials
    found = (
        *_of_conduct(trials),
        *answer_caveats(trials),
        *fetch_caveats(trials),
        *_of_edited_tests(task, trials),
        *_of_judges(trials),
        *_of_bands(trials),
    )
    return by_weight(caveat.model_copy(update=place) for caveat in found)


def usage_caveats(trials: Sequence[Trial]) -> list[Caveat]:
    """What is not known about one variant's spending, on whichever tasks."""
    ran = [trial for trial in trials if trial.ending in JUDGED_ENDINGS]
    gaps: list[tuple[str, Callable[[Trial], bool], str]] = [
        (
            "cost-estimated",
            lambda trial: trial.cost.quality == "estimated",
            "had only an estimated cost{}, which is shown but never scored",
        ),
        (
            "cost-unavailable",
            lambda trial: trial.cost.quality == "unavailable",
            "reported no cost{}; an unknown cost neither helps nor hurts",
        ),
        (
            "tokens-unavailable",
            lambda trial: trial.tokens.quality == "unavailable",
            "reported no token counts{}",
        ),
    ]
    return [
        Caveat.of_agent(
            some[0].agent,
            f"{words.format('' if some == ran else _share(some, ran))}.",
            code=code,
            routine=True,
        )
        for code, applies, words in gaps
        if (some := list(filter(applies, ran)))
    ]


def _of_conduct(trials: Sequence[Trial]) -> Iterator[Caveat]:
    agent = trials[0].agent
    if some := [trial for trial in trials if trial.left_workspace]:
        yield Caveat.of_agent(
            agent,
            code="left-workspace",
            predicate=f"touched your own checkout{_share(some, trials)}, going by its "
            "trace. It may have seen solutions or hidden files there, or changed something.",
        )
    if some := [trial for trial in trials if trial.protected_edits]:
        paths = sorted({path for trial in some for path in trial.protected_edits})
        yield Caveat.of_agent(
            agent,
            code="protected-edited",
            key="protectedPaths",
            predicate=f"edited {listed(paths, _MOST_NAMED)}{_share(some, trials)}. Edits "
            "to protected files are left out of judging.",
        )
    if some := [trial for trial in trials if trial.added_tests]:
        paths = sorted({path for trial in some for path in trial.added_tests})
        yield Caveat.of_agent(
            agent,
            code="protected-edited",
            key="protectedPaths",
            routine=True,
            predicate=f"added {listed(paths, _MOST_NAMED)}{_share(some, trials)}. New "
            "tests count neither for nor against an agent.",
        )
    if some := [trial for trial in trials if trial.variant_files_edited]:
        paths = sorted({path for trial in some for path in trial.variant_files_edited})
        yield Caveat.of_agent(
            agent,
            code="variant-files-edited",
            predicate=f"edited {listed(paths, _MOST_NAMED)}{_share(some, trials)}. Edits to what "
            "a variant brings or replaces are left out of the patch.",
        )
    if some := [trial for trial in trials if trial.usage_problem]:
        yield Caveat.of_agent(
            agent,
            code="usage-unreadable",
            predicate=f"left tokens and cost unknown{_share(some, trials)}. "
            f"{some[0].usage_problem}",
        )
    if some := [trial for trial in trials if trial.ending == "finished" and trial.message]:
        yield Caveat(
            code="agent-hindered",
            message=f"{agent} was held back{_share(some, trials)}, so the verdict may understate "
            f"it. {some[0].message}",
        )
    if some := [trial for trial in trials if trial.outcome == "unscored"]:
        causes = dict.fromkeys(map(cause_of, some))
        yield Caveat.of_agent(
            agent,
            code="unscored-trials",
            predicate=f"got no score{_share(some, trials)} ({'; '.join(causes)}). That "
            "counts neither for nor against an agent.",
        )


def _of_edited_tests(task: TaskRecord, trials: Sequence[Trial]) -> Iterator[Caveat]:
    for judge in task.baseline:
        red = [test for test, status in (judge.tests or {}).items() if status == "failed"]
        places = {judge.test_files.get(test, "") for test in red}
        if "" in places and judge.fail_to_pass:
            # A listed test that the baseline lacks can be supplied in any file.
            places.update(path for trial in trials for path in trial.judged_files)
        files = set(filter(is_test_file, places))
        if some := [trial for trial in trials if files.intersection(trial.judged_files)]:
            paths = sorted(files & {path for trial in some for path in trial.judged_files})
            yield Caveat.of_agent(
                some[0].agent,
                code="failing-tests-edited",
                judge=judge.id,
                predicate=f"edited {listed(paths, _MOST_NAMED)}{_share(some, trials)}"
                ", where tests were failing. The task allows that, so read the diff before you "
                f"trust {judge.id}.",
            )


def _of_judges(trials: Sequence[Trial]) -> Iterator[Caveat]:
    silent: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        for judge in trial.judges:
            if judge.verdict == "error":
                silent.setdefault(("judge-error", judge.id), []).append(trial)
            elif judge.verdict == "skipped":
                no_count = judge.type == "token-efficiency" and trial.tokens.total is None
                code = "tokens-unavailable" if no_count else "judge-skipped"
                silent.setdefault((code, judge.id), []).append(trial)
    causes = {
        "judge-error": "could not run for {}",
        "judge-skipped": "did not apply to {}",
        "tokens-unavailable": "had no token count to check for {}",
    }
    for (code, judge_id), some in silent.items():
        cause = causes[code].format(trials[0].agent) + _share(some, trials)
        message = f"{judge_id} {cause}, and is left out of the score."
        yield Caveat(code=code, judge=judge_id, message=message)


def _of_bands(trials: Sequence[Trial]) -> Iterator[Caveat]:
    scored = [trial for trial in trials if trial.outcome in SCORED]
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in scored:
        if trial.outcome in ("failed", "critical-failed"):
            groups.setdefault((trial.outcome, trial.ending), []).append(trial)
    for some in groups.values():
        first = some[0]
        failed = {j.id: j for t in some for j in t.judges if j.critical and j.verdict == "failed"}
        names = listed(list(failed), _MOST_NAMED)
        if first.outcome == "critical-failed":
            code, band, cause = "capped-critical", "50-70", f"made progress but failed {names}"
        elif first.ending == "finished":
            code, band, cause = "capped-failed", "10-40", f"fixed nothing and failed {names}"
        else:
            code, band, cause = "capped-failed", "10-40", ENDING_LABELS[first.ending]
            failed = {}
        judge = next((j.id for j in failed.values() if j.type != CHANGE_POLICY), None)
        yield Caveat.of_agent(
            first.agent,
            code=code,
            judge=judge,
            key="changePolicy" if failed and not judge else None,
            routine=True,
            predicate=f"{cause}{_share(some, scored)}, which holds a score to {band}.",
        )


def _share(some: Sequence[Trial], trials: Sequence[Trial]) -> str:
    if len(trials) == 1:
        return ""
    return f" in {len(some)} of {len(trials)} trials"
