"""How each variant did on one task, and the order that puts them in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from arena_ls.results.records.conclusions import Flakiness, Standing
from arena_ls.results.records.run import SUCCESSES, Trial
from arena_ls.results.scoring.outcomes import OUTCOMES, SCORED, has_verdict
from arena_ls.results.statistics.binomial import pass_all_k, pass_at_k, spread, wilson_interval
from arena_ls.results.usage import Quality


def rank_variants(agents: Sequence[str], trials: Sequence[Trial]) -> list[Standing]:
    """By successes, then outcome, then score. Variants with no scored trial come last, unranked."""
    standings = [
        _standing(agent, [trial for trial in trials if trial.agent == agent]) for agent in agents
    ]
    ranked = sorted((standing for standing in standings if standing.scored), key=_sort_key)
    keys = [_sort_key(standing) for standing in ranked]
    return [
        standing.model_copy(update={"rank": keys.index(key) + 1})
        for standing, key in zip(ranked, keys, strict=True)
    ] + [standing for standing in standings if not standing.scored]


def flakiness(trials: Sequence[Trial], scripted: frozenset[str]) -> list[Flakiness]:
    """For every judge and variant with two verdicts or more."""
    seen: dict[tuple[str, str], list[tuple[str | None, bool]]] = defaultdict(list)
    for trial in trials:
        for judge in filter(has_verdict, trial.judges if trial.outcome in SCORED else ()):
            # A token budget judges the spending, which differs even where the patch does not.
            work = None if judge.type == "token-efficiency" else _work(trial, scripted)
            seen[judge.id, trial.agent].append((work, judge.verdict == "passed"))
    found = []
    for (judge_id, agent), verdicts in seen.items():
        count, passed = len(verdicts), sum(verdict for _, verdict in verdicts)
        if count > 1:
            found.append(
                Flakiness(
                    judge=judge_id,
                    agent=agent,
                    passed=passed,
                    failed=count - passed,
                    rate=2 * passed * (count - passed) / (count * (count - 1)),
                    same_patch=any(
                        work is not None and (work, not verdict) in verdicts
                        for work, verdict in verdicts
                    ),
                )
            )
    return found


def _work(trial: Trial, scripted: frozenset[str]) -> str | None:
    """A key that two trials share only if the judges saw the same files."""
    if trial.agent in scripted or not trial.changed_files:
        return ""
    return trial.patch_hash or None


def _standing(agent: str, trials: Sequence[Trial]) -> Standing:
    scored = [trial for trial in trials if trial.outcome in SCORED]
    successes = [trial for trial in scored if trial.outcome in SUCCESSES]
    count, won = len(scored), len(successes)
    outcomes = Counter(trial.outcome for trial in trials)
    quality = _cost_quality(scored)
    costs = [trial.cost.usd for trial in scored if trial.cost.usd is not None]
    return Standing(
        agent=agent,
        rank=None,
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES if outcomes[outcome]},
        scored=count,
        successes=won,
        success_rate=won / count if count else None,
        interval=wilson_interval(won, count) if count else None,
        first_pass_rate=sum(not trial.retries for trial in successes) / count if count else None,
        pass_at_k=[pass_at_k(won, count, k) for k in range(1, count + 1)],
        pass_all_k=[pass_all_k(won, count, k) for k in range(1, count + 1)],
        score=spread([trial.score for trial in scored if trial.score is not None]),
        duration_ms=spread([t.duration_ms for t in scored if t.duration_ms is not None]),
        cost_usd=None if quality == "unavailable" else spread(costs),
        cost_quality=quality,
    )


def _cost_quality(trials: Sequence[Trial]) -> Quality:
    qualities = {"unavailable" if t.cost.usd is None else t.cost.quality for t in trials}
    if not trials or "unavailable" in qualities:
        return "unavailable"
    return "estimated" if "estimated" in qualities else "known"


def _sort_key(standing: Standing) -> tuple[Fraction, Fraction, float]:
    return *outcome_key(standing), -round(standing.score.mean, 6) if standing.score else 0.0


def outcome_key(standing: Standing) -> tuple[Fraction, Fraction]:
    """Lower is better. These are shares, since an unscored trial must cost a variant nothing."""
    steps_down = sum(
        step * standing.outcomes.get(outcome, 0)
        for step, outcome in enumerate(OUTCOMES)
        if outcome in SCORED
    )
    return -Fraction(standing.successes, standing.scored), Fraction(steps_down, standing.scored)
