"""A run's conclusion, for the server's list of runs."""

from arena_ls.reports.view.conclusion import Conclusion
from arena_ls.reports.view.run import RunView
from arena_ls.results.records.run import Run


def verdict_of(run: Run) -> Conclusion:
    return RunView(run).conclusion
