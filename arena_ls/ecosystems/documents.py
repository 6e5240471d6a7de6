"""Which files are documentation, going by their paths."""

import re

from arena_ls.ecosystems.files import SUFFIXES_IN_DOCS

_DOCUMENT_FOLDER = re.compile(r"(docs?|documentation|news|changes)/", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"(^|/)(\.changeset|change(log|s)\.d|newsfragments|releasenotes)/"
    r"|(^|/)(readme|change(log|s)|history|news|release[-_]?notes|authors|contribut(ors|ing)"
    r"|licen[cs]e|thanks)([-_.][\w-]+)?\.(md|rst|txt|adoc)$"
    r"|(^|/)(?-i:README|CHANGE(LOG|S)|ChangeLog|HISTORY|NEWS|AUTHORS|CONTRIBUTORS|LICENSE)$"
    r"|^[^/]*\.(md|rst|adoc)$|(^|/)docs?/.*\.(mdx?|rst|adoc)$",
    re.IGNORECASE,
)


def is_document(path: str) -> bool:
    is_code = path.lower().endswith(SUFFIXES_IN_DOCS)
    return bool(_DOCUMENT.search(path) or (_DOCUMENT_FOLDER.match(path) and not is_code))
