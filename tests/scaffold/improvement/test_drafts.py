"""The checks and edits that need no testbed."""

from pathlib import Path

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.patches.versions import FileVersion
from arena_ls.scaffold.improvement.answers import (
    PromptAnswer,
    Replacement,
    UnfitDraftError,
    applied,
)
from arena_ls.scaffold.improvement.prompts import checked_prompt
from arena_ls.scaffold.improvement.revision import PackRevision

BLOCK = """\
id: a
title: Old  # Mine.
prompt: >-
  Fix it

# The start.
baseCommit: abcdef0
referenceSolution: {commit: "1234567abc"}
judges:
- id: t
  type: patch-validation
  label: Tests
  failToPassTests: [old]  # One.
  testSuite: |
    pytest
"""
JSON = """\
{"id": "a", "title": "Old", "prompt": "Fix it", "baseCommit": "abcdef0", "hiddenFiles": [],
 "judges": [{"id": "t", "type": "patch-validation", "label": "Tests", "testSuite": "pytest",
             "failToPassTests": ["old"]}]}"""
FIX = """\
--- a/a.py
+++ b/a.py
@@ -1 +1,3 @@
-    return n // size
+    if size < 1:
+        raise ValueError("size is too small")
+    return -(-n // size)
"""
NEEDED = [Expectation("text", "size is too small", ("size is too small",), "t.py", 3, "a.py")]
GOOD = "A partly filled page must count. For a size under 1, say: size is too small."


def check(prompt, title=None):
    pack = load_pack(Path("a.yaml"), BLOCK).pack
    return checked_prompt(PromptAnswer(prompt=prompt, title=title), pack, FIX, "", NEEDED)


@pytest.mark.parametrize(
    "usage", ["With `pages(size=0)` it fails.", "count = pages(items, size=0)"]
)
def test_a_prompt_may_show_a_call_that_the_fix_documents(usage):
    readme = f"--- a/README.md\n+++ b/README.md\n@@ -0,0 +1 @@\n+{usage}\n"
    pack, answer = load_pack(Path("a.yaml"), BLOCK).pack, PromptAnswer(prompt=f"{GOOD} {usage}")
    assert usage in checked_prompt(answer, pack, FIX + readme, "", NEEDED)[1]


def test_a_fair_prompt_is_kept_without_its_control_characters():
    assert check(f"\x1b{GOOD}\r\n", " A\nB ") == ("A B", f"{GOOD}\n")


@pytest.mark.parametrize(
    ("prompt", "title", "said"),
    [
        (f"{GOOD} Use return -(-n//size).", None, "gives away"),
        (f"{GOOD} Check `size < 1`.", None, "gives away"),
        (GOOD, "return -(-n // size)", "gives away"),
        (f"{GOOD} See 1234567.", None, "names the commit"),
        ("A partly filled page must count as a page too.", None, "size is too small"),
        ("Fix it well", None, "too short"),
        ("Fix  it", None, "that the pack has"),
    ],
)
def test_a_bad_prompt_is_dropped(prompt, title, said):
    with pytest.raises(UnfitDraftError, match=said):
        check(prompt, title)


@pytest.mark.parametrize(
    "path", ["../tests/a.py", "tests/../../a", "/tests/a", "tests\\a", "C:/a", ".Git/a", "", "a\0"]
)
def test_a_path_must_stay_in_the_repository(path):
    with pytest.raises(UnfitDraftError, match="not a path inside"):
        applied([Replacement(path=path, new="x")], lambda path: None)


def test_edits_keep_to_a_files_line_ends_and_must_be_unambiguous():
    files = {"t": b"a\r\nb\r\nb"}
    edits = [Replacement(path="./t", old="a\nb", new="a\nx\nb"), Replacement(path="t", new="c\n")]
    assert applied(edits, files.get) == {"t": b"a\r\nx\r\nb\r\nb\r\nc\r\n"}
    with pytest.raises(UnfitDraftError, match="2 times"):
        applied([Replacement(path="t", old="b", new="bb")], files.get)


@pytest.mark.parametrize(
    ("name", "text"), [("a.yaml", BLOCK), ("a.yaml", BLOCK.replace("\n", "\r\n")), ("a.json", JSON)]
)
def test_drafts_stay_text_in_a_pack_however_it_is_written(tmp_path, name, text):
    prompt, test = "Do this:\n\n  judges: []\n# No comment\n---\n", 'a[1, "x"] # y: *z'
    revision = PackRevision(
        load_pack(tmp_path / name, text),
        "helper",
        wording=("New: yes", prompt),
        tests={"src/lib.rs": FileVersion("100644", b"")},
        lenders=["src/lib.rs"],
        listed=[("t", "failToPassTests", test), ("t", "passToPassTests", test)],
        wrong=[("../One", b"1"), ("one", b"2")],
    )
    revised = revision.pack_file()
    pack, [judge] = revised.pack, revised.pack.judges
    assert (pack.title, pack.prompt) == ("New: yes", prompt)
    assert (judge.fail_to_pass_tests, judge.pass_to_pass_tests) == (["old", test], [test])
    assert [(each.tests_only, each.directory) for each in pack.hidden_files] == [
        (True, None),
        (False, ".drafted-tests/a"),
    ]
    patches = [each.patch for each in pack.wrong_solutions]
    assert patches == ["a.wrong-drafted-one.patch", "a.wrong-drafted-one-2.patch"]
    assert all(
        comment in revised.text for comment in ("# Mine.", "# The start.") if comment in text
    )
    assert revised.text.count("\r\n") in (0, revised.text.count("\n"))


def test_a_list_that_an_alias_shares_is_refused_beforehand(tmp_path):
    text = BLOCK.replace("[old]", "&same [old]\n  exemptTests: *same")
    with pytest.raises(ArenaError, match="no anchor or alias"):
        PackRevision(load_pack(tmp_path / "a.yaml", text), "helper").check_editable(["tests"])
