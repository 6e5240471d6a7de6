import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.reports.view.split_diff import split_diff
from tests.support.repositories import commit, git
from tests.support.samples.report_runs import PATCH, new_file


def side(diff, name):
    lines = [getattr(row, name) for row in diff.rows]
    return {line.number: line.before + line.changed + line.after for line in lines if line}


def test_a_changed_line_stands_opposite_its_old_self_with_the_change_marked():
    [diff] = split_diff(PATCH, 10_000)
    assert (diff.path, diff.added, diff.removed, diff.is_cut) == ("app.py", 2, 1, False)
    changed, added, same = diff.rows[2:]
    assert (changed.old.changed, changed.new.changed) == ("-", "+")
    assert (added.old, added.new.number) == (None, 3)
    assert (same.old.number, same.new.number) == (3, 4)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.lists(st.text("ab +-@\\é\f", max_size=8), min_size=1, max_size=5)] * 2)
def test_each_side_reads_as_the_file_did(old, new):
    lines = [*(f"-{line}\n" for line in old), *(f"+{line}\n" for line in new)]
    header = f"--- a/f\n+++ b/f\n@@ -1,{len(old)} +1,{len(new)} @@\n"
    [diff] = split_diff(header + "".join(lines), 100_000)
    assert side(diff, "old") == dict(enumerate(old, 1))
    assert side(diff, "new") == dict(enumerate(new, 1))


@pytest.mark.posix
def test_it_reads_what_git_writes(tmp_path):
    before = {"gone.txt": "x\n", "end.txt": "a\n", "was.txt": "kept\n" * 9, "dos.txt": "a\n"}
    commit(tmp_path, before)
    (tmp_path / "gone.txt").unlink()
    (tmp_path / "was.txt").rename(tmp_path / "is now.txt")
    (tmp_path / "image.bin").write_bytes(b"\0\1\2")
    (tmp_path / "dos.txt").write_bytes(b"a\r\n")
    commit(tmp_path, {"größe b.txt": "diff --git a/x b/x\n++ y\n", "end.txt": "a"})
    git(tmp_path, "diff", "--binary", "-M", "--output=.git/patch", "HEAD~", "HEAD")
    patch = (tmp_path / ".git/patch").read_bytes().decode()

    diffs = {diff.path: diff for diff in split_diff(patch, 100_000)}

    assert {path: diff.notes for path, diff in diffs.items()} == {
        "dos.txt": [],
        "end.txt": [],
        "gone.txt": ["deleted"],
        "größe b.txt": ["new"],
        "image.bin": ["new", "binary"],
        "is now.txt": ["renamed from was.txt"],
    }
    assert side(diffs["größe b.txt"], "new") == {1: "diff --git a/x b/x", 2: "++ y"}
    assert diffs["end.txt"].rows[-1].new.note == "no newline at the end"
    assert diffs["dos.txt"].rows[-1].new.note == "CRLF"


def test_a_huge_file_is_cut_and_leaves_room_for_a_small_one():
    lock, app = split_diff(new_file("a.lock", ["x"] * 50_000) + PATCH, 20_000)
    assert (lock.is_cut, lock.added) == (True, 50_000)
    assert 50 < len(lock.rows) < 200
    assert (app.is_cut, len(app.rows)) == (False, 5)


def test_a_rewrite_that_is_cut_still_shows_both_sides():
    body = "-old\n" * 5000 + "+new\n" * 5000
    [diff] = split_diff(f"--- a/f\n+++ b/f\n@@ -1,5000 +1,5000 @@\n{body}", 20_000)
    assert diff.is_cut
    assert (side(diff, "old")[1], side(diff, "new")[1]) == ("old", "new")
