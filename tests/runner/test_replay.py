import shutil

import pytest

from arena_ls.errors import ArenaError
from arena_ls.runner.cleaning import clean
from arena_ls.runner.events import Observer, TrialStarted
from arena_ls.runner.rejudging import rejudge
from arena_ls.runner.replay import rerun, resume
from tests.support.projects import FIX, FIXED, HAS_FIX, verdicts
from tests.support.repositories import commit


@pytest.fixture
def stored(project):
    project.pack(HAS_FIX)
    calls = f"open({str(project.outside / 'calls')!r}, 'a').write('x')\n"
    return project.run(project.agent("fixer", calls + FIX), "noop")


def test_a_rerun_uses_the_stored_pack_and_snapshot(project, stored):
    commit(project.root, {"calc.py": FIXED, "task.taskpack.yaml": None})
    project.config.write_text(project.config.read_text().replace('"-I"', '"-I", "-B"'))
    run = rerun(stored, stored.folder.parent, project.options(), Observer()).load()
    assert [trial.outcome for trial in run.trials] == ["passed", "failed"]
    assert run.tasks[0].identity == stored.load().tasks[0].identity
    assert run.rerun_of == stored.folder.name
    assert "fixer had the command" in run.lock_differences[0]


def test_rejudging_calls_no_agent_and_leaves_the_old_run(project, stored):
    before = stored.load()
    project.write({"calc.py": FIXED, "hidden/note.txt": "new"})
    noted = {**HAS_FIX, "id": "noted", "path": "note.txt", "pattern": "new"}
    stricter = {**HAS_FIX, "id": "documented", "pattern": '"""'}
    project.pack(HAS_FIX, noted, stricter, hiddenFiles=[{"directory": "hidden"}])
    run = rejudge(stored, [], stored.folder.parent, project.options(), Observer()).load()
    assert [verdicts(trial) for trial in run.trials] == [
        {"fix": "passed", "noted": "passed", "documented": "failed"},
        {"fix": "failed", "noted": "passed", "documented": "failed"},
    ]
    assert run.trials[0].duration_ms == before.trials[0].duration_ms
    assert (project.outside / "calls").read_text() == "x"
    assert stored.load() == before


def interrupt(stored):
    """Leaves the run as a kill during its last trial would."""
    shutil.rmtree(stored.trial_folder(stored.load().trials[-1]))
    shutil.copy(stored.folder / "plan.json", stored.folder / "run.json")


def test_resuming_runs_only_what_is_missing(project, stored):
    interrupt(stored)
    assert stored.load().state == "interrupted"
    events = []
    run = resume(stored, [], {}, project.options(), Observer(events.append)).load()
    assert [event.agent for event in events if isinstance(event, TrialStarted)] == ["noop"]
    assert (run.state, len(run.trials)) == ("complete", 2)


@pytest.mark.parametrize("changed", ["snapshot", "pack", "variant"])
def test_resuming_is_refused_after_a_change(project, stored, changed):
    interrupt(stored)
    if changed == "snapshot":
        project.write({"new.txt": ""})
    elif changed == "pack":
        project.pack(HAS_FIX, prompt="Another prompt.")
    else:
        project.config.write_text(project.config.read_text().replace('"-I"', '"-I", "-B"'))
    with pytest.raises(ArenaError, match=f"the {changed} "):
        resume(stored, [], {}, project.options(), Observer())
    assert len(stored.load().trials) == 1


def test_cleaning_keeps_verdicts_and_patches(project, stored):
    before = stored.load()
    newest = project.run("noop")
    assert clean(stored.folder.parent, keep=1, dry_run=False).runs == 1
    assert stored.load() == before
    assert "a + b" in stored.patch(before.trials[0])
    with pytest.raises(ArenaError, match="no longer stored"):
        rerun(stored, stored.folder.parent, project.options(), Observer())
    assert rerun(newest, stored.folder.parent, project.options(), Observer()).load().trials


def test_runs_share_one_copy_of_a_snapshot(project, stored):
    packs = [
        next(run.task_folder("task").glob("objects/pack/*.pack"))
        for run in (stored, project.run("noop"))
    ]
    assert packs[0].samefile(packs[1])
