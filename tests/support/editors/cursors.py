"""Texts with `‸` for the cursor, and an editor's way of accepting a suggestion."""

import re
from textwrap import dedent

from arena_ls.authoring.assist.completion import completion_at
from arena_ls.authoring.assist.surroundings import NOWHERE

CURSOR = "‸"
YAML, JSON, TOML = "fix.taskpack.yaml", "fix.taskpack.json", "arena.toml"

_SNIPPET_PART = re.compile(r"\\([$}\\])|\$\d+|\$\{\d+:((?:\\.|[^}\\])*)\}|\$\{\d+\|([^,|]*)[^}]*\}")


def in_both_line_endings(marked, ask):
    """What `ask(text, offset)` answers, which must not depend on the line ending."""
    marked = dedent(marked).removeprefix("\n")
    assert marked.count(CURSOR) == 1
    unix, windows = (
        ask(text.replace(CURSOR, ""), text.index(CURSOR))
        for text in (marked, marked.replace("\n", "\r\n"))
    )
    assert unix == windows
    return unix


def check(marked, name=YAML, around=NOWHERE, *, snippets=True):
    """Each suggestion's label, with the document as it is once that one is accepted."""

    def accept_each(text, offset):
        completion = completion_at(text, offset, name, snippets=snippets)
        if completion is None:
            return []
        word = completion.cursor.word
        assert word.start <= offset <= word.end
        assert not re.search("[\r\n]", text[word.start : word.end])
        results = []
        for suggestion in completion.suggestions(around):
            new = expand(suggestion.text, text, word.start) if snippets else suggestion.text
            result = text[: word.start] + new + text[word.end :]
            assert "\r\n" not in text or not re.search(r"(?<!\r)\n", result)
            results.append((suggestion.label, result.replace("\r\n", "\n")))
        return results

    results = in_both_line_endings(marked, accept_each)
    assert len(dict(results)) == len(results)
    return dict(results)


def expand(snippet, text, start):
    """Takes each blank's default, and gives further lines the first one's indentation."""
    margin = re.match(r"[ \t]*", text[text.rfind("\n", 0, start) + 1 : start])[0]
    filled = _SNIPPET_PART.sub(
        lambda part: part[1] or re.sub(r"\\(.)", r"\1", part[2] or part[3] or ""), snippet
    )
    return filled.replace("\n", ("\r\n" if "\r\n" in text else "\n") + margin)
