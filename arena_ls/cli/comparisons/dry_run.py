"""What `arena run --dry-run` prints."""

from collections.abc import Sequence
from pathlib import Path

from arena_ls.cli.options import print_json
from arena_ls.errors import printable
from arena_ls.reports.view.caveats import caveat_lines
from arena_ls.results.design import PlannedTrial
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.run import Run
from arena_ls.results.store.runs import StoredRun
from arena_ls.runner.comparison.compare import (
    check_request,
    check_seal,
    preview,
    preview_instructions,
)
from arena_ls.runner.comparison.rounds import trials_ahead
from arena_ls.runner.consent import involved, network_lines
from arena_ls.runner.request import Comparison, Options
from arena_ls.runner.stored.extending import forecast_rest
from arena_ls.runner.stored.replay import home_of, options_for
from arena_ls.runner.stored.tasks import stored_containers, stored_packs
from arena_ls.text.ci_commands import inert_text

_MOST_TRIALS = 12


def print_new_run(request: Comparison, *, as_json: bool) -> None:
    _, runs = check_request(request)
    check_seal(request)
    lines = involved(request.packs, request.agents, request.options)
    lines += network_lines(request.guarded_options)
    _print_plan(runs, *preview(request), lines, preview_instructions(request), as_json=as_json)


def print_rest(
    stored: StoredRun, run: Run, options: Options, *, redo_unscored: bool, as_json: bool
) -> None:
    options = options_for(run, options)
    project = options.settings(home_of(run, options))
    forecast = forecast_rest(stored, run, project, redo_unscored=redo_unscored)
    trials = trials_ahead(run, redo_unscored=redo_unscored)
    agents = [each.agent for each in run.variants]
    lines = involved(stored_packs(stored, run), agents, options, stored_containers(stored, run))
    lines += network_lines(options)
    caveats = [caveat for variant in run.variants for caveat in variant.caveats]
    _print_plan(stored.folder.parent, trials, forecast, lines, caveats, as_json=as_json)


def _print_plan(
    runs: Path,
    trials: Sequence[PlannedTrial],
    forecast: Forecast,
    involves: Sequence[str],
    caveats: Sequence[Caveat],
    *,
    as_json: bool,
) -> None:
    if as_json:
        print_json(
            {
                "output": str(runs),
                "involved": involves,
                "plannedTrials": [trial._asdict() for trial in trials],
                "forecast": forecast.model_dump(mode="json"),
                "caveats": [caveat.model_dump(mode="json") for caveat in caveats],
            }
        )
        return
    more = len(trials) - _MOST_TRIALS
    plan = [
        f"Trials that would run, in this order, into {runs}:",
        *(f"  {trial.task}  {trial.agent}  #{trial.repeat}" for trial in trials[:_MOST_TRIALS]),
        *([f"  and {more:,} more, which --json lists"] if more > 0 else []),
        "",
        *involves,
        *([""] if involves else []),
        f"Forecast: {forecast.summary}",
        *(f"Warning: {warning}" for warning in (*forecast.warnings, *caveat_lines(caveats))),
    ]
    print(inert_text(printable("\n".join(plan))))
