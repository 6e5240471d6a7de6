"""Caveats about what agents could reach, and what they asked for."""

from collections.abc import Iterator, Sequence

from arena_ls.execution.network.hosts import Allowlist, Endpoint, is_loopback
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, TaskRecord, Trial
from arena_ls.text.phrases import listed, shortened, some_of

_MOST_NAMED = 5
_LONGEST_QUOTE = 160
_USUAL_PORTS = (":443", ":80")


def reachable_answer(run: Run, task: TaskRecord, trials: Sequence[Trial]) -> Iterator[Caveat]:
    scripted = {variant.agent for variant in run.variants if variant.tier == "scripted"}
    worked = any(each.agent not in scripted and each.ending in JUDGED_ENDINGS for each in trials)
    if not worked or task.upstream is None:
        return
    rules = Allowlist.of(run.settings.allowed_hosts).rules
    if run.settings.network == "open":
        message = f"{open_risk(task.upstream.remotes)} Seal the network to rule that out."
        yield Caveat(code="answer-reachable", task=task.task, message=message)
    elif outside := [rule for rule in rules if not is_loopback(rule.host)]:
        homes = [Endpoint(remote.partition("/")[0], 443) for remote in task.upstream.remotes]
        leaks = [rule for rule in outside if any(map(rule.matches, homes))]
        which = "where the real fix is" if leaks else "which must not hold a release with the fix"
        yield Caveat(
            code="answer-reachable",
            task=task.task,
            routine=not leaks,
            message=f"The task comes from the repository's history, and the seal allowed "
            f"{some_of(list(map(str, leaks or outside)))}, {which}.",
        )


def open_risk(remotes: Sequence[str]) -> str:
    hosted = [remote for remote in remotes if not remote.startswith(("/", "."))]
    where = some_of(hosted) if hosted else "wherever the repository or its releases are published"
    return (
        "The network is open, so an agent can pass a task from the repository's history "
        f"by fetching the real fix from {where}."
    )


def fetch_caveats(trials: Sequence[Trial]) -> Iterator[Caveat]:
    """Takes trials of one variant on one task."""
    if some := [trial for trial in trials if trial.upstream_fetch]:
        quote = shortened(some[0].upstream_fetch, _LONGEST_QUOTE)
        yield Caveat.of_agent(
            some[0].agent,
            code="upstream-fetched",
            predicate=f"went to fetch the upstream repository or a release{_share(some, trials)}, "
            f"going by its trace: “{quote}”. The real fix is there, so a pass may be a copy. "
            "Read the trace, and run again sealed off from that host.",
        )
    if some := [trial for trial in trials if trial.skipped_setup]:
        steps = dict.fromkeys(f"“{label}”" for trial in some for label in trial.skipped_setup)
        yield Caveat.of_agent(
            some[0].agent,
            code="setup-skipped",
            key="setupCommands",
            predicate=f"made a change that calls for setup again{_share(some, trials)}, but the "
            f"sealed network prevented {listed(list(steps))}, so the judges used what was "
            "installed before. Allow the hosts that setup needs to judge such changes in full.",
        )


def refusal_caveats(trials: Sequence[Trial]) -> Iterator[Caveat]:
    """Takes trials of one variant."""
    if some := [trial for trial in trials if trial.blocked_endpoints]:
        hosts = refused_names([each for trial in some for each in trial.blocked_endpoints])
        yield Caveat.of_agent(
            some[0].agent,
            code="hosts-blocked",
            predicate=f"asked for {hosts}{_share(some, trials)}, which the sealed network "
            "refused. Allow a host if the work needs it and it does not hold the answer.",
        )


def refused_names(endpoints: Sequence[str]) -> str:
    """Each as it would be allowed."""
    names = (each.rpartition(":")[0] if each.endswith(_USUAL_PORTS) else each for each in endpoints)
    return some_of(list(dict.fromkeys(names)), _MOST_NAMED)


def _share(some: Sequence[Trial], trials: Sequence[Trial]) -> str:
    return "" if len(trials) == 1 else f" in {len(some)} of {len(trials)} trials"
