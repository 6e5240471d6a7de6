"""Making packs from the best candidates, several at once, until there are enough new ones."""

import os
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from arena_ls import __version__
from arena_ls.ecosystems.code.parser import HAS_PARSER
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.identity import digest
from arena_ls.pack.load import load_pack
from arena_ls.remedies import Remedy, for_terminal
from arena_ls.repository.snapshots.container_files import current_container
from arena_ls.results.records.proofs import load_proof
from arena_ls.results.records.strength import Strength
from arena_ls.runner.events import CommitTried, Event, Observer, Stage
from arena_ls.runner.proof.proving import add_strength
from arena_ls.runner.request import Options
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.scaffold.commits.assistance import Assistance
from arena_ls.scaffold.commits.changes import UnfitCommitError
from arena_ls.scaffold.commits.drafting import gist
from arena_ls.scaffold.commits.from_commit import Stalls, pack_from_commit
from arena_ls.scaffold.container import check_container
from arena_ls.scaffold.detection import check_test_command
from arena_ls.scaffold.mining.candidates import DEFAULT_DEPTH, Candidate, candidates
from arena_ls.scaffold.mining.duplicates import identity_of, packs_by_commit
from arena_ls.scaffold.mining.refusals import Refusals
from arena_ls.scaffold.mining.results import BuildResult, MiningResult
from arena_ls.scaffold.writing import Scaffolded, slug

DEFAULT_FOLDER = "taskpacks"
DEFAULT_MUTANTS = 5
"""Enough to rank packs, at about the cost of making them."""
_MOST_AT_ONCE = 4
"""By default. Compilers and test runners use several cores themselves, and much memory."""
_POLL_SECONDS = 0.5
"""On Windows, Ctrl-C does not interrupt a wait."""


@dataclass(frozen=True)
class MiningRequest:
    repo: Path
    folder: Path
    wanted: int
    options: Options
    depth: int = DEFAULT_DEPTH
    max_concurrency: int | None = None
    test_command: str | None = None
    setup_timeout_ms: int | None = None
    most_mutants: int = DEFAULT_MUTANTS
    force: bool = False
    retry: bool = False
    assistant: str | None = None
    """The name of the agent behind `assistance`."""
    assistance: Assistance | None = None
    container: ContainerSource | None = None
    worded: Callable[[str, Remedy | None], str] = for_terminal


def build_packs(request: MiningRequest, observer: Observer) -> MiningResult:
    """A cancelled job returns too, with the packs that it has made."""
    if request.test_command is not None:
        check_test_command(request.test_command, request.options)
    _check_folder(request.folder)
    if request.container:
        check_container(request.container, request.repo, request.options, observer)
    observer.tell(Stage("Reading the history"))
    found = candidates(request.repo, depth=request.depth)
    with closing(TestbedPool()) as pool:
        return _Miner(request, found, observer, pool).run()


def _check_folder(folder: Path) -> None:
    """Now, since otherwise every candidate would be proven and then lost."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise ArenaError(f"{nearest} is a file, so the packs cannot go in {folder}.")
    if not os.access(nearest, os.W_OK):
        raise ArenaError(f"{nearest} cannot be written.", remedy=Remedy("choose-output"))


class _Miner:
    """Only `_build` runs in other threads."""

    def __init__(
        self, request: MiningRequest, found: list[Candidate], observer: Observer, pool: TestbedPool
    ) -> None:
        self._request = request
        self._observer = observer
        self._pool = pool
        self._result = MiningResult(request.wanted, found)
        self._stalls: Stalls = {}
        self._running: dict[Future[BuildResult | None], Candidate] = {}
        self._identity_of = cache(partial(identity_of, request.repo))
        self._packs = packs_by_commit(request.repo, request.folder)
        options = request.options
        guards = [options.sandbox, options.allow_eval, sorted(options.allow)]
        conditions: list[object] = [
            __version__,
            request.test_command,
            request.setup_timeout_ms,
            guards,
        ]
        if request.container:
            conditions.append(current_container(request.container, request.repo, None).model_dump())
        self._refusals = Refusals(request.repo, digest(conditions))
        self._earlier = {
            each.commit: refusal
            for each in ([] if request.retry else found)
            if (refusal := self._refusals.find(each.commit, request.assistant))
        }
        doubtful = {commit for commit, refusal in self._earlier.items() if not refusal.is_lasting}
        self._waiting = sorted(found, key=lambda each: each.commit in doubtful)

    def run(self) -> MiningResult:
        result = self._result
        most = self._request.max_concurrency or min(os.cpu_count() or 1, _MOST_AT_ONCE)
        with ThreadPoolExecutor(most) as threads:
            while True:
                # Each build may succeed, so no more are under way than packs are missing.
                while len(self._running) < min(most, result.missing) and (chosen := self._next()):
                    self._running[threads.submit(self._build, chosen)] = chosen
                if not self._running:
                    break
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    del self._running[future]
                    if outcome := future.result():
                        self._record(outcome)
        result.tried.sort(key=lambda each: result.candidates.index(each.candidate))
        if result.missing and self._observer.cancellation.is_set():
            result.ending = "cancelled"
        elif result.missing:
            result.ending = "cost-limit" if self._is_out_of_money else "no-more-candidates"
        return result

    @property
    def _is_out_of_money(self) -> bool:
        return self._request.assistance is not None and self._request.assistance.is_exhausted

    def _next(self) -> Candidate | None:
        """One that repeats a build under way waits, since that may yet be refused."""
        for candidate in list(self._waiting):
            if self._observer.cancellation.is_set() or self._is_out_of_money:
                break
            if skipped := self._skipped(candidate):
                self._waiting.remove(candidate)
                self._result.skipped.append(skipped)
            elif not any(self._repeats(candidate, each.commit) for each in self._running.values()):
                self._waiting.remove(candidate)
                return candidate
        return None

    def _skipped(self, candidate: Candidate) -> BuildResult | None:
        output = self._output(candidate)
        pack = output if output.exists() else self._packs.get(candidate.commit)
        # A pack that was renamed has been worked on, so not even `force` replaces it.
        if pack and not (self._request.force and pack == output):
            remedy = Remedy("overwrite") if pack == output else None
            message = self._request.worded(f"{pack} exists.", remedy)
            return BuildResult(candidate, None, "exists", message)
        if (refusal := self._earlier.get(candidate.commit)) and refusal.is_lasting:
            message = f"{refusal.reason}: {refusal.message}"
            return BuildResult(candidate, None, "refused-earlier", message)
        for commit, other in () if pack else self._packs.items():
            if self._repeats(candidate, commit):
                message = f"It repeats commit {commit[:7]}, from which {other} is made."
                return BuildResult(candidate, None, "duplicate", message)
        return None

    def _repeats(self, candidate: Candidate, commit: str) -> bool:
        return self._identity_of(candidate.commit).repeats(self._identity_of(commit))

    def _output(self, candidate: Candidate) -> Path:
        name = f"{slug(gist(candidate.subject), 'commit')}-{candidate.commit[:7]}"
        return self._request.folder / f"{name}.taskpack.yaml"

    def _build(self, candidate: Candidate) -> BuildResult | None:
        request, cancellation = self._request, self._observer.cancellation
        try:
            made = pack_from_commit(
                request.repo,
                candidate.commit,
                self._output(candidate),
                request.options,
                Observer(partial(self._tell, candidate), cancellation),
                test_command=request.test_command,
                setup_timeout_ms=request.setup_timeout_ms,
                force=request.force,
                stalls=self._stalls,
                assistance=request.assistance,
                pool=self._pool,
                container=request.container,
            )
        except CancelledError:
            return None
        except ArenaError as error:
            reason = error.reason if isinstance(error, UnfitCommitError) else "error"
            message = request.worded(error.problem, error.remedy)
            # What fails while it is being stopped says nothing about the commit.
            return None if cancellation.is_set() else BuildResult(candidate, None, reason, message)
        strength = self._strength(candidate, made.path)
        if request.assistance:
            made = self._improved(candidate, made, request.assistance)
            strength = self._stored_strength(made) or strength
        if strength:
            made = replace(made, summary=f"{made.summary} {strength.summary}")
        return BuildResult(candidate, made, None, made.summary, strength)

    def _strength(self, candidate: Candidate, pack: Path) -> Strength | None:
        """The pack is proven and saved, so nothing that goes wrong here may lose it."""
        request = self._request
        if not request.most_mutants or not HAS_PARSER:
            return None
        observer = Observer(partial(self._tell, candidate), self._observer.cancellation)
        options = replace(request.options, repo=request.repo.resolve())
        try:
            return add_strength(
                load_pack(pack), options, observer, self._pool, request.most_mutants
            )
        except (ArenaError, CancelledError, OSError):
            return None

    def _improved(
        self, candidate: Candidate, made: Scaffolded, assistance: Assistance
    ) -> Scaffolded:
        """With the mutants that were just tried, and no others."""
        observer = Observer(partial(self._tell, candidate), self._observer.cancellation)
        return assistance.improve(made, self._request.options, observer, self._pool, most_mutants=0)

    def _stored_strength(self, made: Scaffolded) -> Strength | None:
        proof = load_proof(self._request.repo, made.improvement.task) if made.improvement else None
        return proof.strength if proof else None

    def _tell(self, candidate: Candidate, event: Event) -> None:
        if isinstance(event, Stage):
            count = f"{len(self._result.packs)}/{self._result.wanted} proven"
            event = Stage(f"{count}. {candidate.commit[:7]}: {event.message}")
        self._observer.tell(event)

    def _record(self, outcome: BuildResult) -> None:
        commit, made, result = outcome.candidate.commit, outcome.made, self._result
        result.tried.append(outcome)
        if made:
            self._packs[commit] = made.path
            self._refusals.forget(commit)
        elif outcome.reason:
            helper = None if self._is_out_of_money else self._request.assistant
            self._refusals.remember(commit, outcome.reason, outcome.message, helper)
        self._observer.tell(
            CommitTried(
                commit,
                outcome.candidate.subject,
                made.path if made else None,
                outcome.reason,
                outcome.message,
                len(result.packs),
                result.wanted,
            )
        )
