"""textDocument/documentSymbol, documentLink and definition."""

import asyncio
from typing import TYPE_CHECKING

from lsprotocol import types

from arena_ls.server.documents import Document
from arena_ls.server.features.editing.assistance import capability, surroundings
from arena_ls.server.server import Server

if TYPE_CHECKING:
    from arena_ls.authoring.assist.links import Link
    from arena_ls.authoring.assist.outline import Heading

_KINDS = {
    "key": types.SymbolKind.Property,
    "judge": types.SymbolKind.Function,
    "item": types.SymbolKind.Object,
}
_TOP = types.Range(types.Position(line=0, character=0), types.Position(line=0, character=0))

Symbols = list[types.DocumentSymbol] | list[types.SymbolInformation]


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def symbols(params: types.DocumentSymbolParams) -> Symbols | None:
        document = server.documents.pack(params.text_document.uri)
        return _symbols(server, document) if document else None

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)
    async def document_links(params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
        document = server.documents.pack(params.text_document.uri)
        if document is None:
            return None
        return [
            types.DocumentLink(range=document.lines.range(*link.span), target=link.file.as_uri())
            for link in await _links(server, document)
        ]

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> types.Location | None:
        document = server.documents.pack(params.text_document.uri)
        return await _definition(server, document, params.position) if document else None


def _symbols(server: Server, document: Document) -> Symbols:
    from arena_ls.authoring.assist.outline import outline

    symbols = [_symbol(document, heading) for heading in outline(document.analysis)]
    nesting = "text_document.document_symbol.hierarchical_document_symbol_support"
    if capability(server, nesting):
        return symbols
    return [
        types.SymbolInformation(
            name=each.name,
            kind=each.kind,
            location=types.Location(uri=document.uri, range=each.range),
            container_name=None if each is top else top.name,
        )
        for top in symbols
        for each in (top, *(top.children or ()))
    ]


def _symbol(document: Document, heading: "Heading") -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=heading.name,
        detail=heading.detail or None,
        kind=_KINDS[heading.kind],
        range=document.lines.range(*heading.span),
        selection_range=document.lines.range(*heading.selection),
        children=[_symbol(document, child) for child in heading.children] or None,
    )


async def _links(server: Server, document: Document) -> "list[Link]":
    from arena_ls.authoring.assist.links import links

    return await asyncio.to_thread(links, document.analysis, surroundings(server, document))


async def _definition(
    server: Server, document: Document, position: types.Position
) -> types.Location | None:
    from arena_ls.authoring.assist.links import alias_at

    offset = document.lines.offset(position)
    if alias := alias_at(document.analysis, offset):
        return types.Location(uri=document.uri, range=document.lines.range(*alias.target))
    for link in await _links(server, document):
        if link.span.start <= offset <= link.span.end:
            return types.Location(uri=link.file.as_uri(), range=_TOP)
    return None
