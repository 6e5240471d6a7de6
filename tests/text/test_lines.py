import pytest

from arena_ls.text.lines import LineIndex


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 10), ("utf-16", 5), ("utf-32", 4)])
def test_lines_end_only_where_lsp_says(encoding, column):
    text = "a\rb\r\nc\né\u2028🙂\x0cx\r\n"
    lines, offset = LineIndex(text), text.index("x")
    assert len(lines) == 5
    assert lines.position(offset, encoding) == (3, column)
    assert lines.offset(3, column, encoding) == offset
    assert lines.offset(3, 99, encoding) == offset + 1
    assert lines.offset(99, 0, encoding) == len(text)
