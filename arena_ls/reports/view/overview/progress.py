"""Where a run stands while it goes on, and how it could go further once it has ended."""

from arena_ls.results import wording
from arena_ls.results.decision.sentences import evidence_figures, standing
from arena_ls.results.design import is_fixed_size, is_settled, unknown_rules
from arena_ls.results.records.evidence import Record
from arena_ls.results.records.run import Run, spent_usd
from arena_ls.text.phrases import counted


class LiveFigure(Record):
    """The evidence or the spending so far."""

    label: str
    """Short enough for a status bar."""
    sentence: str


class ExtensionOffer(Record):
    """How to extend a run, unless the user says otherwise."""

    repeat: int
    """The new total."""
    until_decided: bool
    is_advised: bool
    """Whether the run is undecided for want of trials."""


def live_figures(run: Run) -> list[LiveFigure]:
    """Empty once the run has ended, when its decision and its rows say more."""
    if run.state != "running":
        return []
    return [figure for figure in (_evidence(run), _spending(run)) if figure]


def extension_offer(run: Run) -> ExtensionOffer | None:
    """None if the run cannot be extended. With no size in sight that decides it, it doubles."""
    if run.state != "complete" or run.rejudge_of or unknown_rules(run.design) or is_settled(run):
        return None
    decision = run.decision
    if decision is None or decision.obstacle not in ("too-close", "unscored", "no-success"):
        return ExtensionOffer(repeat=2 * run.settings.repeat, until_decided=False, is_advised=False)
    repeat = max(decision.repeats_to_decide or 2 * run.settings.repeat, run.settings.repeat + 1)
    return ExtensionOffer(repeat=repeat, until_decided=True, is_advised=True)


def _evidence(run: Run) -> LiveFigure | None:
    """A run of fixed size is weighed only at its end."""
    decision = run.decision
    if decision is None or is_fixed_size(run.design):
        return None
    if not decision.claims:
        return LiveFigure(label="No evidence yet", sentence="It is weighed after each round.")
    rounds = f"{decision.rounds} of {counted(run.settings.repeat, 'round')}"
    label = f"Evidence {evidence_figures(decision.claims[0])}"
    return LiveFigure(label=label, sentence=f"After {rounds}, {standing(decision)}.")


def _spending(run: Run) -> LiveFigure | None:
    ended = [trial for trial in run.trials if trial.outcome != "cancelled"]
    if not ended:
        return None
    limit = run.settings.max_cost_usd
    unknown = sum(trial.cost.usd is None for trial in ended)
    if unknown == len(ended):
        unseen = "" if limit is None else " Nothing counts towards the cost limit."
        return LiveFigure(label="Cost unknown", sentence=f"No trial's cost is known.{unseen}")
    is_estimate = any(trial.cost.quality == "estimated" for trial in ended)
    spent = wording.dollars(spent_usd(run.trials), "estimated" if is_estimate else "known")
    label = f"{'At least ' if unknown else ''}{spent} spent"
    parts = [
        f"{label} on {counted(len(ended), 'trial')}.",
        f"The cost of {unknown} is unknown." if unknown else "",
        "" if limit is None else f"The limit is {wording.dollars(limit)}.",
    ]
    return LiveFigure(label=label, sentence=" ".join(filter(None, parts)))
