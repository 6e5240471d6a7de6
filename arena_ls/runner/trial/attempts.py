"""One trial: an agent works on the prepared state, and its patch is judged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial, reduce
from operator import add
from pathlib import Path

from arena_ls.agents.protocol import Agent, Assignment, Attempt, Script
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.execution.network.gateway import Gateway
from arena_ls.execution.network.hosts import Allowlist
from arena_ls.repository.objects import Edits
from arena_ls.repository.patches.edits import PatchError
from arena_ls.results.records.evidence import Judgement, JudgeResult
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.run import JUDGED_ENDINGS, Ending, Trial, Upstream
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.scoring.outcomes import outcome_of
from arena_ls.results.usage import TraceEvent
from arena_ls.runner.control import fault_of_machine, judge_answer
from arena_ls.runner.equipment.laying import LaidOverlay
from arena_ls.runner.events import AgentActed, Notice, Observer, TrialStarted
from arena_ls.runner.protection.cheating import suspicious_lines
from arena_ls.runner.sealing.refused import refused_facts
from arena_ls.runner.sealing.upstream import UpstreamWatch
from arena_ls.runner.services.errors import ServiceError
from arena_ls.runner.services.running import running_services
from arena_ls.runner.trial.artifacts import Artifacts
from arena_ls.runner.trial.disks import DiskWatch
from arena_ls.runner.trial.prompt import first_prompt, retry_prompt
from arena_ls.runner.trial.redaction import clean_trial
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.system.disk_space import is_storage_fault

_FAILURES = ("failed", "critical-failed")


@dataclass(frozen=True)
class TrialSpec:
    """All that a trial needs beside its testbed. It is picklable."""

    task: str
    agent: Agent
    variant: VariantRecord
    repeat: int
    retries: int
    timeout_ms: int
    baseline: Sequence[JudgeResult]
    upstream: Upstream | None = None
    image: ImageRecord | None = None

    @property
    def name(self) -> TrialStarted:
        return TrialStarted(self.task, self.variant.agent, self.repeat)

    def unstarted(self, ending: Ending, message: str) -> Trial:
        """The record of a trial in which no agent worked."""
        return Trial(
            task=self.task,
            agent=self.variant.agent,
            adapter=self.variant.lock.adapter,
            repeat=self.repeat,
            started_at=datetime.now(UTC),
            ending=ending,
            message=message,
            outcome=outcome_of(ending, [], self.baseline),
        )


class DiskFullError(Exception):
    """A disk filled during a trial. Its record can be finished once there is room again."""

    def __init__(self, trial: Trial, artifacts: Artifacts) -> None:
        self.trial = trial
        self.artifacts = artifacts


def run_trial(
    testbed: Testbed, spec: TrialSpec, folder: Path, observer: Observer, watch: DiskWatch
) -> Trial:
    """Keeps the trial's files in the folder. It counts once the caller has stored the record."""
    runner = _TrialRunner(
        testbed, spec, Artifacts(folder, testbed.redactor.values), observer, watch
    )
    with watch.over([testbed.exposed, testbed.temp, testbed.private, folder]):
        try:
            trial = runner.run()
        except (OSError, ArenaError) as error:
            # Git does not always say why it could not write.
            watch.look()
            if is_storage_fault(error):
                watch.note_fault()
            if not watch.saw_full:
                raise
            trial = None
    if trial is None or (watch.saw_full and trial.outcome not in ("passed", "cancelled")):
        raise runner.ended_by_full_disk()
    return trial


class _TrialRunner:
    def __init__(
        self,
        testbed: Testbed,
        spec: TrialSpec,
        artifacts: Artifacts,
        observer: Observer,
        watch: DiskWatch,
    ) -> None:
        self._testbed = testbed
        self._spec = spec
        self._artifacts = artifacts
        self._observer = observer
        self._watch = watch
        self._begun = spec.unstarted("cancelled", "")
        self._attempts: list[Attempt] = []
        self._left_workspace = False
        self._lost_service: ServiceError | None = None
        self._overlay_edits: set[str] = set()
        seal = testbed.guards.seal
        self._gateway = seal and Gateway(Allowlist.of([*seal.hosts, *spec.variant.lock.hosts]))
        has_way_out = seal is None or seal.rules
        self._upstream = UpstreamWatch(spec.upstream) if spec.upstream and has_way_out else None
        checkout = testbed.guards.user_checkout
        self._checkout = checkout and re.compile(re.escape(str(checkout)) + r"(?![\w.-])")

    def run(self) -> Trial:
        pack, spec = self._testbed.task.pack, self._spec
        is_scripted = spec.variant.tier == "scripted"
        if not is_scripted and (fault := fault_of_machine(self._testbed, spec.baseline)):
            return spec.unstarted("machine", f"The agent was not started. {fault}")
        trial = self._begun
        edits: Edits = {}
        prompt = first_prompt(pack)
        for retry in range(spec.retries + 1):
            try:
                attempt, new_edits = self._attempt(prompt, edits)
                if retry and attempt.ending not in {*JUDGED_ENDINGS, "cancelled"}:
                    # An outage during a retry must not wipe out the failure that led to it.
                    message = f"Retry {retry} could not be made: {attempt.message}"
                    trial = trial.model_copy(update={"message": message})
                    break
                edits = new_edits
                self._artifacts.keep_patch(self._testbed, edits)
                trial = self._judged(trial, attempt, edits, retry)
            except CancelledError:
                trial = spec.unstarted("cancelled", "").model_copy(update={"retries": retry})
            if trial.outcome not in _FAILURES or self._watch.saw_full:
                break
            prompt = retry_prompt(pack, trial.judges)
        self._artifacts.write_held_back()
        return clean_trial(self._with_totals(trial), self._artifacts.secrets, spec.baseline)

    def ended_by_full_disk(self) -> DiskFullError:
        """Verdicts on a full disk mean nothing, so the outcome follows from who filled it."""
        self._artifacts.drop_work()
        ending: Ending = "machine"
        message = "The disk filled up during the trial, and not through its own files."
        if self._watch.filled_it:
            ending, message = "crashed", "Its own files filled the disk."
        facts = {
            "ending": ending,
            "message": message,
            "retries": max(len(self._attempts) - 1, 0),
            "outcome": outcome_of(ending, [], self._spec.baseline),
        }
        trial = self._with_totals(self._begun.model_copy(update=facts))
        trial = clean_trial(trial, self._artifacts.secrets, self._spec.baseline)
        return DiskFullError(trial, self._artifacts)

    def _attempt(self, prompt: str, earlier: Edits) -> tuple[Attempt, Edits]:
        testbed, artifacts = self._testbed, self._artifacts
        suffix = f"-retry-{len(self._attempts)}" if self._attempts else ""
        artifacts.keep_text(f"prompt{suffix}.txt", prompt)
        script = Script(
            testbed.task.reference,
            testbed.task.wrong,
            lambda patch: testbed.workspace.write(testbed.edits_of(patch)),
        )
        launcher = testbed.agent_launcher
        if self._gateway:
            launcher = launcher.behind(self._gateway)
        try:
            with running_services(testbed, launcher, for_agent=True) as services:
                overlay = LaidOverlay(testbed.workspace, self._spec.agent.overlay)
                testbed.workspace.write(overlay.with_overlay(earlier))
                assignment = Assignment(
                    prompt,
                    services.launcher,
                    self._spec.timeout_ms,
                    script,
                    self._on_event,
                    lock=self._spec.variant.lock,
                    sealed=self._gateway is not None,
                )
                attempt = self._spec.agent.attempt(assignment)
                self._lost_service = services.loss()
        except ServiceError as error:
            return Attempt("machine", 0, f"The agent was not started. {error}"), earlier
        except PatchError as error:
            attempt = Attempt("preflight", 0, f"The pack's solution does not apply: {error}")
        except BaseException:
            self._watch.look()
            testbed.restore()
            raise
        self._attempts.append(attempt)
        self._watch.look()
        if attempt.ending == "finished" and attempt.message:
            self._observer.tell(Notice(f"{self._spec.variant.agent}: {attempt.message}"))
        artifacts.secrets.update(attempt.secrets)
        artifacts.keep_text(f"stdout{suffix}.log", attempt.stdout)
        artifacts.keep_text(f"stderr{suffix}.log", attempt.stderr)
        edits, lost = overlay.without_overlay(testbed.workspace.take_edits(attempt.litter))
        self._overlay_edits.update(lost)
        testbed.empty_temp()
        return attempt, edits

    def _judged(self, trial: Trial, attempt: Attempt, edits: Edits, retry: int) -> Trial:
        judgement = Judgement()
        if attempt.ending in JUDGED_ENDINGS:
            judgement = judge_answer(
                self._testbed,
                edits,
                baseline=self._spec.baseline,
                tokens=reduce(add, (each.tokens for each in self._attempts)),
                may_excuse=self._spec.variant.tier != "scripted",
                before_teardown=partial(self._after_judges, edits),
            )
        facts = {
            **dict(judgement),
            "suspicious_lines": suspicious_lines(self._testbed, edits),
            "ending": attempt.ending,
            "message": attempt.message,
            "lasting_error": attempt.lasting_error,
            "retries": retry,
            "outcome": outcome_of(attempt.ending, judgement.judges, self._spec.baseline),
        }
        loss = self._lost_service
        if loss and not loss.was_asked_to_stop and facts["outcome"] in _FAILURES:
            message = f"A service was lost while the agent worked. {loss}"
            facts |= {"ending": "machine", "message": message, "outcome": "unscored"}
        return trial.model_copy(update=facts)

    def _after_judges(self, edits: Edits, results: Sequence[JudgeResult]) -> None:
        self._watch.look()
        self._artifacts.keep_files(self._testbed, edits, results)

    def _with_totals(self, trial: Trial) -> Trial:
        if not self._attempts:
            return trial
        # A retry that never reached the model spent nothing, so it does not make the sum unknown.
        first, *later = self._attempts
        spent = [
            first,
            *(a for a in later if a.ending in JUDGED_ENDINGS or a.tokens.total or a.cost.usd),
        ]
        totals = {
            "duration_ms": sum(attempt.duration_ms for attempt in spent),
            "tokens": reduce(add, (attempt.tokens for attempt in spent)),
            "cost": reduce(add, (attempt.cost for attempt in spent)),
            "model": spent[-1].model,
            "key_source": first.key_source,
            "usage_problem": next((a.usage_problem for a in spent if a.usage_problem), ""),
            "variant_files_edited": sorted(self._overlay_edits),
            "left_workspace": self._left_workspace,
            "patch_digest": self._artifacts.patch_digest,
        }
        if self._gateway:
            refused = [*map(str, self._gateway.refused), *trial.blocked_endpoints]
            totals |= refused_facts(refused, list(self._artifacts.secrets))
        if self._upstream:
            hosts = [each.host for each in self._gateway.refused] if self._gateway else []
            totals["upstream_fetch"] = self._upstream.first_request(hosts)
        return trial.model_copy(update=totals)

    def _on_event(self, event: TraceEvent) -> None:
        earlier_ms = sum(attempt.duration_ms for attempt in self._attempts)
        event = event.model_copy(update={"at_ms": event.at_ms + earlier_ms})
        # A program of the user's own has no tool calls to go by, only what it prints.
        telling = event.kind == "tool-call" or self._spec.variant.tier == "custom"
        if telling and self._checkout and self._checkout.search(f"{event.text} {event.arguments}"):
            self._left_workspace = True
        if telling and self._upstream:
            self._upstream.read(event)
        if self._artifacts.keep_event(event):
            self._observer.tell(AgentActed(self._spec.name, event))
