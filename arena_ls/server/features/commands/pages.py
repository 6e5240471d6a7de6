"""The HTML pages, for an editor to show."""

from arena_ls.reports.html.history_page import history_page as page
from arena_ls.reports.html.run_page import run_page
from arena_ls.results.store.runs import runs_folder
from arena_ls.server.messages.runs import HistoryPageArguments, HtmlPage, ReportPageArguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of, stored_run


def report_page(server: Server, arguments: ReportPageArguments) -> HtmlPage:

    stored = stored_run(server, arguments.run)
    return HtmlPage(html=run_page(stored, nonce=arguments.nonce, editor_theme=True))


def history_page(server: Server, arguments: HistoryPageArguments) -> HtmlPage:

    runs = runs_folder(home_of(server, arguments.uri))
    return HtmlPage(html=page(runs, nonce=arguments.nonce, editor_theme=True))
