"""The pages for an editor to show, and the exports for it to save."""

from arena_ls.reports.exports.documents import document, file_name
from arena_ls.reports.html.differences_page import differences_page
from arena_ls.reports.html.history_page import history_page as page
from arena_ls.reports.html.run_page import run_page
from arena_ls.reports.view.redaction import RedactedRun
from arena_ls.results.store.runs import runs_folder
from arena_ls.server.features.commands.stored_runs import compare
from arena_ls.server.messages.runs import (
    ComparePageArguments,
    ExportArguments,
    ExportedDocument,
    HistoryPageArguments,
    HtmlPage,
    ReportPageArguments,
)
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of, stored_run


def report_page(server: Server, arguments: ReportPageArguments) -> HtmlPage:

    stored = stored_run(server, arguments.run)
    return HtmlPage(html=run_page(stored, nonce=arguments.nonce, editor_theme=True))


def history_page(server: Server, arguments: HistoryPageArguments) -> HtmlPage:

    runs = runs_folder(home_of(server, arguments.uri))
    return HtmlPage(html=page(runs, nonce=arguments.nonce, editor_theme=True))


def compare_page(server: Server, arguments: ComparePageArguments) -> HtmlPage:
    return HtmlPage(html=differences_page(compare(server, arguments), nonce=arguments.nonce))


def export(server: Server, arguments: ExportArguments) -> ExportedDocument:
    runs = list(dict.fromkeys(stored_run(server, run) for run in arguments.runs))
    if arguments.redact:
        runs = [RedactedRun(stored.folder) for stored in runs]
    chosen = arguments.format
    return ExportedDocument(name=file_name(runs, chosen), text=document(runs, chosen))
