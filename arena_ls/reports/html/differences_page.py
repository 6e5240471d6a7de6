"""Two runs side by side, as a page for the editor."""

from arena_ls.reports.html.pages import render
from arena_ls.reports.view.differences import DifferencesView
from arena_ls.results.history.differences import RunDifferences


def differences_page(found: RunDifferences, *, nonce: str | None = None) -> str:
    facts = {"view": DifferencesView(found)}
    return render("differences.html", facts, nonce=nonce, editor_theme=True)
