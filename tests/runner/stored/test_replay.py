import shutil

import pytest

from arena_ls.errors import ArenaError
from arena_ls.runner.events import Observer, TrialStarted
from arena_ls.runner.stored.cleaning import clean
from arena_ls.runner.stored.rejudging import rejudge
from arena_ls.runner.stored.replay import rerun, resume
from tests.support.repositories import commit
from tests.support.samples.projects import FIX, FIXED, HAS_FIX, verdicts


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


def test_resuming_goes_on_from_what_was_stored_whatever_was_edited(project):
    project.write({"hidden/note.txt": "old"})
    noted = {**HAS_FIX, "id": "noted", "path": "note.txt", "pattern": "old"}
    project.pack(HAS_FIX, noted, hiddenFiles=[{"directory": "hidden"}])
    stored = project.run("noop")
    interrupt(stored)
    commit(project.root, {"calc.py": FIXED, "hidden/note.txt": "new", "AGENTS.md": "Be brief."})
    project.pack_path.write_text("id: [")
    [trial] = resume(stored, [], {}, project.options(), Observer()).load().trials
    assert verdicts(trial) == {"fix": "failed", "noted": "passed"}


def test_resuming_is_refused_after_a_variant_has_changed(project, stored):
    interrupt(stored)
    project.config.write_text(project.config.read_text().replace('"-I"', '"-I", "-B"'))
    with pytest.raises(ArenaError, match="the variant "):
        resume(stored, [], {}, project.options(), Observer())
    assert len(stored.load().trials) == 1


def test_a_cleaned_run_is_resumed_if_the_repository_still_gives_its_snapshot(project, stored):
    interrupt(stored)
    clean(stored.folder.parent, keep=0, dry_run=False)
    project.write({"new.txt": ""})
    with pytest.raises(ArenaError, match="the snapshot of task has changed"):
        resume(stored, [], {}, project.options(), Observer())
    (project.root / "new.txt").unlink()
    assert resume(stored, [], {}, project.options(), Observer()).load().state == "complete"


@pytest.mark.parametrize("job", ["rerun", "resume", "rejudge"])
def test_cleaning_at_any_step_does_not_disturb_a_job_on_an_old_run(project, stored, job):
    runs, options = stored.folder.parent, project.options()
    project.write({"new.txt": ""})
    observer = Observer(lambda event: clean(runs, keep=0, dry_run=False))
    if job == "resume":
        interrupt(stored)
        result = resume(stored, [], {}, options, observer)
    elif job == "rerun":
        result = rerun(stored, runs, options, observer)
    else:
        result = rejudge(stored, [], runs, options, observer)
    assert [trial.outcome for trial in result.load().trials] == ["passed", "failed"]
    assert (result.task_folder("task") / "objects").is_dir()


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
