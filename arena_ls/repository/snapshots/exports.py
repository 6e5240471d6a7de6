"""Knows our own reports by what they hold, since they can be redirected, renamed and committed."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from arena_ls.repository.listing import SourceFile
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.text.decoding import decode

_RUN_ID = rb"\d{8}-\d{6}-[0-9a-f]+"
_FIRST_CHARACTER = re.compile(rb"\s*(.)")
_JSON_SIGNS = (
    [rb'"schemaVersion":\s*"arena\.run/v\d+"'],
    [rb'"schema_version":\s*"ATIF-', rb'"session_id":\s*"%s/' % _RUN_ID],
    [rb'"proven":\s*(?:true|false)', rb'"wrongSolutions":', rb'"ablation":'],
)
_MARKUP_SIGNS = (
    [rb"<title>[^<{]* arena</title>", rb'<span class="brand">arena</span>'],
    [rb'<testsuites [^>]*name="arena %s"' % _RUN_ID],
)
_CSV_HEADER = re.compile(rb'"?runId\W+task\W+agent\W+adapter\W')
_MARKDOWN_FOOTER = rb"<sub>Run %s \S+ arena-ls [^<\n]+</sub>" % _RUN_ID
# A page that quotes a summary stays. One that quotes the diffs does not.
_TEXT_SIGNS = (
    (b"<sub>Run ", [_MARKDOWN_FOOTER + rb"\s*\Z", rb"\A\s*## "]),
    (b"<sub>Run ", [_MARKDOWN_FOOTER, rb"(?m)^### Diffs\r?$"]),
    (b", started 2", [rb"(?m)^Run %s, started " % _RUN_ID, rb"(?m)^Diffs\r?$"]),
    (b" in full: arena show ", [rb"Diffs, traces and scores in full: arena show .*\s*\Z"]),
)
_FOLDER_SIGNS = (
    ("task.toml", "tests/verifier.json", b"[metadata.arena]"),
    ("lock.toml", "plan.json", b"arenaVersion"),
)
"""For a Harbor task and a run's folder: a file, a file beside it, and what the first holds."""
_LARGEST_SIGN = 1 << 20


def is_export(start: bytes) -> bool:
    """Whether a file that starts so is a report, which can hold answers and hidden tests."""
    start = decode(start).encode()
    first = _FIRST_CHARACTER.match(start)
    if first is None:
        return False
    if _CSV_HEADER.match(start):
        return True
    signs = [patterns for words, patterns in _TEXT_SIGNS if words in start]
    signs += {b"{": _JSON_SIGNS, b"[": _JSON_SIGNS, b"<": _MARKUP_SIGNS}.get(first[1], ())
    return any(all(re.search(pattern, start) for pattern in patterns) for patterns in signs)


def folder_signs(path: str) -> list[str]:
    """The files that `exported_folders` reads to decide about the folders above a path."""
    names = [name for first, companion, _ in _FOLDER_SIGNS for name in (first, companion)]
    return [str(folder / name) for folder in PurePosixPath(path).parents for name in names]


def exported_folders(files: Mapping[str, SourceFile], contents: Contents) -> Iterator[str]:
    for name, companion, words in _FOLDER_SIGNS:
        ending = f"/{name}"
        for path in [path for path in files if path.endswith(ending)]:
            folder = posixpath.dirname(path)
            if f"{folder}/{companion}" in files and words in (
                contents.read(path, files[path], _LARGEST_SIGN) or b""
            ):
                yield folder
