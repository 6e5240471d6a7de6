import os
import threading

import pytest

from arena_ls.errors import CancelledError
from arena_ls.judges.files import child
from arena_ls.judges.files import reading as files
from tests.support.judging import places

READERS = {
    "file-exists": {},
    "directory-exists": {},
    "file-contains": {"pattern": "a"},
    "regex-match": {"pattern": "z", "shouldNotMatch": True},
    "json-value": {"pointer": "/a", "expected": 1},
    "json-schema": {"schema": {}},
    "snapshot": {"snapshotPath": "expected"},
}
BACKTRACKING = "^(a|a?)+$"


@pytest.mark.posix
@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("path", ["absent", "../outside", "link", "fifo", "loop", "nul\0"])
def test_a_path_that_holds_no_honest_file_fails(testbed, tmp_path, kind, path):
    testbed.write({"expected": '{"a": 1}', "../outside": '{"a": 1}'})
    (testbed.root / "link").symlink_to(tmp_path / "outside")
    (testbed.root / "loop").symlink_to("loop")
    os.mkfifo(testbed.root / "fifo")
    result = testbed.judge(kind, path=path, critical=True, **READERS[kind])
    assert (result.verdict, result.critical, result.remedy) == ("failed", True, None)


@pytest.mark.posix
def test_files_and_directories_are_told_apart(testbed):
    testbed.write({"src/a": ""})
    (testbed.root / "lib").symlink_to("src")
    assert testbed.judge("file-exists", path="lib/a").verdict == "passed"
    assert testbed.judge("directory-exists", path="lib").verdict == "passed"
    assert testbed.judge("directory-exists", path="src/a").verdict == "failed"
    message = testbed.judge("file-exists", path="src").message
    assert message == "Expected a file at src, but found a directory."


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"pattern": "a.c"}, "failed"),
        ({"pattern": "ABC", "flags": "i"}, "failed"),
        ({"pattern": "abc"}, "passed"),
        ({"pattern": "A.C", "flags": "i", "regex": True}, "passed"),
    ],
)
def test_file_contains(testbed, fields, verdict):
    testbed.write({"a": b"caf\xe9 abc"})
    assert testbed.judge("file-contains", path="a", **fields).verdict == verdict


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"minMatches": 3}, "passed"),
        ({"minMatches": 4}, "failed"),
        ({"maxMatches": 2}, "failed"),
        ({"maxMatches": 3}, "passed"),
        ({"maxMatches": 0}, "passed"),
        ({"shouldNotMatch": True, "minMatches": 0}, "failed"),
    ],
)
def test_matches_are_counted_without_g(testbed, fields, verdict):
    testbed.write({"a": "TODO\nfine\nTODO TODO\n"})
    result = testbed.judge("regex-match", path="a", pattern="TODO", **fields)
    assert result.verdict == verdict
    assert places(result) == ({("a", 1), ("a", 3)} if verdict == "failed" else set())


def test_an_unreadable_file_fails_a_check_for_absence(testbed, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 20)
    testbed.write({"wide": "TODO".encode("utf-16"), "large": "x" * 21})
    for path in ("wide", "large"):
        result = testbed.judge("regex-match", path=path, pattern="TODO", shouldNotMatch=True)
        assert result.verdict == "failed"


def test_backtracking_is_stopped_and_fails(testbed, monkeypatch):
    monkeypatch.setattr(child, "CPU_SECONDS", 0.5)
    testbed.write({"a": "a" * 60 + "!"})
    result = testbed.judge("regex-match", path="a", pattern=BACKTRACKING, shouldNotMatch=True)
    assert (result.verdict, result.remedy) == ("failed", None)
    assert "backtracks" in result.message


def test_a_search_can_be_cancelled(testbed):
    testbed.write({"a": "a" * 60 + "!"})
    threading.Timer(0.2, testbed.exam.launcher.cancellation.set).start()
    with pytest.raises(CancelledError):
        testbed.judge("regex-match", path="a", pattern=BACKTRACKING)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("glob", {}, "`**/*.py` matches 2 files."),
        ("glob", {"minMatches": 0, "maxMatches": 0}, "Expected no file matching"),
        ("file-count", {"equals": 2, "min": 1}, "`**/*.py` matches 2 files."),
        ("file-count", {"equals": 2, "max": 1}, "at most 1 file matching `**/*.py`, but found 2"),
        ("file-count", {"equals": 3}, "exactly 3 files"),
    ],
)
def test_only_the_projects_regular_files_are_counted(testbed, kind, fields, message):
    testbed.write(dict.fromkeys(["a.py", ".x/b.py", ".venv/c.py", "x/node_modules/d.py"], ""))
    (testbed.root / "link.py").symlink_to("a.py")
    result = testbed.judge(kind, pattern="**/*.py", **fields)
    assert message in result.message
    assert (result.verdict == "failed") == result.message.startswith("Expected")


DOCUMENT = '{\n"a/b": {"~": [1.0,\n true, null]},\n"": {"x": 1, "y": [2]}\n}'


@pytest.mark.parametrize(
    ("pointer", "expected", "line"),
    [
        ("/a~1b/~0/0", 1, None),
        ("/a~1b/~0/2", None, None),
        ("/", {"y": [2], "x": 1}, None),
        ("/a~1b/~0/1", 1, 3),
        ("/a~1b/~0/0", "1", 2),
        ("/a~1b/~0/3", None, 2),
        ("/", {"x": True, "y": [2]}, 4),
    ],
)
def test_json_value(testbed, pointer, expected, line):
    testbed.write({"a.json": DOCUMENT})
    result = testbed.judge("json-value", path="a.json", pointer=pointer, expected=expected)
    assert result.verdict == ("failed" if line else "passed")
    assert places(result) == ({("a.json", line)} if line else set())


@pytest.mark.parametrize(
    ("content", "found"),
    [
        (b'\xef\xbb\xbf{"a": 1}', "byte order mark"),
        (b'{"a": 1,\n}', "line "),
        (b'{"a": 1, "b": NaN}', "NaN"),
        (b"1", "object or array"),
        (b"[" * 100_000, "too deeply"),
    ],
    ids=range(5),
)
def test_what_is_not_json_fails(testbed, content, found):
    result = testbed.write({"a": content}).judge("json-value", path="a", pointer="/a", expected=1)
    assert result.verdict == "failed"
    assert found in result.message


def test_json_schema_has_javascript_patterns_at_every_depth(testbed):
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"id": {"pattern": r"^(?<n>\d+)$"}, "next": {"$ref": "#"}},
        "patternProperties": {r"^\p{Lu}": {"format": "email"}},
        "additionalProperties": False,
    }
    testbed.write({"good": '{"É": "no mail", "next": {"id": "1"}}'})
    assert testbed.judge("json-schema", path="good", schema=schema).verdict == "passed"
    testbed.write({"bad": '{"next":\n{"id": "1\\n"},\n"extra": 1}'})
    result = testbed.judge("json-schema", path="bad", schema=schema)
    assert "2 violations; at /next/id" in result.message
    assert places(result) == {("bad", 2), ("bad", 3)}


@pytest.mark.parametrize(
    ("schema", "found"),
    [
        ({"$schema": "https://json-schema.org/draft/2020-12/schema"}, "only draft-07"),
        ({"type": "strng"}, "$.type"),
        ({"$ref": "LOCAL"}, "nothing is fetched"),
    ],
)
def test_an_unusable_schema_has_a_remedy(testbed, schema, found):
    testbed.write({"a": "{}"})
    schema = {k: v.replace("LOCAL", (testbed.root / "a").as_uri()) for k, v in schema.items()}
    result = testbed.judge("json-schema", path="a", schema=schema)
    assert result.verdict == "failed"
    assert found in result.remedy


@pytest.mark.parametrize(
    ("actual", "diff"),
    [
        (b"a\r\nb\xff\r\n", None),
        (b"a\nb\xfe\n", "-b\\xff\n+b\\xfe"),
        (b"a\nb\xff", "No newline at end of file"),
        (b"\xef\xbb\xbfa\nb\xff\n", "+\\ufeffa"),
    ],
)
def test_snapshot(testbed, actual, diff):
    testbed.write({"out": actual, "expected": b"a\nb\xff\n"})
    result = testbed.judge("snapshot", path="out", snapshotPath="expected")
    assert result.verdict == ("failed" if diff else "passed")
    assert diff is None or diff in result.evidence[0].detail


@pytest.mark.posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_snapshot_fails(testbed, link):
    testbed.write({"expected": "a"})
    link(testbed.root / "expected", testbed.root / "out")
    result = testbed.judge("snapshot", path="out", snapshotPath="expected")
    assert result.verdict == "failed"
    assert "the same file" in result.message


def test_a_missing_snapshot_has_a_remedy_unless_the_agent_may_write_it(testbed):
    assert "hiddenFiles" in testbed.judge("snapshot", path="out", snapshotPath="expected").remedy
    testbed.given(is_protected=lambda path: False)
    assert testbed.judge("snapshot", path="out", snapshotPath="expected").remedy is None
