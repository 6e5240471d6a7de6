import json
import subprocess

import pytest

from arena_ls.pack.dialects.regexes import count_matches, flags_problem, regex_problem
from tests.support.tools import require

PATTERNS = [
    *(r"\d+", r"\w+", r"\bé", r"\s", "a$", "^b", ".", "^.$", "^..$", "[^]", "[]", "a*", "(?:)"),
    *(r"(?<n>a)\k<n>", r"(?<=a+)b", r"(?<!a)b", r"\Aa\Z", r"(a|b)+", r"(a)|\1b", r"a{,2}", "a{"),
    *(
        "😀",
        "😀{2}",
        "[😀]",
        "[^😀]",
        r"\ud83d",
        r"\ud83d\ude00",
        r"[\ud800-\udbff][\udc00-\udfff]",
    ),
    *(r"[\u0080-\uffff]", r"[^\x00-\x7f]", r"[\ue000-\uffff]", r"[😀-😎]", r"\u{1f600}", r"\p{L}"),
    *(
        "k",
        "s",
        r"[\u0100-\u017f]",
        "\u017f",
        "i",
        "ß",
        "É",
        "[a-z]",
        r"\W",
        r"\cJ",
        r"\0",
        r"[\b]",
        r"[\d-x]",
        r"\-",
        r"\/",
        "]",
    ),
    *(
        "(",
        ")",
        "[",
        "*",
        "a**",
        "a{2,1}",
        "[b-a]",
        "\\",
        "(?i)a",
        "(?P<n>a)",
        "(?>a)",
        "a++",
        "(?#a)",
    ),
]
FLAGS = ["", "i", "m", "s", "u", "y", "iu", "my"]
TEXTS = [
    "",
    "aab",
    "ba\n",
    "a\r\nb\u2028b",
    "é٣ É\ufeff",
    "😀",
    "😀😀a",
    "\u212a\u017fS\u0131",
    "AaZ a{,2}",
    "\ue001",
]
ORACLE = """
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([pattern, flags, text]) => {
  try { return [...text.matchAll(new RegExp(pattern, flags + "g"))].length; } catch { return null; }
})));
"""


def test_validity_and_counts_agree_with_node():
    cases = [(pattern, flags, text) for pattern in PATTERNS for flags in FLAGS for text in TEXTS]
    answers = subprocess.run(
        [require("node"), "-e", ORACLE],
        input=json.dumps(cases),
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    ours = [None if regex_problem(*case[:2]) else count_matches(*case, 99, 0)[0] for case in cases]
    pairs = zip(cases, ours, json.loads(answers), strict=True)
    assert [(case, got, expected) for case, got, expected in pairs if got != expected] == []


def test_matches_are_placed_on_lines_after_wide_characters():
    assert count_matches("x", "", "é😀😀😀\nx\n\nxx", 99, 2) == (3, [2, 4])


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [("(?i)a", "`flags`"), ("(?i:a)", "`flags`"), ("(?P<n>a)", "(?<name>"), ("(a", "parenthesis")],
)
def test_a_problem_says_what_to_write(pattern, advice):
    assert advice in regex_problem(pattern, "")


@pytest.mark.parametrize("pattern", [r"\(?i:a\)", "[(?i)]", "(a+)+$", "\ud83d"])
def test_no_pattern_is_refused_by_its_looks(pattern):
    assert regex_problem(pattern, "") is None


def test_flags():
    assert flags_problem("gimsuy") is None
    assert "`x`" in flags_problem("ix")
    assert "twice" in flags_problem("ii")
