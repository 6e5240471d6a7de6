"""textDocument/completion."""

import asyncio
from functools import partial

from lsprotocol import types

from arena_ls.server.features.editing.assistance import (
    assisted,
    capability,
    is_vscode,
    markup,
    surroundings,
)
from arena_ls.server.server import Server

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "choice": types.CompletionItemKind.EnumMember,
    "snippet": types.CompletionItemKind.Snippet,
    "file": types.CompletionItemKind.File,
    "folder": types.CompletionItemKind.Folder,
    "reference": types.CompletionItemKind.Reference,
    "value": types.CompletionItemKind.Value,
}
_SUGGEST_AGAIN = types.Command(title="Suggest", command="editor.action.triggerSuggest")


def register(server: Server) -> None:
    async def completion(params: types.CompletionParams) -> types.CompletionList | None:
        return await _complete(server, params)

    options = types.CompletionOptions(trigger_characters=[" ", "/", '"', "*"])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, options)(completion)


async def _complete(server: Server, params: types.CompletionParams) -> types.CompletionList | None:
    from arena_ls.authoring.assist.completion import completion_at

    document = assisted(server, params.text_document)
    if document is None:
        return None
    client = partial(capability, server)
    snippets = bool(client("text_document.completion.completion_item.snippet_support"))
    offset = document.lines.offset(params.position)
    completion = completion_at(document.text, offset, document.name, snippets=snippets)
    if completion is None:
        return None
    if completion.reads_repository:
        around = surroundings(server, document)
        suggestions = await asyncio.to_thread(completion.suggestions, around)
    else:
        suggestions = completion.suggestions()

    cursor = completion.cursor
    where = document.lines.range(cursor.word.start, cursor.word.end)
    formats = client("text_document.completion.completion_item.documentation_format")
    can_suggest_again = is_vscode(server)
    has_captions = client("text_document.completion.completion_item.label_details_support")
    items = [
        types.CompletionItem(
            label=each.label if has_captions else f"{each.label} {each.caption}".rstrip(),
            label_details=types.CompletionItemLabelDetails(detail=f" {each.caption}")
            if each.caption and has_captions
            else None,
            kind=_KINDS[each.kind],
            detail=each.detail or None,
            documentation=markup(each.documentation, formats) if each.documentation else None,
            sort_text=f"{rank:03}",
            filter_text=f"{cursor.quote}{each.label} {each.keywords}".rstrip(),
            text_edit=types.TextEdit(range=where, new_text=each.text),
            insert_text_format=types.InsertTextFormat.Snippet if snippets else None,
            insert_text_mode=None if snippets else types.InsertTextMode.AsIs,
            command=_SUGGEST_AGAIN if each.suggests_again and can_suggest_again else None,
        )
        for rank, each in enumerate(suggestions)
    ]
    return types.CompletionList(is_incomplete=completion.reads_repository, items=items)
