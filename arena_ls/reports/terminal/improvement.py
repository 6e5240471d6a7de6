"""What an agent drafted for a pack, in the terminal."""

from arena_ls.reports.terminal.text import QUIET, Screen
from arena_ls.reports.terminal.work import print_diff
from arena_ls.reports.view.improvement import improvement_lines
from arena_ls.results.records.improvement import Improvement


def print_improvement(screen: Screen, improvement: Improvement) -> None:
    screen.heading(improvement.task, improvement.summary)
    if improvement.diff:
        screen.gap()
        print_diff(screen, improvement.diff, uncut=True)
        screen.gap()
    for mark, text in improvement_lines(improvement):
        if mark == "quote":
            screen.quote(text, indent=4, most=3)
        else:
            screen.say(text, mark=mark)
    if improvement.answers:
        screen.unbroken((f"Questions, answers and patches: {improvement.answers}", QUIET))
