"""Caveats and failed judges in the terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from arena_ls.reports.terminal.text import QUIET, Screen
from arena_ls.reports.view.caveats import CaveatGroup, group_caveats, merge_caveats, titles
from arena_ls.reports.view.judges import VERDICT_LABELS, evidence_place, importance
from arena_ls.results.records.evidence import Caveat, Evidence, JudgeResult
from arena_ls.text.phrases import counted

Detail = Literal["compact", "full", "everything"]
"""`full` adds the work and score breakdown of one trial of each kind; `everything` cuts nothing."""

_MOST_EVIDENCE = 3
_MOST_DETAIL_LINES = 6
_MOST_CAVEATS = 3


def print_caveats(screen: Screen, caveats: Sequence[Caveat]) -> None:
    print_caveat_groups(screen, group_caveats(merge_caveats(caveats)), "everything")


def print_caveat_groups(screen: Screen, groups: Sequence[CaveatGroup], detail: Detail) -> None:
    """`compact` spells out only the most serious, and `everything` adds the codes."""
    if not groups:
        return
    screen.heading("Caveats")
    shown, most_alike = groups, None if detail == "everything" else _MOST_CAVEATS
    if detail == "compact":
        shown = [group for group in groups if not group.routine][:_MOST_CAVEATS]
        most_alike = 2 if len(shown) < _MOST_CAVEATS else 1
    for group in shown:
        messages = group.messages[:most_alike]
        endings = [f" [{group.code}]" if detail == "everything" else ""] * len(messages)
        if more := len(group.messages) - len(messages):
            endings[-1] = f" (and {more} more like it)"
        for message, ending in zip(messages, endings, strict=True):
            style, mark = (QUIET, "note") if group.routine else ("", "caveat")
            screen.say((message, style), (ending, QUIET), mark=mark)
    rest = [group for group in groups if group not in shown]
    if serious := [group for group in rest if not group.routine]:
        screen.say(f"Also: {titles(serious)}.", mark="caveat")
    if routine := [group for group in rest if group.routine]:
        screen.say((f"Routine: {titles(routine)}.", QUIET), mark="note")


def short_path(path: str | Path) -> str:
    """Relative to the current folder, if it lies inside it."""
    try:
        return str(Path(path).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def judge_place(pack_path: str, judge_lines: Mapping[str, int], judge_id: str) -> str:
    line = judge_lines.get(judge_id)
    return short_path(pack_path) + (f":{line}" if line else "")


def print_failure(
    screen: Screen, judge: JudgeResult, place: str, *, who: str = "", detail: Detail = "full"
) -> None:
    broke = judge.verdict == "error"
    verdict = VERDICT_LABELS[judge.verdict]
    screen.say(
        (judge.id, "bold"),
        f" {verdict} for {who}" if who else f" {verdict}",
        mark="error" if broke else "failed" if judge.critical else "warning",
    )
    screen.unbroken((place, "cyan"), indent=4)
    screen.say((f"{judge.label} ({importance(judge)})", QUIET), indent=4)
    screen.say(judge.message, indent=4)
    shown = judge.evidence
    if detail != "everything" and len(shown) > _MOST_EVIDENCE + 1:
        shown = shown[:_MOST_EVIDENCE]
    for evidence in shown:
        _print_evidence(screen, evidence, detail)
    if left_out := len(judge.evidence) - len(shown):
        screen.say((f"and {counted(left_out, 'more finding')}", QUIET), indent=4, mark="note")
    if judge.remedy:
        screen.say(("To fix: ", "bold"), judge.remedy, indent=4)


def _print_evidence(screen: Screen, evidence: Evidence, detail: Detail) -> None:
    screen.say(evidence.message, indent=4, mark="note")
    if place := evidence_place(evidence):
        screen.unbroken((place, "cyan"), indent=6)
    if detail == "compact" and evidence.kind == "test" and evidence.line:
        # Its assertion and its place have been given, and the traceback can wait.
        return
    screen.quote(
        evidence.detail,
        indent=6,
        most=None if detail == "everything" else _MOST_DETAIL_LINES,
        keep_end=evidence.kind in ("output", "test"),
    )
