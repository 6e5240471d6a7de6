"""The doc comment of each item of a Rust file, and the examples in it."""

import re
from codecs import BOM_UTF8

from arena_ls.ecosystems.tools import DocComment

_ITEM = re.compile(
    rb"(?m)^(?P<docs>(?:[ \t]*///.*\n)*)(?:[ \t]*#\[.*\n)*(?P<indent>[ \t]*)(?:pub(?:\(.*?\))? )?"
    rb'(?:(?:const|async|unsafe|default|extern(?: ".*?")?) )*'
    rb"(?P<name>(?:fn|struct|enum|union|trait|mod|type|const|static|macro_rules!) \w+"
    rb"|impl\b[^{\n]*)"
)
_OF_MODULE = re.compile(rb"(?m)(?:^//!.*\n)+")
_MARK = re.compile(rb"(?m)^[ \t]*//[/!] ?|\r")
_EXAMPLE = re.compile(rb"(?ms)^[ \t]*(```+|~~~+).*?^[ \t]*\1")


def doc_comments(content: bytes) -> dict[str, DocComment]:
    start = len(BOM_UTF8) if content.startswith(BOM_UTF8) else 0
    code = content[start:]

    def comment(span: tuple[int, int]) -> DocComment:
        text = _MARK.sub(b"", code[slice(*span)])
        examples = [each[0] for each in _EXAMPLE.finditer(text)]
        return DocComment(start + span[0], start + span[1], examples)

    top = _OF_MODULE.search(code)
    found = {"": comment(top.span() if top else (0, 0))}
    around: list[tuple[int, str]] = []
    for item in _ITEM.finditer(code):
        depth, name = len(item["indent"]), " ".join(item["name"].decode("latin-1").split())
        around = [*(each for each in around if each[0] < depth), (depth, name)]
        found.setdefault(" ".join(name for _, name in around), comment(item.span("docs")))
    return found
