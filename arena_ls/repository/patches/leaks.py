"""Whether a prompt gives the answer away."""

import re

from arena_ls.ecosystems.documents import is_document
from arena_ls.ecosystems.files import is_test_file
from arena_ls.repository.patches.diffs import read_diff

_MIN_LENGTH = 20
_MIN_WORDS = 3
_NOT_THE_ANSWER = re.compile(r"#|//|/\*|\*|import |from \S+ import |(async )?def |class |func ")


def quoted_lines(prompt: str, patch: str) -> list[str]:
    """The lines of code that the patch adds and the prompt repeats, whatever the spacing.

    Short lines, comments, imports, signatures, tests and documents do not count: a fair prompt
    names those. Nor do lines that the patch only moves, which the repository shows anyway.
    """
    code = [
        file for file in read_diff(patch) if not (is_test_file(file.path) or is_document(file.path))
    ]
    old = {_squeezed(line) for file in code for line in file.lines("-", " ")}
    added = [line.strip() for file in code for line in file.lines("+")]
    said = _squeezed(prompt)
    return [
        line
        for line in dict.fromkeys(added)
        if _is_telling(line) and _squeezed(line) in said and _squeezed(line) not in old
    ]


def _is_telling(line: str) -> bool:
    is_code = re.search(r"[=(\[<>]", line) and not _NOT_THE_ANSWER.match(line)
    return (
        bool(is_code) and len(line) >= _MIN_LENGTH and len(re.findall(r"\w+", line)) >= _MIN_WORDS
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())
