"""Suggestions for misspelt words."""

from collections.abc import Iterable
from functools import lru_cache


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice within one or two edits of the word, ignoring case and separators."""
    typed = _letters(word)
    letters = set(typed)
    best, fewest = None, 3
    for choice in choices:
        meant = _letters(choice)
        allowed = 0 if len(meant) < 3 else 1 if len(meant) < 8 else 2
        # Two cheap lower bounds rule out most choices before the edit distance is computed.
        if abs(len(meant) - len(typed)) <= allowed and len(letters - set(meant)) <= allowed:
            edits = distance(typed, meant)
            if edits <= allowed and edits < fewest:
                best, fewest = choice, edits
    return best


@lru_cache(maxsize=4096)
def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, word[:200].casefold()))


def distance(a: str, b: str) -> int:
    """Edits between two words, where swapping two neighbours is one edit."""
    rows = [list(range(len(b) + 1))]
    for i, x in enumerate(a, start=1):
        row = [i]
        for j, y in enumerate(b, start=1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (x != y))
            if i > 1 and j > 1 and x == b[j - 2] and y == a[i - 2]:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
