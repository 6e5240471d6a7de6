from tests.support.repositories import arena
from tests.support.samples.runs import run, store, trial


def test_it_says_what_an_old_run_would_lose(tmp_path):
    stored = store(tmp_path / "runs", run(trial()))
    log = stored.place_for("fix-it", "a", 1) / "stdout.log"
    log.write_bytes(b"said")
    done = arena("clean", "--keep", 0, "--dry-run", "--output", "runs", cwd=tmp_path)
    assert done.stdout.endswith("and 1 old run, which could no longer be rerun or rejudged.\n")
    assert log.exists()
