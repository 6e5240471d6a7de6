"""A pack's last run as a test explorer shows it: one state and one message for each judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from arena_ls.authoring.run_feedback.matching import Matched
from arena_ls.authoring.run_feedback.phrases import by_agent, record, who_did
from arena_ls.authoring.run_feedback.results import CitedResult, LastRun
from arena_ls.results.design import planned_trials
from arena_ls.results.records.evidence import JudgeResult

State = Literal["passed", "failed", "error", "skipped"]


@dataclass(frozen=True)
class JudgeState:
    id: str
    """As the judge is named now."""
    state: State
    message: str


def judge_states(matched: Matched, last: LastRun) -> list[JudgeState]:
    """A judge has passed only if every planned trial reached it and passed."""
    planned = len(planned_trials(last.run, last.task.task))
    return [
        JudgeState(match.current.id, *_state(last.verdicts.get(judge, ()), planned))
        for judge, match in matched.in_run.items()
        if match.current.type != "change-policy"
    ]


def other_failures(last: LastRun) -> list[str]:
    """A crash or the change policy fails a trial whose judges are all green."""
    agents: dict[str, list[str]] = {}
    for trial in last.trials:
        if trial.outcome in ("failed", "critical-failed"):
            breaches = (j for j in trial.judges if j.type == "change-policy")
            causes = [f"{j.label}: {j.message}" for j in breaches if j.verdict == "failed"]
            for cause in filter(None, [trial.message, *causes]):
                agents.setdefault(cause, []).append(trial.agent)
    return [f"{', '.join(dict.fromkeys(names))}: {cause}" for cause, names in agents.items()]


def _state(verdicts: Sequence[CitedResult], planned: int) -> tuple[State, str]:
    bad: State
    for bad in ("failed", "error"):
        if any(each.result.verdict == bad for each in verdicts):
            return bad, "\n\n".join(_paragraphs(verdicts, bad))
    passes = sum(each.result.verdict == "passed" for each in verdicts)
    return "passed" if passes == planned else "skipped", ""


def _paragraphs(verdicts: Sequence[CitedResult], bad: State) -> Iterator[str]:
    """An editor shows only the first line beside the judge, so that names every agent."""
    outcomes, first = {}, {}
    for agent, own in by_agent(verdicts).items():
        if result := next((each.result for each in own if each.result.verdict == bad), None):
            outcomes[agent] = record(own) if bad == "failed" else "could not be judged"
            first[agent] = result
    explanations: dict[str, list[str]] = {}
    for agent, result in first.items():
        explanations.setdefault(_explanation(result), []).append(agent)
    if len(explanations) == 1:
        yield f"{who_did(outcomes)}: {next(iter(explanations))}"
    else:
        yield who_did(outcomes)
        yield from (
            f"{', '.join(agents)}: {explanation}" for explanation, agents in explanations.items()
        )


def _explanation(result: JudgeResult) -> str:
    parts = [result.message, result.remedy]
    for evidence in result.evidence:
        place = ":".join(str(part) for part in (evidence.path, evidence.line) if part)
        parts.append(f"{place}{': ' if place else ''}{evidence.message}\n{evidence.detail}".strip())
    return "\n\n".join(filter(None, parts))
