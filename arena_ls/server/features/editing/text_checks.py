"""The findings that the text alone gives, on every keystroke."""

from collections.abc import Sequence

from lsprotocol import types

from arena_ls.errors import ArenaError
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.findings import Finding
from arena_ls.server.documents import Document
from arena_ls.server.server import Server
from arena_ls.settings.user import command_policy


def register(server: Server) -> None:
    complaints = set()

    def read_policy(_: object) -> None:
        options = server.options
        try:
            policy = command_policy(allow_eval=options.allow_eval, allow=options.allow)
        except ArenaError as error:
            policy = CommandPolicy(allow_eval=options.allow_eval, allow=frozenset(options.allow))
            if str(error) not in complaints:
                complaints.add(str(error))
                server.window_show_message(
                    types.ShowMessageParams(type=types.MessageType.Warning, message=str(error))
                )
        for document in server.documents.use_policy(policy):
            server.document_changed.send(document)

    def check_named_files(_: object) -> None:
        for document in server.documents:
            if document.kind == "settings":
                server.diagnostics.refresh(document)

    server.files_changed.connect(check_named_files)
    server.diagnostics.add_source("text", _findings)
    server.document_changed.connect(server.diagnostics.refresh)
    server.document_closed.connect(server.diagnostics.refresh)
    server.ready.connect(read_policy)
    server.files_changed.connect(read_policy)


def _findings(document: Document) -> Sequence[Finding]:
    if document.kind == "pack":
        return document.analysis.findings
    from arena_ls.authoring.rules.settings import check_settings

    return check_settings(document.text, document.path and document.path.parent)
