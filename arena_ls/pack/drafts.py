"""Marks a prompt as drafted, until a person edits or accepts it."""

from arena_ls.pack.findings import Edit
from arena_ls.pack.identity import digest
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.editing import edited, without_key
from arena_ls.pack.syntax.nodes import Node

DRAFT_KEY = "draftedPrompt"


def is_draft(prompt: str, mark: str | None) -> bool:
    """Wrapping the lines anew, as a formatter may, is no edit."""
    return mark == _mark_of(prompt)


def marked_as_draft(pack_file: PackFile) -> PackFile:
    """The pack, with its present prompt marked. Whatever drafts a prompt calls this."""
    text, mark = pack_file.text, f'"{_mark_of(pack_file.pack.prompt)}"'
    root = SyntaxTree(text, pack_file.path.name).root
    assert root is not None
    if old := root.get(DRAFT_KEY):
        edit = Edit(old.start, old.end, mark)
    else:
        start = root.entries["prompt"].key.start
        entry = f"{DRAFT_KEY}: {mark}\n{' ' * root.column}"
        edit = Edit(start, start, f'"{DRAFT_KEY}": {mark}, ' if root.style == "flow" else entry)
    return load_pack(pack_file.path, edited(text, edit))


def acceptance(text: str, root: Node) -> Edit:
    """The edit by which a person accepts the draft as it is."""
    return without_key(text, root, DRAFT_KEY)


def _mark_of(prompt: str) -> str:
    return digest(prompt.split())[:12]
