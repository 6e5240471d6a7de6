"""Two runs side by side, worded and ordered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena_ls.reports.view.history import describe_change
from arena_ls.results import wording
from arena_ls.results.history.differences import RunDifferences, TaskMove, VariantShift
from arena_ls.results.history.shared_tasks import Exclusion, TaskEdit
from arena_ls.results.history.shifts import Shift
from arena_ls.text.phrases import counted, listed

_EXPLORATORY = (
    "This is exploratory: the runs were chosen after the fact, and more than their settings may "
    "have changed. To decide, put both variants in one run."
)
_SAME_WORK = "The runs share trials, so the intervals, which take them to be separate, do not hold."
_OTHER_NETWORK = "The runs' agents could reach different hosts, so one may have found the answers."
_SPECK = 1e-9
"""What adding fractions leaves where there is no change."""
_EXCLUSIONS: dict[Exclusion, str] = {
    "other-judges": "The judges or hidden files differ",
    "other-code": "The code differs, and so do its tests or their results",
    "passes-untouched": "Passing untouched",
    "not-scored": "No variant was scored in both runs",
    "only-before": "Only in the first run",
    "only-after": "Only in the second run",
}


class FigureRow(NamedTuple):
    name: str
    before: str = wording.UNKNOWN
    after: str = wording.UNKNOWN
    change: str = ""
    interval: str = ""


class NamedList(NamedTuple):
    label: str
    items: list[str]


@dataclass(frozen=True)
class ShiftView:
    shift: VariantShift

    @property
    def name(self) -> str:
        before, after = self.shift.before, self.shift.after
        return before if before == after else f"{after} in place of {before}"

    @property
    def scope(self) -> str:
        tasks = self.shift.tasks
        return f"on {counted(len(tasks), 'task')}" if tasks else "scored on no shared task"

    @property
    def changes(self) -> str:
        changes = listed([describe_change(change) for change in self.shift.changes])
        return f"Differs in {changes}." if changes else "Nothing that a run records of it differs."

    @property
    def figures(self) -> list[FigureRow]:
        shift = self.shift
        if not shift.tasks:
            return []
        return [
            _figure("success", shift.success_rate, wording.percent, _points),
            _figure("cost per trial", shift.cost_usd, self._dollars, self._dollars),
            _figure("mean time", shift.duration_ms, wording.duration, wording.duration),
        ]

    @property
    def moves(self) -> list[NamedList]:
        sides = {"Better on": self.shift.gained, "Worse on": self.shift.lost}
        return [
            NamedList(f"{word} {counted(len(moves), 'task')}", list(map(_move, moves)))
            for word, moves in sides.items()
            if moves
        ]

    def _dollars(self, usd: float) -> str:
        return wording.dollars(usd, self.shift.cost_quality)


@dataclass(frozen=True)
class DifferencesView:
    found: RunDifferences

    @property
    def title(self) -> str:
        return f"From {self.found.before} to {self.found.after}"

    @property
    def sentence(self) -> str:
        moved = [(each, rate) for each in self.variants if (rate := each.shift.success_rate)]
        if not self.found.variants:
            return "The runs have no variant in common, so there is nothing to compare."
        if not moved:
            return "The runs scored no task with the same judges, so there is nothing to compare."
        variant, rate = max(moved, key=lambda pair: abs(pair[1].change))
        if abs(rate.change) < _SPECK:
            return f"No success rate moved on {counted(len(self.found.tasks), 'shared task')}."
        figure = variant.figures[0]
        is_clear = rate.interval and not rate.interval.low <= 0 <= rate.interval.high
        return (
            f"{variant.name} {'moved most, ' if len(moved) > 1 else 'went '}from {figure.before} "
            f"to {figure.after} success on {counted(len(variant.shift.tasks), 'shared task')} "
            f"(95% interval {figure.interval}){'' if is_clear else ', which may be chance'}."
        )

    @property
    def warnings(self) -> list[str]:
        same_work = [_SAME_WORK] if self.found.same_work else []
        fields = {change.field for change in self.found.settings}
        network = [_OTHER_NETWORK] if fields & {"network", "allowedHosts"} else []
        caveats = [caveat.message for caveat in self.found.caveats]
        return [_EXPLORATORY, *same_work, *network, *caveats]

    @property
    def variants(self) -> list[ShiftView]:
        return list(map(ShiftView, self.found.variants))

    @property
    def sections(self) -> dict[str, list[NamedList]]:
        """Those that have something to say."""
        found = self.found
        handovers = [
            f"{each.task} ({_leaders(each.before)} to {_leaders(each.after)})"
            for each in found.handovers
        ]
        sections = {
            "Changed hands": [NamedList("Most successes", handovers)],
            "Also different": [
                NamedList("Settings", list(map(describe_change, found.settings))),
                NamedList("The prompt of", self._edited("prompt")),
                NamedList("The code of", self._edited("snapshot")),
                NamedList("Variants only in the first run", found.removed),
                NamedList("Variants only in the second run", found.added),
            ],
            "Tasks left out": [
                NamedList(words, [each.task for each in found.left_out if each.reason == reason])
                for reason, words in _EXCLUSIONS.items()
            ],
        }
        filled = {title: [each for each in own if each.items] for title, own in sections.items()}
        return {title: lists for title, lists in filled.items() if lists}

    def _edited(self, edit: TaskEdit) -> list[str]:
        return [task for task, edits in self.found.edited.items() if edit in edits]


def _figure(
    name: str, shift: Shift | None, show: Callable[[float], str], show_gap: Callable[[float], str]
) -> FigureRow:
    def signed(gap: float) -> str:
        if abs(gap) < _SPECK:
            return "0"
        size = show_gap(abs(gap))
        return "about 0" if size == show_gap(_SPECK) else f"{'-' if gap < 0 else '+'}{size}"

    if shift is None:
        return FigureRow(name)
    bounds = shift.interval
    interval = f"{signed(bounds.low)} to {signed(bounds.high)}" if bounds else "too few trials"
    return FigureRow(name, show(shift.before), show(shift.after), signed(shift.change), interval)


def _points(share: float) -> str:
    return f"{100 * share:.0f} pts"


def _move(move: TaskMove) -> str:
    before, after = (f"{each.passed}/{each.total}" for each in (move.before, move.after))
    return f"{move.task} ({before} to {after})"


def _leaders(agents: Sequence[str]) -> str:
    return "+".join(agents) or "no one"
