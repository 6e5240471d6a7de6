"""What puts a verdict in doubt, though it changes none."""

from datetime import datetime
from typing import Literal

from arena_ls.results.records.evidence import Record

Mark = Literal["right", "wrong"]


class UnstatedExpectation(Record):
    description: str
    """Such as: the name `clamp`."""
    path: str
    line: int


class TrialMark(Record):
    """What a person said of a trial's answer."""

    task: str
    agent: str
    repeat: int
    started_at: datetime
    """Tells the trial from one that a resumed run put in its place."""
    mark: Mark
