"""Two runs side by side, in the terminal."""

from collections.abc import Sequence

from rich.console import Console

from arena_ls.reports.terminal.text import QUIET, Screen, header
from arena_ls.reports.view.differences import DifferencesView, NamedList
from arena_ls.results.history.differences import RunDifferences
from arena_ls.text.phrases import listed

_MOST_NAMED = 4


def print_differences(console: Console, found: RunDifferences, *, uncut: bool = False) -> None:
    screen, view = Screen(console), DifferencesView(found)
    most = None if uncut else _MOST_NAMED
    screen.say((view.title, QUIET), indent=0)
    screen.say((view.sentence, "bold"), indent=0)
    for warning in view.warnings:
        screen.say(warning, mark="caveat")
    for variant in view.variants:
        screen.heading(variant.name, variant.scope)
        screen.say(variant.changes)
        if variant.figures:
            titles = header("", "before", "after", "change", "95% interval")
            screen.table([titles, *variant.figures], "<>>><")
        _print_lists(screen, variant.moves, most)
    for title, lists in view.sections.items():
        screen.heading(title)
        _print_lists(screen, lists, most)


def _print_lists(screen: Screen, lists: Sequence[NamedList], most: int | None) -> None:
    for label, items in lists:
        screen.say((f"{label}: ", QUIET), listed(items, most))
