import re
import subprocess
import sys

import pytest
from meters import readings

GOOD = b"A,2025-03-01,1.5\n"
BAD_ROWS = {
    "too few fields": b"A,2025-03-02",
    "too many fields": b"A,2025-03-02,1,2",
    "one endless field": b"A" * 200_000,
    "no such date": b"A,2025-02-30,1",
    "not a number": b"A,2025-03-02,lots",
    "negative": b"A,2025-03-02,-1",
    "nan": b"A,2025-03-02,nan",
    "infinite": b"A,2025-03-02,inf",
}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "march.csv"


def complaint(source, target):
    argv = [sys.executable, "-m", "meters.cli", source, target]
    result = subprocess.run(argv, capture_output=True, text=True)
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert line.startswith("error: ")
    return line


@pytest.mark.parametrize("row", BAD_ROWS.values(), ids=BAD_ROWS)
def test_a_bad_row_is_named_by_its_line(source, row):
    source.write_bytes(GOOD + b"\n" + row + b"\n" + GOOD)
    with pytest.raises(readings.ReadingsError) as raised:
        readings.read_readings(str(source))
    assert source.name in str(raised.value)
    assert re.search(r"\bline 3\b", str(raised.value))


@pytest.mark.parametrize("content", [None, b"\xff\xfe" + GOOD], ids=["missing", "not UTF-8"])
def test_an_unreadable_file_is_named(source, content):
    if content:
        source.write_bytes(content)
    with pytest.raises(readings.ReadingsError, match=source.name):
        readings.read_readings(str(source))


def test_the_command_reports_bad_input_on_one_line(source, tmp_path):
    source.write_bytes(GOOD + BAD_ROWS["not a number"])
    assert "line 2" in complaint(source, tmp_path / "totals.json")


def test_bad_input_leaves_the_earlier_totals(source, tmp_path):
    (target := tmp_path / "totals.json").write_bytes(b'{"A": 7}')
    complaint(source, target)
    assert target.read_bytes() == b'{"A": 7}'


def test_the_command_reports_a_target_that_it_cannot_write(source, tmp_path):
    source.write_bytes(GOOD)
    assert "totals.json" in complaint(source, tmp_path / "absent" / "totals.json")
