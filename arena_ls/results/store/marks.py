"""The marks that a person gave a run's trials. They have a file apart from the verdicts."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter

from arena_ls.results.records.audit import Mark, TrialMark
from arena_ls.results.records.run import Trial
from arena_ls.results.store.atomic import write_atomically

MARKS_FILE = "marks.json"


def with_marks(folder: Path, trials: Iterable[Trial]) -> list[Trial]:
    """Raises `OSError` or `ValidationError` if the run's marks cannot be read."""
    marks = {_key(each): each.mark for each in _read(folder)}
    return [
        trial.model_copy(update={"mark": marks[_key(trial)]}) if _key(trial) in marks else trial
        for trial in trials
    ]


def save_marks(folder: Path, trials: Iterable[Trial], mark: Mark) -> None:
    new = [
        TrialMark(task=t.task, agent=t.agent, repeat=t.repeat, started_at=t.started_at, mark=mark)
        for t in trials
    ]
    marks = list({_key(each): each for each in [*_read(folder), *new]}.values())
    write_atomically(folder / MARKS_FILE, TypeAdapter(list[TrialMark]).dump_json(marks, indent=2))


def _read(folder: Path) -> list[TrialMark]:
    try:
        content = (folder / MARKS_FILE).read_bytes()
    except FileNotFoundError:
        return []
    return TypeAdapter(list[TrialMark]).validate_json(content)


def _key(each: Trial | TrialMark) -> tuple[object, ...]:
    return each.task, each.agent, each.repeat, each.started_at
