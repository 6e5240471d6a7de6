import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.pack.dialects.commands import CommandError, command_words, split_command


@pytest.mark.parametrize(
    ("text", "argv"),
    [
        ("  pytest\t-q\n tests ", ["pytest", "-q", "tests"]),
        ("""echo 'a  b' "c d" e\\ f""", ["echo", "a  b", "c d", "e f"]),
        ("""echo '' "" x""", ["echo", "", "", "x"]),
        (r'''grep "\d\n \" \\ \$"''', ["grep", r'\d\n " \ $']),
        ("""echo a'b'"c" '&&' "|" \\;""", ["echo", "abc", "&&", "|", ";"]),
        ("echo $HOME ~ *.py #1 (a)", ["echo", "$HOME", "~", "*.py", "#1", "(a)"]),
        ("pytest \\\n  -q \\\r\n -x", ["pytest", "-q", "-x"]),
        ("make CC=gcc", ["make", "CC=gcc"]),
    ],
)
def test_splits_by_posix_quoting(text, argv):
    assert split_command(text) == argv


@pytest.mark.parametrize(
    ("text", "code", "culprit"),
    [
        ("a && b", "shell-operator", "&&"),
        ("a||b", "shell-operator", "||"),
        ("a | b", "shell-operator", "|"),
        ("a; b", "shell-operator", ";"),
        ("a &", "shell-operator", "&"),
        ("a >> log", "shell-operator", ">>"),
        ("a 2>&1", "shell-operator", ">&"),
        ("a < input", "shell-operator", "<"),
        ("pip install x>=1", "shell-operator", ">"),
        (" CI='a b' npm test", "env-assignment", "CI='a b'"),
        ("echo 'open", "command-syntax", "'open"),
        ('echo "open\\"', "command-syntax", '"open\\"'),
        ("echo \\", "command-syntax", "\\"),
        ("echo a\0", "command-syntax", "\0"),
        ("''", "command-syntax", "''"),
    ],
)
def test_an_error_points_at_its_cause(text, code, culprit):
    with pytest.raises(CommandError) as raised:
        split_command(text)
    assert (raised.value.code, text[raised.value.start : raised.value.end]) == (code, culprit)


def test_words_know_their_place():
    text = "node  '-e' x"
    assert [text[word.start : word.end] for word in command_words(text)] == ["node", "'-e'", "x"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("ab '\"\\\n\t$&|;<>=é")))
def test_quoted_arguments_come_back_unchanged(arguments):
    assert split_command(shlex.join(["echo", *arguments])) == ["echo", *arguments]
