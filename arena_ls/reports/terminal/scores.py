"""Scores, statistics and score breakdowns in the terminal."""

from collections.abc import Sequence

from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header
from arena_ls.reports.view.rows import PairRow, VariantRow
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.trials import component_row
from arena_ls.results import wording
from arena_ls.results.records.run import Trial


def print_scores(screen: Screen, task: TaskView) -> None:
    repeated = bool(task.repeated_rows)
    priced = any(row.cost for row in task.rows)
    titles = ("success", "95% interval") if repeated else ("outcome", "")
    rows = [header("", "variant", *titles, "score", "time", "cost" if priced else "")]
    for row in task.rows:
        if row.score is None:
            rows.append(header("-", row.agent, "none" if repeated else row.result, *[""] * 4))
            continue
        rows.append(
            [
                (str(row.place), QUIET),
                row.agent,
                *((row.successes, row.interval) if repeated else (row.result, "")),
                row.score.middle,
                row.time.middle if row.time else wording.UNKNOWN,
                row.cost.middle if row.cost else wording.UNKNOWN if priced else "",
            ]
        )
    screen.table(rows, "><<>>>>")
    if repeated:
        screen.say(("Scores are means; time and cost are medians.", QUIET))


def print_repeats(screen: Screen, task: TaskView) -> None:
    if not task.repeated_rows:
        return
    for row in task.repeated_rows:
        screen.gap()
        screen.say((row.agent, "bold"), (f"  over {row.standing.scored} trials", QUIET))
        screen.table(_repeat_rows(row), "<<", indent=4)
    screen.gap()
    explanation = (
        "pass@k estimates the chance that any of k trials succeeds, and pass^k that all do. "
        "Both are rough where k is near the number of trials."
    )
    screen.say((explanation, QUIET))
    if task.pairs:
        screen.gap()
        print_pairs(screen, task.test, task.pairs)


def print_pairs(screen: Screen, test: str, pairs: Sequence[PairRow]) -> None:
    screen.say((f"{test}:", QUIET))
    for pair in pairs:
        screen.say(f"{pair.pair}: {pair.verdict} ({pair.p_value})", indent=4)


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
        cells = component_row(part)
        rows.append(header(*cells) if part.points is None else list(cells))
    screen.table(rows, "<>>>", indent=4)


def print_dropped(screen: Screen, task: TaskView) -> None:
    if task.dropped:
        screen.gap()
        screen.say(("Left out of every score on this task:", QUIET))
        for label, reason in task.dropped.items():
            screen.say((f"{label}: {reason}", QUIET), indent=4)


def _repeat_rows(row: VariantRow) -> list[list[Piece]]:
    chances = {"pass@k": row.pass_at_k, "pass^k": row.pass_all_k}
    figures = {"score": row.score, "time": row.time, "cost": row.cost}
    texts = {
        name: "  ".join(f"k={k}: {chance:>4}" for k, chance in by_k.items())
        for name, by_k in chances.items()
    }
    texts["first pass"] = row.first_pass
    texts |= {name: each.summary if each else wording.UNKNOWN for name, each in figures.items()}
    return [[(name, QUIET), text] for name, text in texts.items()]
