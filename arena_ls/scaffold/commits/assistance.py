"""An agent's help with a commit that no recipe builds. Only a proof lets its proposal stand."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from arena_ls.ecosystems.code.parser import require_parser
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.load import load_pack
from arena_ls.results.usage import Cost
from arena_ls.runner.assistant import Assistant, NoAnswerError
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.consent import involved
from arena_ls.runner.events import Notice, Observer, Stage
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.runner.trial.testbed import prepare_testbed
from arena_ls.scaffold.commits import proposals
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.plans import Plan, bare_parent
from arena_ls.scaffold.commits.proposals import Proposal
from arena_ls.scaffold.improvement.improving import improve
from arena_ls.scaffold.improvement.planning import GOES, allotted, cost_of, likely
from arena_ls.scaffold.writing import Scaffolded
from arena_ls.text.phrases import some_of

_POLL_SECONDS = 0.2
_QUESTION = """\
# Find out how to set this project up and run its tests

This is an old state of the repository, with the test files of the next commit laid over it:
{tests}.
Some of their tests fail until that commit's fix is made. Do not fix, skip or replace them.

{tried}This is what went wrong:

{error}

Answer in this form. Only "testCommand" is required.

{{"setup": ["a command", "another"], "testCommand": "a command", "cwd": "a/subfolder",
 "env": {{"NAME": "value"}}, "toolchain": {{"python": "3.8"}}}}

- The setup runs in a fresh copy, with the network, and may write only inside that copy.
- The test command has no network. It should run the project's own test runner on the whole suite,
  and must give a result for each test.
- "cwd" and "env" hold for every command. "toolchain" asks for a version of a language.
- There is no shell: no `&&`, pipe or redirection, and no inline code such as `sh -c`."""

Outcome = TypeVar("Outcome")


class Assistance:
    """Threads may share it: they take turns, so that each gains from what the last one proved."""

    def __init__(
        self,
        agent: str,
        repo: Path,
        options: Options,
        max_cost_usd: float | None = None,
        *,
        setup_only: bool = False,
    ) -> None:
        self._assistant = Assistant(agent, options.settings(repo), max_cost_usd)
        self._lock = threading.Lock()
        self._repo = repo.resolve()
        self._goes = [] if setup_only else list(GOES)
        self.announcement = [
            f"If a commit does not build, {agent} is asked for a setup and a test command, at "
            "your cost. They then run here, the setup with the network.",
            *self._assistant.disclosure,
        ]
        """What the user agrees to."""
        if self._goes:
            self.announcement.insert(1, f"For each pack, {allotted(self._goes, agent)}")
        cost = cost_of(self._goes, agent, "", repo, options)
        self.forecast = [likely(cost, max_cost_usd)] if self._goes else []

    @property
    def cost(self) -> Cost:
        return self._assistant.cost

    @property
    def questions(self) -> int:
        return self._assistant.questions

    @property
    def is_exhausted(self) -> bool:
        return self._assistant.is_exhausted

    def rescue(
        self,
        change: CommitChange,
        output: Path,
        options: Options,
        observer: Observer,
        *,
        tried: Sequence[Plan],
        refusal: UnfitCommitError,
        prove: Callable[[Plan], Outcome],
        container: ContainerSource | None = None,
    ) -> tuple[Outcome, str]:
        """What `prove` made of a proposal, and where that came from. Raises if none proves."""

        def attempt(agent: str, proposal: Proposal) -> Outcome:
            plan = proposal.plan(change, output, agent).within(container)
            draft = plan.pack()
            lines = "".join(f"\n  {line}" for line in involved([draft], [], options))
            observer.tell(Notice(f"{agent} proposes for {change.short}:{lines}"))
            Guards.from_options(options).check(draft)
            outcome = prove(plan)
            proposals.remember(change, agent, proposal)
            return outcome

        with self._turn(observer):
            for known in proposals.nearest(change):
                try:
                    outcome = attempt(known.agent, known.proposal)
                except ArenaError:
                    observer.tell(Stage(f"What worked for {known.commit[:7]} does not work here"))
                else:
                    return outcome, f"{_drafted(known.agent)} It did so for {known.commit[:7]}."
            agent = self._assistant.name
            try:
                proposal = self._ask(change, output, options, observer, tried, refusal, container)
                return attempt(agent, proposal), f"{_drafted(agent)} {self._assistant.bill}"
            except NoAnswerError as error:
                ending = error.problem
            except ArenaError as error:
                ending = f"The proposal of {agent} was not kept. {error.problem}"
            lines = [refusal.problem, ending, self._assistant.bill]
            raise UnfitCommitError(refusal.reason, "\n".join(lines))

    def improve(
        self,
        made: Scaffolded,
        options: Options,
        observer: Observer,
        pool: TestbedPool | None = None,
        *,
        most_mutants: int | None = None,
    ) -> Scaffolded:
        """The pack is proven and saved, so nothing that goes wrong here may lose it."""
        if not self._goes:
            return made
        try:
            require_parser("Checking a draft")
            with self._turn(observer):
                if self.is_exhausted:
                    raise NoAnswerError("The cost limit has been reached.")
                improvement = improve(
                    load_pack(made.path),
                    self._assistant,
                    self._goes,
                    replace(options, repo=self._repo),
                    observer,
                    most_mutants=most_mutants,
                    pool=pool,
                )
        except (ArenaError, CancelledError, OSError) as error:
            cause = "It was cancelled." if isinstance(error, CancelledError) else str(error)
            return replace(made, warnings=[*made.warnings, f"The pack was not improved. {cause}"])
        has_new_prompt = any(each.kept and each.kind == "prompt" for each in improvement.drafts)
        ended = made.about_prompt if has_new_prompt else ()
        warnings = [warning for warning in made.warnings if warning not in ended]
        return replace(made, warnings=warnings, improvement=improvement)

    @contextmanager
    def _turn(self, observer: Observer) -> Iterator[None]:
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            observer.cancellation.check()
        try:
            yield
        finally:
            self._lock.release()

    def _ask(
        self,
        change: CommitChange,
        output: Path,
        options: Options,
        observer: Observer,
        tried: Sequence[Plan],
        refusal: UnfitCommitError,
        container: ContainerSource | None,
    ) -> Proposal:
        lines = involved([tried[0].pack()], [], options) if tried else []
        question = _QUESTION.format(
            tests=some_of(change.files_with_tests, 20),
            tried="\n".join(["This was tried first:", "", *lines, "", ""]) if lines else "",
            error=refusal.problem,
        )
        with (
            frozen_tasks([bare_parent(change, output, container)], options, observer) as [frozen],
            prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
        ):
            observer.tell(Stage(f"Asking {self._assistant.name} how to build {change.short}"))
            testbed.workspace.write(testbed.task.manifest.hidden)
            return self._assistant.ask(testbed, question, Proposal)


def _drafted(agent: str) -> str:
    return f"Review the setup and the test command, which {agent} drafted."
