"""A store written by the first release opens with the same outcomes, scores and winners.

Never regenerate the archive: it stands for what users have on their disks. `project/` is a
repository with its packs, arena.toml, a proof and five runs, written under /tmp/project.
`printed/` is what the release's own `show`, `prove` and `history` printed with --json.
"""

import json
import tarfile
from pathlib import Path

import pytest

from arena_ls.results.history.summary import load_history
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN
from arena_ls.results.records.proofs import load_proof
from arena_ls.results.store.runs import StoredRun
from arena_ls.settings.project import load_settings
from tests.support.repositories import arena, arena_json

ARCHIVE = Path(__file__).parent / "fixtures" / "released-store.tar.xz"
WINNERS = {
    "winner": (["fixer"], None),
    "no-winner": ([None], None),
    "rejudged": ([None], None),
    "suite": ([None] * 6, "inline"),
    "interrupted": ([None], None),
}
WORDING = {"sentence", "reason", "label"}


class Store:
    def __init__(self, folder):
        with tarfile.open(ARCHIVE) as archive:
            # Python 3.11.2 has no filters, and later ones warn where none is chosen.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder)
        self.folder, self.root = folder, folder / "project"
        self.runs = self.root / ".arena" / "runs"

    def printed(self, name):
        return json.loads((self.folder / "printed" / f"{name}.json").read_bytes())

    def run(self, name):
        return self.runs / self.printed(name)["runId"]

    def json(self, *arguments):
        return arena_json(*arguments, "--repo", ".", "--sandbox", "off", cwd=self.root)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """For the tests that only read."""
    return Store(tmp_path_factory.mktemp("released"))


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def assert_holds(now, then, place=()):
    """Later releases may add keys and caveats, and reword what they conclude."""
    if place[-1:] == ("caveats",):
        kept = [{**caveat, "message": ""} for caveat in now]
        for caveat in then:
            wanted = {**caveat, "message": ""}.items()
            assert any(wanted <= other.items() for other in kept), (place, caveat)
    elif isinstance(then, dict):
        assert then.keys() <= now.keys(), place
        for key in then.keys() - WORDING:
            assert_holds(now[key], then[key], (*place, key))
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, (*place, index))
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-9), place
    else:
        assert now == then, place


def outcomes(run):
    return [(trial["agent"], trial["outcome"]) for trial in run["trials"]]


@pytest.mark.parametrize("name", WINNERS)
def test_a_run_keeps_every_key_outcome_score_rank_and_winner(opened, name):
    run = StoredRun(opened.run(name)).load()
    assert_holds(run.model_dump(mode="json"), opened.printed(name))
    suite_winner = run.statistics and run.statistics.winner
    assert ([task.winner for task in run.tasks], suite_winner) == WINNERS[name]


def test_the_command_line_prints_a_run_and_the_history_as_the_release_did(opened):
    assert_holds(arena_json("show", opened.run("suite"), cwd=opened.root), opened.printed("suite"))
    assert_holds(arena_json("history", cwd=opened.root), opened.printed("history"))


def test_the_proof_and_the_settings_open_whole(opened):
    assert_holds(load_proof(opened.root, "add").model_dump(mode="json"), opened.printed("proof"))
    settings = load_settings(opened.root)
    assert settings.providers[settings.agents["codex-high"].provider].api_key_env == "GATEWAY_KEY"
    assert settings.price("gpt-5.5").cache_read == 0.5


def test_the_interrupted_run_resumes(store):
    pack = "packs/suite/s2.taskpack.yaml"
    run = store.json("run", "--resume", store.run("interrupted"), "--task", pack)
    assert (run["state"], outcomes(run)) == (
        "complete",
        [("slow", "passed"), ("inline", "passed")] * 2,
    )
    assert run["trials"][0]["startedAt"] == store.printed("interrupted")["trials"][0]["startedAt"]


def test_a_rerun_is_the_same_experiment_and_joins_its_rows(store):
    run = store.json("rerun", store.run("winner"))
    assert (run["lockDifferences"], outcomes(run)) == ([], outcomes(store.printed("winner")))
    rows = [row for row in load_history(store.runs).rows if row.agent == "noop"]
    assert [row.sample_size for row in rows] == [10]


def test_rejudging_gives_the_same_scores_under_a_proof_that_is_still_current(store):
    run = store.json("rejudge", store.run("no-winner"), "--task", "packs/add.taskpack.yaml")
    then = store.printed("no-winner")
    assert outcomes(run) == outcomes(then)
    assert [trial["score"] for trial in run["trials"]] == [t["score"] for t in then["trials"]]
    assert run["tasks"][0]["proof"] == "proven"
    assert run["tasks"][0]["identity"] == then["tasks"][0]["identity"]


@pytest.mark.parametrize("kind", ["html", "markdown", "junit", "csv", "atif"])
def test_a_run_exports(opened, tmp_path, kind):
    output = tmp_path / "export"
    result = arena(
        "export", opened.run("no-winner"), "--format", kind, "-o", output, cwd=opened.root
    )
    assert result.returncode == 0, result.stderr
    files = [file for file in (output, *output.rglob("*")) if file.is_file()]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    assert all(agent in text for agent in ("inline", "fixer", "demo-fast", "crasher"))


def with_design(store, name, **rules):
    file = store.run(name) / "run.json"
    design = FIRST_RELEASE_DESIGN.model_dump() | rules
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"design": design}))
    return design


def test_resuming_rerunning_and_rejudging_keep_the_design(store):
    design = with_design(store, "interrupted", level=0.01)
    folder, pack = store.run("interrupted"), ("--task", "packs/suite/s2.taskpack.yaml")
    for command in (("run", "--resume", folder, *pack), ("rejudge", folder, *pack)):
        assert store.json(*command)["design"] == design
    design = with_design(store, "no-winner", level=0.01)
    assert store.json("rerun", store.run("no-winner"))["design"] == design


@pytest.mark.parametrize("command", [("run", "--resume"), ("rerun",)])
def test_no_trial_runs_under_an_unknown_design(store, command):
    with_design(store, "interrupted", stoppingRule="later")
    result = arena(*command, store.run("interrupted"), cwd=store.root)
    assert result.returncode == 2
    assert "the stopping rule later" in " ".join(result.stderr.split())
