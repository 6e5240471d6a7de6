import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol.types import Position

from arena_ls.server.positions import Positions

ENCODINGS = ["utf-8", "utf-16", "utf-32"]
TEXTS = st.text("a\r\n\u2028\x85\x0cé😀", max_size=12)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_a_column_counts_the_units_of_the_encoding(encoding, column):
    lines = Positions("a\r\né😀\u2028x", encoding)
    assert lines.position(6) == Position(1, column)
    assert lines.offset(Position(1, column)) == 6


def test_a_position_outside_the_text_is_clamped():
    lines = Positions("ab\r\n😀", "utf-16")
    assert lines.offset(Position(0, 99)) == 2
    assert lines.offset(Position(1, 1)) == 4
    assert lines.offset(Position(7, 0)) == 5
    assert lines.position(3) == Position(0, 2)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS, st.sampled_from(ENCODINGS))
def test_an_edited_index_is_a_fresh_one(before, old, new, after, encoding):
    edited = Positions(before + old + after, encoding).replaced(len(before), len(before + old), new)
    text = before + new + after
    expected = re.split(r"\r\n|\r|\n", text)

    assert edited.text == text
    assert edited.position(len(text)).line == len(expected) - 1
    assert [text[slice(*edited.line_span(line))] for line in range(len(expected))] == expected
    for offset in range(len(text) + 1):
        if text[offset - 1 : offset + 1] != "\r\n":
            assert edited.offset(edited.position(offset)) == offset
