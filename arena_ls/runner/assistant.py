"""Asks an agent for a draft. The caller keeps a draft only if it passes a check of its own."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from arena_ls.agents.protocol import Assignment, Attempt, Script
from arena_ls.agents.registry import disclosure, resolve
from arena_ls.agents.secrets import Redactor
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.files.reading import read_bytes
from arena_ls.repository.objects import Edits
from arena_ls.results.records.run import JUDGED_ENDINGS
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.store.atomic import write_atomically
from arena_ls.results.usage import Cost
from arena_ls.runner.equipment.laying import LaidOverlay
from arena_ls.runner.trial.prompt import first_prompt
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.settings.project import ProjectSettings
from arena_ls.text.decoding import decode, exact_bytes, exact_text

ANSWER_FILE = "arena-answer.json"

_LONGEST_ANSWER = 64 * 1024
_TIMEOUT_MS = 15 * 60 * 1000
_RULES = f"""\
You are working alone on the repository in the current directory.
- Stay inside this directory.
- Nobody can answer questions or approve a plan.
- Write your answer as JSON to the file {ANSWER_FILE} here. Every other change is discarded."""

Answer = TypeVar("Answer", bound=BaseModel)


class NoAnswerError(ArenaError):
    """The agent was not asked, could not work, or wrote nothing that can be used."""


class Assistant:
    """One agent, and what it has cost. Ask it one question at a time."""

    def __init__(
        self, agent: str, settings: ProjectSettings, max_cost_usd: float | None = None
    ) -> None:
        self.name = agent
        [self._agent] = resolve([agent], settings)
        self.disclosure = disclosure(agent, settings)
        self.questions = 0
        self.cost = Cost(usd=0, quality="known")
        self._max_cost_usd = max_cost_usd

    @property
    def is_exhausted(self) -> bool:
        """An unknown cost may be over any limit."""
        limit, spent = self._max_cost_usd, self.cost.usd
        return limit is not None and (spent is None or spent >= limit)

    @property
    def bill(self) -> str:
        if self.cost.usd is None:
            return f"What {self.name} has cost is unknown."
        return f"{self.name} has cost ${self.cost.usd:.2f} so far."

    def check(self, testbed: Testbed) -> VariantRecord:
        """Raises if the agent cannot run. It costs nothing."""
        variant = self._agent.preflight(testbed.agent_launcher)
        if (found := variant.preflight).state in ("missing", "blocked"):
            problem = f"{self.name} cannot run. {found.message} {found.next_step or ''}"
            raise NoAnswerError(problem.strip())
        return variant

    def ask(
        self, testbed: Testbed, question: str, form: type[Answer], *, copy: Path | None = None
    ) -> Answer:
        """The agent works in the testbed as it is now, which is restored afterwards.

        `copy` is where to keep what it wrote, usable or not.
        """
        try:
            testbed.workspace.write({ANSWER_FILE: None})
            attempt, _ = self._attempt(testbed, f"{_RULES}\n\n{question}\n")
            return self._answer(testbed, attempt, form, copy)
        finally:
            testbed.restore()

    def solve(self, testbed: Testbed) -> tuple[Edits, bytes]:
        """Sets it the task as a trial would. Gives its edits, and their patch less any secret."""
        try:
            attempt, overlay = self._attempt(testbed, first_prompt(testbed.task.pack))
            edits, _ = overlay.without_overlay(testbed.workspace.take_edits(attempt.litter))
        finally:
            testbed.restore()
        if attempt.ending not in JUDGED_ENDINGS:
            raise NoAnswerError(f"{self.name} could not work. {attempt.message}".strip())
        file = testbed.private / "attempt.patch"
        testbed.write_patch(edits, file)
        patch = _redactor(testbed, attempt).text(exact_text(file.read_bytes()))
        return edits, exact_bytes(patch)

    def _attempt(self, testbed: Testbed, prompt: str) -> tuple[Attempt, LaidOverlay]:
        if self.is_exhausted:
            raise NoAnswerError(f"{self.name} was not asked, so as to keep to the cost limit.")
        variant = self.check(testbed)
        overlay = LaidOverlay(testbed.workspace, self._agent.overlay)
        no_solutions = Script(None, (), lambda patch: None)
        attempt = self._agent.attempt(
            Assignment(prompt, testbed.agent_launcher, _TIMEOUT_MS, no_solutions, lock=variant.lock)
        )
        self.questions += 1
        # An agent that never reached its model spent nothing, and leaves the sum known.
        if attempt.ending in JUDGED_ENDINGS or attempt.tokens.total:
            self.cost += attempt.cost
        if attempt.ending == "cancelled":
            raise CancelledError
        return attempt, overlay

    def _answer(
        self, testbed: Testbed, attempt: Attempt, form: type[Answer], copy: Path | None
    ) -> Answer:
        try:
            content = read_bytes(testbed.workspace.root, ANSWER_FILE)
        except FailedError:
            problem = f"{self.name} wrote no {ANSWER_FILE}. {attempt.message}"
            raise NoAnswerError(problem.strip()) from None
        if len(content) > _LONGEST_ANSWER:
            raise NoAnswerError(f"The answer of {self.name} is over 64 KiB.")
        text = decode(content)
        if _redactor(testbed, attempt).text(text) != text:
            raise NoAnswerError(f"The answer of {self.name} holds the value of a secret.")
        if copy:
            write_atomically(copy, content)
        try:
            return form.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            raise NoAnswerError(f"The answer of {self.name} cannot be used. {cause}.") from None


def _redactor(testbed: Testbed, attempt: Attempt) -> Redactor:
    return Redactor([*attempt.secrets, *testbed.redactor.values])
