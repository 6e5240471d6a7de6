"""Recognises a test whose id holds a value that differs from run to run."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import takewhile

from arena_ls.ecosystems.reports.cases import SEPARATOR

_VOLATILE = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
    r"|0x[\da-f]{6,}"
    r"|\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d:\d\d[\d:.]*)?"
    r"|\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|(?:<temp>|/tmp)/[\w./-]+"
    r"|(?<![a-z\d])(?=[a-f]*\d)[\da-f]{10,}(?![a-z\d])",
    re.IGNORECASE,
)
"""A UUID, an address, a date, a time, a temporary path, or a hash or timestamp."""
_BEST_FIRST = ("passed", "skipped", "failed")

Likeness = Callable[[str], str]
"""Gives the same text for ids that may belong to one test."""


def without_volatile_values(name: str) -> str:
    file, separator, title = name.partition(SEPARATOR)
    return file + separator + _VOLATILE.sub("*", title) if title else _VOLATILE.sub("*", name)


def _without_numbers(name: str) -> str:
    return _file(name) + re.sub(r"\d+", "*", without_volatile_values(name))


def _function(name: str) -> str:
    """Parameters follow a bracket in most runners, and a slash in Go."""
    return _file(name) + re.split(r"[\[(/]", name.removeprefix(_file(name)), maxsplit=1)[0]


def _file(name: str) -> str:
    return name[: name.find(SEPARATOR) + len(SEPARATOR)] if SEPARATOR in name else ""


BY_VALUE: Sequence[Likeness] = (without_volatile_values,)
BY_FILE: Sequence[Likeness] = (*BY_VALUE, _without_numbers, _function, _file)
"""For an id that was seen to change, since a title can hold any random word."""


def renames(
    gone: Mapping[str, str], new: Mapping[str, str], likenesses: Sequence[Likeness]
) -> dict[str, str]:
    """For each new id, the one that it replaces. Both come with their statuses.

    The pairs are one to one and like with like, so no fewer tests can pass unnoticed.
    """
    pairs: dict[str, str] = {}
    left = sorted(gone, key=lambda name: _BEST_FIRST.index(gone[name]))
    for likeness in likenesses:
        free: dict[str, list[str]] = {}
        for name in sorted(new, key=lambda name: _BEST_FIRST.index(new[name])):
            if name not in pairs:
                free.setdefault(likeness(name), []).append(name)
        unpaired = []
        for name in left:
            if alike := free.get(likeness(name)):
                pairs[alike.pop(0)] = name
            else:
                unpaired.append(name)
        left = unpaired
    return pairs


def glob_for(names: Collection[str]) -> str:
    """For the ids that one test has had: what they share, less any word in which they differ."""
    masked = sorted({re.sub(r"[?{}\\]", "*", without_volatile_values(name)) for name in names})
    if len(masked) == 1:
        return masked[0]
    file = _file(masked[0])
    titles = [name.removeprefix(file) for name in masked]
    start = _shared_words(titles)
    end = _shared_words([title[len(start) :][::-1] for title in titles])[::-1]
    return f"{file}{start}*{end}"


def _shared_words(texts: Sequence[str]) -> str:
    """Their common start, less a word or number that it cuts through."""
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return re.sub(r"(?:[^\W_]|[-:.*])*$", "", "".join(column[0] for column in columns))
