"""What completion, hover and links share: a document's surroundings, and the client's markup."""

from functools import cache
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from arena_ls.authoring.markdown import plain_text
from arena_ls.server.documents import Document
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import working_folder

if TYPE_CHECKING:
    from collections.abc import Sequence

    from arena_ls.authoring.assist.lookups import Lookups
    from arena_ls.authoring.assist.surroundings import Surroundings


def assisted(server: Server, identifier: types.TextDocumentIdentifier) -> Document | None:
    """The document, unless it is one on which the server stays silent."""
    document = server.documents.get(identifier.uri)
    return document if document and document.kind != "other" else None


def surroundings(server: Server, document: Document) -> "Surroundings":
    from arena_ls.authoring.assist.surroundings import Surroundings

    path, results = document.path, server.results
    if path is None:
        return Surroundings()
    cwd = working_folder(server, path)
    return Surroundings(
        path, cwd, _lookups(server), results.test_ids(document), results.repo_of(path)
    )


def capability(server: Server, path: str) -> Any:
    """What the client declared under a dotted path, or None."""
    found: Any = server.client_capabilities
    for name in path.split("."):
        found = getattr(found, name, None)
    return found


def markup(markdown: str, formats: "Sequence[types.MarkupKind] | None") -> types.MarkupContent:
    if types.MarkupKind.Markdown in (formats or ()):
        return types.MarkupContent(kind=types.MarkupKind.Markdown, value=markdown)
    return types.MarkupContent(kind=types.MarkupKind.PlainText, value=plain_text(markdown))


@cache
def _lookups(server: Server) -> "Lookups":
    from arena_ls.authoring.assist.lookups import Lookups

    lookups = Lookups()
    server.files_changed.connect(lambda _: lookups.forget())
    return lookups


def is_vscode(server: Server) -> bool:
    """No capability names VS Code's commands. Editors that have them share a Markdown parser."""
    return bool(capability(server, "general.markdown.parser") == "marked")
