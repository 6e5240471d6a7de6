"""textDocument/hover."""

import asyncio

from lsprotocol import types

from arena_ls.server.features.editing.assistance import assisted, capability, markup, surroundings
from arena_ls.server.server import Server


def register(server: Server) -> None:
    async def hover(params: types.HoverParams) -> types.Hover | None:
        return await _hover(server, params)

    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)


async def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    from arena_ls.authoring.assist.hover import hover_at

    document = assisted(server, params.text_document)
    if document is None:
        return None
    offset = document.lines.offset(params.position)
    hover = hover_at(document.text, offset, document.name)
    if hover is None:
        return None
    if hover.reads_repository:
        text = await asyncio.to_thread(hover.markdown, surroundings(server, document))
    elif document.kind == "pack":
        judge = document.analysis.judge_at(offset)
        text = hover.markdown(judge=judge, verdicts=server.results.verdicts(document, offset))
    else:
        text = hover.markdown()
    formats = capability(server, "text_document.hover.content_format")
    where = document.lines.range(hover.cursor.word.start, hover.cursor.word.end)
    return types.Hover(contents=markup(text, formats), range=where) if text else None
