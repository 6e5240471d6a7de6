"""Progress while a job runs: live on a terminal, plain lines anywhere else."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from arena_ls.remedies import for_terminal
from arena_ls.reports.terminal.text import QUIET, Piece, Screen, styled
from arena_ls.reports.view.caveats import caveat_title
from arena_ls.reports.view.timeline import describe_event
from arena_ls.results import wording
from arena_ls.results.records.run import SUCCESSES, Trial
from arena_ls.runner import events

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ASCII_SPINNER = "|/-\\"
_FRAMES_A_SECOND = 8
_MOST_TRIALS_LISTED = 12
_MOST_UNSCORED_LISTED = 2
_MOST_STEPS_LISTED = 4
_LONGEST_SILENCE_S = 60
"""A log that stays silent for long looks hung, and some CI systems then end the job."""


@contextmanager
def live_progress(
    console: Console, *, brief: bool = False
) -> Iterator[Callable[[events.Event], None]]:
    """Gives an observer's `tell`, which any thread may call.

    `brief` logs only the first steps, and the first warning of each kind.
    """
    live = console.is_terminal and not console.is_dumb_terminal
    progress = _Progress(Screen(console), live=live, brief=brief)
    if not live:
        yield progress.tell
        return
    with Live(
        console=console,
        get_renderable=progress.draw,
        refresh_per_second=_FRAMES_A_SECOND,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ):
        yield progress.tell


@dataclass
class _Activity:
    gist: str = ""
    since: float = field(default_factory=time.monotonic)


class _Progress:
    def __init__(self, screen: Screen, *, live: bool, brief: bool) -> None:
        self._screen = screen
        self._live = live
        # Drawing never takes this lock: rich holds its own while it draws and while it prints.
        self._lock = threading.Lock()
        self._stage: _Activity | None = None
        self._running: dict[events.TrialStarted, _Activity] = {}
        self._planned = 0
        self._planned_ahead = 0
        """As `_planned`, less the trials that a decision has made needless."""
        self._evidence = ""
        self._outcomes: Counter[str] = Counter()
        self._brief = brief
        self._steps_logged = 0
        self._warnings: list[events.Notice] = []
        self._logged_at = time.monotonic()
        self._several_tasks = False
        self._repeated = False

    def tell(self, event: events.Event) -> None:
        with self._lock:
            match event:
                case events.Stage(message):
                    self._stage = _Activity(message)
                    self._steps_logged += 1
                    if not self._brief or self._steps_logged <= _MOST_STEPS_LISTED or self._is_due:
                        self._log((message, QUIET))
                case events.Notice():
                    self._warn(event)
                case events.RunStarted(stored, planned_trials):
                    self._count_warnings()
                    run = stored.load()
                    self._several_tasks = len(run.tasks) > 1
                    self._repeated = run.settings.repeat > 1
                    self._planned = self._planned_ahead = planned_trials
                    self._stage = None
                case events.TrialStarted():
                    self._stage = None
                    self._running[event] = _Activity()
                    if not self._is_long:
                        self._log((f"Running {self._name(event)}", QUIET))
                case events.AgentActed(trial, acted):
                    if trial in self._running and acted.kind in ("message", "tool-call", "error"):
                        word, gist = describe_event(acted)
                        said = acted.kind == "message"
                        self._running[trial].gist = gist if said else f"{word} {gist}"
                case events.TrialEnded(trial):
                    self._end(trial)
                case events.RoundEnded():
                    self._planned_ahead = event.planned_trials
                    self._evidence = event.message
                    self._log((event.message, ""))
                case events.CommitTried():
                    self._tried(event)

    def draw(self) -> Group:
        lines = [
            self._spinning(activity, self._name(trial), "  ")
            for trial, activity in self._running.copy().items()
        ]
        if stage := self._stage:
            lines.append(self._spinning(stage))
        if self._is_long:
            lines.append(styled((self._tally, QUIET)))
        if self._evidence:
            lines.append(styled(self._evidence))
        return Group(*lines)

    @property
    def _is_long(self) -> bool:
        """A long run has a running count in place of a line for each trial."""
        return self._planned > _MOST_TRIALS_LISTED

    @property
    def _is_due(self) -> bool:
        return time.monotonic() - self._logged_at > _LONGEST_SILENCE_S

    @property
    def _count(self) -> str:
        """A trial that is run again counts twice."""
        ended = self._outcomes.total()
        return f"[{ended}/{max(ended, self._planned_ahead)}]"

    @property
    def _tally(self) -> str:
        outcomes = self._outcomes.copy()
        counts = {
            "succeeded": sum(outcomes[outcome] for outcome in SUCCESSES),
            "failed": outcomes["failed"] + outcomes["critical-failed"],
            "unscored": outcomes["unscored"],
        }
        said = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
        return f"{self._count} {said}"

    def _warn(self, notice: events.Notice) -> None:
        """Every pack of a suite may bring the same one, which would bury the others."""
        if self._brief and not self._planned:
            if notice in self._warnings:
                return
            is_alike = notice.code and any(notice.code == each.code for each in self._warnings)
            self._warnings.append(notice)
            if is_alike:
                return
        self._screen.say(for_terminal(notice.message, notice.remedy), indent=0, mark="caveat")

    def _count_warnings(self) -> None:
        codes = Counter(notice.code for notice in self._warnings if notice.code)
        if more := [f"{caveat_title(code)} ({n - 1} more)" for code, n in codes.items() if n > 1]:
            self._screen.say(f"Left to the report: {', '.join(more)}.", indent=0, mark="caveat")

    def _end(self, trial: Trial) -> None:
        started = events.TrialStarted(trial.task, trial.agent, trial.repeat)
        self._running.pop(started, None)
        self._outcomes[trial.outcome] += 1
        ended = self._outcomes.total()
        # The user may want to stop a run whose trials are being lost.
        is_news = (
            trial.outcome == "unscored" and self._outcomes["unscored"] <= _MOST_UNSCORED_LISTED
        )
        if self._is_long and not is_news:
            if ended in (1, self._planned // 2, self._planned) or self._is_due:
                self._log((self._tally, QUIET))
            return
        spent = [wording.duration(trial.duration_ms)] if trial.duration_ms is not None else []
        spent += [wording.cost(trial.cost)] if trial.cost.usd is not None else []
        self._screen.unbroken(
            (f"{self._count} " if self._planned else "", QUIET),
            self._screen.mark(trial.outcome),
            f" {self._name(started)}: {wording.trial_result(trial)}",
            (f" ({', '.join(spent)})" if spent else "", QUIET),
            indent=0,
        )

    def _tried(self, tried: events.CommitTried) -> None:
        self._screen.unbroken(
            (f"[{tried.proven}/{tried.wanted}] ", QUIET),
            self._screen.mark("passed" if tried.pack else "failed"),
            f" {tried.commit[:7]} {tried.pack or tried.subject}",
            (f" ({tried.reason})" if tried.reason else "", QUIET),
            indent=0,
        )

    def _name(self, trial: events.TrialStarted) -> str:
        name = f"{trial.agent} on {trial.task}" if self._several_tasks else trial.agent
        return f"{name}, trial {trial.repeat}" if self._repeated else name

    def _log(self, piece: Piece) -> None:
        if not self._live:
            self._screen.unbroken(piece, indent=0)
            self._logged_at = time.monotonic()

    def _spinning(self, activity: _Activity, *name: str) -> Text:
        elapsed = time.monotonic() - activity.since
        frames = _ASCII_SPINNER if self._screen.console.options.ascii_only else _SPINNER
        frame = frames[int(elapsed * _FRAMES_A_SECOND) % len(frames)]
        clock = f"{int(elapsed) // 60}:{int(elapsed) % 60:02} "
        gist = (activity.gist, QUIET if name else "")
        line = styled((frame, "cyan"), " ", (clock, QUIET), *name, gist)
        return self._screen.cut(line, self._screen.console.width - 1)
