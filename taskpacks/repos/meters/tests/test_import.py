import json

from meters.cli import main


def test_sums_by_meter(tmp_path):
    source, target = tmp_path / "readings.csv", tmp_path / "totals.json"
    source.write_bytes(b"A,2025-03-01,1.5\n\nB,2025-03-01,0\nA,2025-03-02,2\n")
    assert main(str(source), str(target)) == 0
    assert json.loads(target.read_bytes()) == {"A": 3.5, "B": 0}
