"""Caveats about a run as a whole: its variants, its evidence and how far it got."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from arena_ls.results.caveats.catalogue import boundary_caveats, by_weight, task_caveats
from arena_ls.results.caveats.network import reachable_answer, refusal_caveats
from arena_ls.results.caveats.trial import usage_caveats, work_caveats
from arena_ls.results.design import is_fixed_size
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, TaskRecord, Trial
from arena_ls.results.records.variants import (
    OWN,
    VariantLock,
    VariantRecord,
    billing_caveats,
    changed_names,
    observed_billing,
    own_hashes,
)
from arena_ls.results.scoring.components import OUTSIDE_C
from arena_ls.results.stops import VARIANT_STOPPED, stop_sentences
from arena_ls.results.wording import EXPLORATORY, second_look, trials_done
from arena_ls.text.phrases import counted, listed

_STOPPED = {
    "running": "The run is still going",
    "cancelled": "The run was cancelled",
    "interrupted": "The run was interrupted",
    "cost-limit": "The run reached its cost limit",
}


def run_caveats(run: Run) -> list[Caveat]:
    """Everything that a reader of this one list should know. Takes a run that has its scores."""
    caveats = [*_of_run(run), *boundary_caveats(run.settings), *_confounded(run.variants)]
    for variant in run.variants:
        own = [trial for trial in run.trials if trial.agent == variant.agent]
        caveats += [*variant_caveats(variant, own), *usage_caveats(own)]
    for task in run.tasks:
        trials = [trial for trial in run.trials if trial.task == task.task]
        caveats += task_caveats(task, trials)
        caveats += reachable_answer(run, task, trials)
        caveats += _of_evidence(run, task, trials)
        for agent in task.ranking:
            if own := [trial for trial in trials if trial.agent == agent]:
                caveats += work_caveats(task, own)
    return by_weight(caveats)


def variant_caveats(variant: VariantRecord, trials: Sequence[Trial]) -> list[Caveat]:
    """How far a variant can be trusted."""
    agent, caveats = variant.agent, [*variant.caveats, *refusal_caveats(trials)]
    ran = "ran" if any(trial.duration_ms is not None for trial in trials) else "would run"
    if variant.tier == "scripted":
        predicate = f"{ran} a built-in script, not a model, to show how judging works."
        caveats.append(Caveat.of_agent(agent, predicate, code="demo-agent"))
    if variant.tier == "experimental":
        predicate = (
            f"{ran} through the experimental {variant.lock.adapter} adapter, "
            "so the trace, tokens and cost may be incomplete."
        )
        caveats.append(Caveat.of_agent(agent, predicate, code="experimental-adapter"))
    expected = variant.preflight.billing
    key_source = next((trial.key_source for trial in trials if trial.key_source), None)
    if (observed := observed_billing(expected, key_source)) != expected:
        caveats += billing_caveats(agent, observed)
    if changed := [trial for trial in trials if trial.ending == "agent-changed"]:
        message = (
            f"{agent} is no longer the agent that the run began with, so "
            f"{counted(len(changed), 'trial')} got no score. {changed[0].message}"
        )
        caveats.append(Caveat(code="agent-changed", agent=agent, message=message))
    if variant.lock.unpinned and any(trial.ending in JUDGED_ENDINGS for trial in trials):
        predicate = (
            "may have changed between trials, since a change in "
            f"{listed(variant.lock.unpinned, 3)} would go unnoticed. Set a `version` in "
            "arena.toml, and change it when the agent changes."
        )
        caveats.append(Caveat.of_agent(agent, predicate, code="identity-unknown"))
    if variant.preflight.state == "unverified":
        predicate = f"{ran} without a full check: {variant.preflight.message}"
        caveats.append(Caveat.of_agent(agent, predicate, code="preflight-unverified", routine=True))
    return caveats


def _of_run(run: Run) -> Iterator[Caveat]:
    yield Caveat(
        code="run-local",
        routine=True,
        message="Scores rank this run's variants on one task. They are no model benchmark, "
        "cross-task ranking or vendor claim.",
    )
    if run.damaged:
        yield Caveat(
            code="run-damaged",
            message=f"{counted(len(run.damaged), 'file')} of this run could not be read, so "
            f"results are missing: {listed(run.damaged, 2)}",
        )
    if run.lock_differences:
        differences = "; ".join(run.lock_differences)
        kind = "rejudging" if run.rejudge_of else "rerun"
        origin = run.rejudge_of or run.rerun_of
        message = f"This {kind} is not the same experiment as {origin}: {differences}."
        yield Caveat(code="lock-differs", message=message)
    if run.rejudge_of and len(run.variants) > 1:
        yield Caveat(code="exploratory", message=EXPLORATORY)
    elif run.design.earlier_looks and len(run.variants) > 1:
        yield Caveat(code="second-look", message=second_look(run.design))
    for agent, sentence in stop_sentences(run).items():
        yield Caveat(code=VARIANT_STOPPED, agent=agent, message=sentence)
    if run.state in _STOPPED:
        message = f"{_STOPPED[run.state]}, with {trials_done(run)}."
        if run.state != "running" and not run.rejudge_of:
            # A resumed run keeps its limit, and would stop again at once.
            raised = " with a higher cost limit" if run.state == "cost-limit" else ""
            message += f" Resume it{raised} to go on."
        yield Caveat(code="run-incomplete", message=message)
    scripted = {variant.agent for variant in run.variants if variant.tier == "scripted"}
    ran = [trial for trial in run.trials if trial.ending in JUDGED_ENDINGS]
    shared = run.settings.max_concurrency > 1 or run.settings.cluster is not None
    if shared and len(ran) > 1:
        where = "on a cluster" if run.settings.cluster else "side by side on one machine"
        message = f"Trials ran {where}, so their durations are not like for like."
        yield Caveat(
            code="concurrent", message=message, routine=all(t.agent in scripted for t in ran)
        )
    if run.statistics and run.statistics.finding == "inconclusive" and is_fixed_size(run.design):
        yield Caveat(code="inconclusive", message=run.statistics.sentence, routine=_is_decided(run))


def _is_decided(run: Run) -> bool:
    return run.decision is not None and run.decision.choice is not None


def _of_evidence(run: Run, task: TaskRecord, trials: Sequence[Trial]) -> Iterator[Caveat]:
    statistics, alone = task.statistics, len(run.tasks) == 1
    if statistics is None:
        return
    ranked = [standing for standing in statistics.standings if standing.scored]
    once = [standing.agent for standing in ranked if standing.scored == 1]
    if once:
        who = "Each variant" if len(once) == len(ranked) > 1 else listed(once)
        yield Caveat(
            code="single-sample",
            task=task.task,
            routine=not alone,
            message=f"{who} had one scored trial, and the next may go differently. "
            "Extend the run with more repeats to tell.",
        )
    if statistics.finding == "inconclusive" and is_fixed_size(run.design):
        yield Caveat(
            code="inconclusive",
            task=task.task,
            # With one trial each, `single-sample` has already said why.
            routine=not alone or len(once) == len(ranked) or _is_decided(run),
            message=statistics.sentence,
        )
    for record in statistics.flakiness:
        # Verdicts that differ with the work say something of the agent, and nothing of the judge.
        if record.same_patch:
            yield Caveat(
                code="flaky",
                task=task.task,
                agent=record.agent,
                judge=record.judge,
                message=f"{record.judge} passed {record.passed} and failed {record.failed} of "
                f"{record.agent}'s trials, even on the very same work, so the judge itself is "
                "unstable.",
            )
    breakdown = next((trial.breakdown for trial in trials if trial.breakdown), None)
    if breakdown and all(component.name in OUTSIDE_C for component in breakdown.components):
        yield Caveat(
            code="mode-mismatch",
            task=task.task,
            key="judges",
            message=f"The {breakdown.mode} mode weighs none of this pack's judges, so scores say "
            "little beyond the outcome. Another score mode would say more.",
        )


def _confounded(variants: Sequence[VariantRecord]) -> Iterator[Caveat]:
    real = [
        variant
        for variant in variants
        if variant.tier != "scripted" and variant.preflight.state in ("ready", "unverified")
    ]
    pairs = [
        (first, second, differences)
        for first, second in combinations(real, 2)
        if len(differences := _differences(first.lock, second.lock)) > 1
    ]
    if pairs:
        first, second, differences = pairs[0]
        message = (
            f"{first.agent} and {second.agent} differ in {listed(differences)}, so a gap between "
            "them cannot be put down to any one of these."
        )
        if len(pairs) > 1:
            message += f" The same goes for {counted(len(pairs) - 1, 'other pair')}."
        yield Caveat(code="confounded", message=message)


def _differences(first: VariantLock, second: VariantLock) -> list[str]:
    """The separate choices in which two variants differ."""
    same_agent = first.adapter == second.adapter
    same_isolation = first.isolated == second.isolated
    differs = {
        "agent": not same_agent,
        "provider": (first.provider, first.base_url) != (second.provider, second.base_url),
        "model": first.model != second.model
        or (same_agent and first.model_variables != second.model_variables),
        "default model": not same_agent and first.model is None and second.model is None,
        "reasoning": first.reasoning != second.reasoning,
        "isolation": not same_isolation,
    }
    # Another agent brings its own version, command, permissions and instruction files.
    if same_agent:
        differs |= {
            "command": first.command != second.command,
            "version": first.command == second.command
            and (first.version, first.code) != (second.version, second.code),
            "permissions": first.permissions != second.permissions,
            "instructions": same_isolation and _found(first) != _found(second),
        }
    for name in changed_names(own_hashes(first), own_hashes(second)):
        kind = name.partition("/")[0]
        differs["MCP servers" if kind == "mcp" else kind] = True
    return [name for name, different in differs.items() if different]


def _found(lock: VariantLock) -> dict[str, str]:
    """The instructions that the variant does not bring itself."""
    return {name: digest for name, digest in lock.instructions.items() if not name.startswith(OWN)}
