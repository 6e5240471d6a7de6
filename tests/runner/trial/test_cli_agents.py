"""Whole runs in which a script prints what the real Claude Code once printed."""

import json
import os
import tomllib

import pytest

from arena_ls.remedies import Remedy
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.request import Comparison
from arena_ls.runner.stored.replay import resume
from tests.support.agents.stand_ins import recording
from tests.support.repositories import commit
from tests.support.samples.projects import HAS_FIX

pytestmark = pytest.mark.posix


@pytest.fixture(autouse=True)
def _no_real_login(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE_", "AWS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


def replaying(project, scene):
    lines = [step["stdout"] for step in recording("claude-code", scene) if "stdout" in step]
    (stream := project.outside / "stream.jsonl").write_text("\n".join(lines), encoding="utf-8")
    command = ["sh", "-c", f'[ "$1" = -p ] && cat "{stream}" || echo 1.0', "claude"]
    project.config.write_text(
        f'[agents.claude]\nadapter = "claude-code"\ncommand = {json.dumps(command)}\n'
    )
    return "claude"


def test_the_cost_limit_counts_what_the_cli_reports_also_after_resuming(project):
    project.pack(HAS_FIX)
    stored = project.run(replaying(project, "ok"), repeat=4, max_cost_usd=0.009)
    run = stored.load()
    assert [(t.cost.usd, t.cost.quality) for t in run.trials] == [(0.00492, "known")] * 2
    assert run.state == "cost-limit"
    run = resume(stored, [], {"max_cost_usd": 0.012}, project.options(), Observer()).load()
    assert (run.state, len(run.trials)) == ("cost-limit", 3)


def test_the_user_hears_of_a_call_that_the_cli_refused(project):
    project.pack(HAS_FIX)
    events = []
    project.run(replaying(project, "denied"), observer=Observer(events.append))
    assert any(isinstance(each, Notice) and "Write .npmrc" in each.message for each in events)


def test_the_lock_of_a_suite_has_every_packs_instruction_files(project):
    first = commit(project.root, {"CLAUDE.md": "One.", ".claude/rules/a.md": "Always."})
    second = commit(project.root, {"CLAUDE.md": "Two.", ".claude/skills/s/SKILL.md": "New."})
    packs = [
        project.pack(HAS_FIX, id=name, baseCommit=base)
        for name, base in (("one", first), ("two", second))
    ]
    stored = compare(Comparison(packs, [replaying(project, "ok")], project.options()), Observer())
    lock = tomllib.loads((stored.folder / "lock.toml").read_text(encoding="utf-8"))
    hashes = lock["variants"]["claude"]["instructions"]
    assert set(hashes) == {
        *(".claude/rules/a.md", "one:CLAUDE.md", "two:CLAUDE.md", "two:.claude/skills/s"),
    }
    assert hashes["one:CLAUDE.md"] != hashes["two:CLAUDE.md"]


def test_resuming_redoes_what_a_rate_limit_lost_only_if_asked(project):
    project.pack(HAS_FIX)
    stored = project.run(replaying(project, "429"), "noop")
    _, judged = before = stored.load().trials
    replaying(project, "ok")
    events = []
    assert (
        resume(stored, [], {}, project.options(), Observer(events.append)).load().trials == before
    )
    assert Remedy("redo-unscored") in [each.remedy for each in events if isinstance(each, Notice)]
    run = resume(stored, [], {}, project.options(), Observer(), redo_unscored=True).load()
    endings = {trial.agent: (trial.ending, trial.started_at) for trial in run.trials}
    assert (before[0].ending, endings["claude"][0]) == ("rate-limit", "finished")
    assert endings["noop"] == ("finished", judged.started_at)
