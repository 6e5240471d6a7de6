"""A setup and a test command that an agent proposed, and those that made a pack before."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from pydantic import ConfigDict, Field, ValidationError

from arena_ls.ecosystems.recipe import Recipe, SetupStep
from arena_ls.pack.fields import Text
from arena_ls.pack.identity import digest
from arena_ls.repository import history
from arena_ls.results.records.evidence import Record
from arena_ls.results.store.atomic import write_atomically
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.plans import Plan
from arena_ls.scaffold.detection import with_test_command
from arena_ls.system.folders import cache_folder

_MOST_REUSED = 2


class Proposal(Record):
    model_config = ConfigDict(extra="forbid")

    setup: list[Text] = Field([], max_length=20)
    test_command: Text
    cwd: str = ""
    env: dict[str, str] = {}
    toolchain: dict[str, str] = {}

    def plan(self, change: CommitChange, output: Path, agent: str) -> Plan:
        cwd = "" if self.cwd == "." else self.cwd.rstrip("/") or self.cwd
        setup = [
            SetupStep(f"Drafted step {number}", command, cwd, self.env)
            for number, command in enumerate(self.setup, start=1)
        ]
        tests = with_test_command(Recipe(), self.test_command, change.repository).tests
        assert tests is not None
        return Plan(
            change,
            output,
            setup,
            replace(tests, cwd=cwd, env=self.env),
            is_users_command=True,
            toolchain=self.toolchain,
            drafted_by=agent,
        )


class ProvenProposal(Record):
    agent: str
    commit: str
    day: int
    proposal: Proposal


def remember(change: CommitChange, agent: str, proposal: Proposal) -> None:
    proven = ProvenProposal(agent=agent, commit=change.commit, day=_day(change), proposal=proposal)
    # A cache that cannot be written only costs another question.
    with suppress(OSError):
        file = _folder(change) / f"{change.commit}.json"
        write_atomically(file, proven.model_dump_json().encode())


def nearest(change: CommitChange) -> list[ProvenProposal]:
    """The different proposals that worked for the commits closest in time."""
    known = []
    for file in sorted(_folder(change).glob("*.json")):
        with suppress(OSError, ValidationError):
            known.append(ProvenProposal.model_validate_json(file.read_bytes()))
    day = _day(change)
    different: dict[str, ProvenProposal] = {}
    for each in sorted(known, key=lambda each: abs(each.day - day)):
        different.setdefault(each.proposal.model_dump_json(), each)
    return list(different.values())[:_MOST_REUSED]


def _folder(change: CommitChange) -> Path:
    """Outside the repository, which must not be able to plant commands as an agent's."""
    return cache_folder() / "proposals" / digest(str(change.repository))


def _day(change: CommitChange) -> int:
    return date.fromisoformat(
        history.log(change.repository, "-1", change.commit)[0].date
    ).toordinal()
