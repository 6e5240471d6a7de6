import os
from pathlib import Path

import pytest

from arena_ls.errors import ArenaError
from arena_ls.runner.events import Observer
from arena_ls.runner.stored.rejudging import rejudge
from tests.support.samples.projects import HAS_FIX

SECRET = "Made-up-0123456789"
SHOW = {"label": "Show", "command": "printenv OWN_TOKEN ABSENT", "envAllowList": ["OWN_TOKEN"]}


def test_a_secret_that_only_a_judge_gets_is_stored_nowhere(project, monkeypatch):
    monkeypatch.setenv("OWN_TOKEN", SECRET)
    project.pack(SHOW)
    stored = project.run("noop")
    run = stored.load()
    for result in (*run.tasks[0].baseline, *run.trials[0].judges):
        assert "[redacted]" in str(result.evidence)
    files = [*stored.folder.rglob("*.json"), *Path(os.environ["ARENA_HOME"]).rglob("*.json")]
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []


def test_a_failed_setup_does_not_repeat_its_secret(project, monkeypatch):
    monkeypatch.setenv("OWN_TOKEN", SECRET)
    project.pack(HAS_FIX, setupCommands=[SHOW])
    with pytest.raises(ArenaError, match=r"\[redacted\]"):
        project.run("noop")


def test_a_password_that_is_a_common_word_changes_no_result(project, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    judge = {**HAS_FIX, "id": "postgres-used", "pattern": "postgres"}
    project.pack(judge, id="postgres-port", envAllowList=["DB_PASSWORD"])
    stored = project.run(project.agent("porter", "write('calc.py', 'import postgres')"))
    [trial] = stored.load().trials
    assert (trial.task, trial.judges[0].id) == ("postgres-port", "postgres-used")
    assert trial.outcome == "passed"
    assert "+import [redacted]" in stored.patch(trial)

    again = rejudge(stored, [], stored.folder.parent, project.options(), Observer()).load()
    assert again.trials[0].outcome == "unscored"
    assert "A secret was removed" in again.trials[0].message
