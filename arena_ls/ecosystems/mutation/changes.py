"""One change to a text, as an operator proposes it."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from arena_ls.ecosystems.mutation.source import span
from arena_ls.text.phrases import shortened

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_SHOWN = 70


class Rank(IntEnum):
    """What is most like a wrong answer, and least likely to break every test, comes first."""

    MISSED_CASE = 0
    MISSED_STEP = 1
    WRONG_VALUE = 2
    BLUNDER = 3


class Alteration(NamedTuple):
    start: int
    end: int
    text: str
    summary: str
    rank: Rank
    disables: tuple[int, int] | None = None
    """The code that no longer runs."""
    subject: str = ""
    """Such as `verbose=False`. If the patch only carried that over, it is no part of the fix."""


def replacing(node: SgNode, text: str, rank: Rank) -> Alteration:
    return Alteration(*span(node), text, f"{code(node.text())} becomes {code(text)}", rank)


def replacing_part(whole: SgNode, part: SgNode, text: str, rank: Rank) -> Alteration:
    """Words it by the whole, since an operator or a number alone says little."""
    start, end = (at - span(whole)[0] for at in span(part))
    before, after = whole.text()[:start], whole.text()[end:]
    if len(" ".join(whole.text().split())) > _MOST_SHOWN and len(before) > _MOST_SHOWN // 2:
        before = f"…{before[-_MOST_SHOWN // 2 :]}"
    summary = f"{code(before + part.text() + after)} becomes {code(before + text + after)}"
    return Alteration(*span(part), text, summary, rank, subject=whole.text())


def code(text: str) -> str:
    return f"`{shortened(' '.join(text.split()), _MOST_SHOWN)}`"
