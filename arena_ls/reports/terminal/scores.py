"""Rankings, statistics and opened scores in the terminal."""

from collections.abc import Callable, Sequence

from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header
from arena_ls.results import wording
from arena_ls.results.records.conclusions import Spread, Standing, SuiteStatistics, TaskStatistics
from arena_ls.results.records.run import Trial


def print_ranking(screen: Screen, statistics: TaskStatistics) -> None:
    standings = statistics.standings
    repeated = any(standing.scored > 1 for standing in standings)
    priced = any(standing.cost_usd for standing in standings)
    titles = ("success", "95% interval") if repeated else ("outcome", "")
    rows = [header("", "variant", *titles, "score", "time", "cost" if priced else "")]
    for standing in standings:
        result = wording.standing_result(standing)
        if not standing.scored:
            rows.append(header("-", standing.agent, "none" if repeated else result, *[""] * 4))
            continue
        cost = wording.dollars(_median(standing.cost_usd), standing.cost_quality)
        rows.append(
            [
                (str(standing.rank), QUIET),
                standing.agent,
                f"{standing.successes} of {standing.scored}" if repeated else result,
                wording.interval(standing.interval) if repeated else "",
                wording.score(standing.score.mean if standing.score else None),
                wording.duration(_median(standing.duration_ms)),
                cost if priced else "",
            ]
        )
    screen.table(rows, "><<>>>>")
    if repeated:
        screen.say(("Scores are means; time and cost are medians.", QUIET))


def print_repeats(screen: Screen, statistics: TaskStatistics) -> None:
    """What only repeats can show."""
    repeated = [standing for standing in statistics.standings if standing.scored > 1]
    if not repeated:
        return
    for standing in repeated:
        screen.gap()
        screen.say((standing.agent, "bold"), (f"  over {standing.scored} trials", QUIET))
        screen.table(_repeat_rows(standing), "<<", indent=4)
    screen.gap()
    screen.say(
        (
            "pass@k estimates the chance that any of k trials succeeds, and pass^k that all do. ",
            QUIET,
        ),
        ("Both are rough where k is near the number of trials.", QUIET),
    )
    if statistics.contrasts:
        screen.gap()
        screen.say(("Fisher's exact test on successes, corrected for the number of pairs:", QUIET))
        for contrast in statistics.contrasts:
            verdict = "told apart" if contrast.told_apart else "not told apart"
            p = wording.p_value(contrast.adjusted_p_value)
            screen.say(f"{contrast.first} and {contrast.second}: {verdict} ({p})", indent=4)


def print_suite(screen: Screen, statistics: SuiteStatistics) -> None:
    rows = [header("variant", "solved at least once", "mean success rate")]
    rows += [
        [s.agent, f"{s.solved} of {s.tasks}", wording.percent(s.success_rate)]
        for s in statistics.standings
    ]
    screen.table(rows, "<>>")


def print_breakdown(screen: Screen, trial: Trial) -> None:
    breakdown = trial.breakdown
    if breakdown is None:
        return
    band = f"band {breakdown.band.low:g}-{breakdown.band.high:g}"
    mean = f"{breakdown.basis} = {breakdown.mean:.3f}"
    screen.say(
        (wording.score(trial.score), "bold"),
        f" = {breakdown.formula}, with {mean}",
        (f" ({band})", QUIET),
        indent=4,
    )
    rows = [header("component", "value", "weight", "points")]
    for part in breakdown.components:
        cells = (
            wording.COMPONENT_LABELS[part.name],
            wording.UNKNOWN if part.value is None else f"{part.value:.2f}",
            f"{part.weight:.1%}",
            "not in C" if part.points is None else f"{part.points:.1f}",
        )
        rows.append(header(*cells) if part.points is None else list(cells))
    screen.table(rows, "<>>>", indent=4)


def print_dropped(screen: Screen, trials: Sequence[Trial]) -> None:
    breakdown = next((trial.breakdown for trial in trials if trial.breakdown), None)
    if breakdown and breakdown.dropped:
        screen.gap()
        screen.say(("Left out of every score on this task:", QUIET))
        for part in breakdown.dropped:
            screen.say((f"{wording.COMPONENT_LABELS[part.name]}: {part.reason}", QUIET), indent=4)


def _repeat_rows(standing: Standing) -> list[list[Piece]]:
    ks = sorted({k for k in (1, 2, 3, 5, 10) if k < standing.scored} | {standing.scored})

    def chances(values: Sequence[float]) -> str:
        return "  ".join(f"k={k}: {wording.percent(values[k - 1]):>4}" for k in ks)

    rows = {
        "pass@k": chances(standing.pass_at_k),
        "pass^k": chances(standing.pass_all_k),
        "first pass": wording.percent(standing.first_pass_rate),
        "score": _spread(standing.score, wording.score),
        "time": _spread(standing.duration_ms, wording.duration),
        "cost": _spread(standing.cost_usd, lambda usd: wording.dollars(usd, standing.cost_quality)),
    }
    return [[(name, QUIET), text] for name, text in rows.items()]


def _spread(spread: Spread | None, show: Callable[[float], str]) -> str:
    if spread is None:
        return wording.UNKNOWN
    if show(spread.low) == show(spread.high):
        return f"{show(spread.low)} each time"
    text = f"{show(spread.low)} to {show(spread.high)}, median {show(spread.median)}"
    return text if spread.deviation is None else f"{text}, deviation {show(spread.deviation)}"


def _median(spread: Spread | None) -> float | None:
    return spread.median if spread else None
