"""A patch that was damaged in the store says nothing about the agent that wrote it."""

import json
import shutil

import pytest

from arena_ls.runner.events import Observer
from arena_ls.runner.stored.rejudging import rejudge
from tests.support.samples.projects import HAS_FIX

LINES = "".join(f"# {number}\n" for number in range(20))
WORK = f"""
write('calc.py', 'first = 1\\n' + {LINES!r} + 'last = "a + b"\\n')
write('tests/test_new.py', 'def test_new(): pass\\n')
os.chmod('run.sh', 0o755)
write('z.txt', 'new\\n')
"""


DAMAGES = {
    "emptied": lambda patch: b"",
    "zeroed": lambda patch: bytes(len(patch)),
    "cut before the last file": lambda patch: patch[: patch.rindex(b"diff --git")],
    "cut in the last header": lambda patch: patch[: patch.rindex(b"index ")],
    "cut in a line": lambda patch: patch[:-2],
    "a line altered": lambda patch: patch.replace(b"a + b", b"a * b"),
    "an unjudged line altered": lambda patch: patch.replace(b"(): pass", b"(): fail"),
    "a path altered": lambda patch: patch.replace(b"z.txt", b"y.txt"),
    "a mode altered": lambda patch: patch.replace(b"new file mode 100644", b"new file mode 100755"),
}


@pytest.mark.posix
@pytest.mark.parametrize("has_digest", [True, False], ids=["digest", "first release"])
def test_every_damaged_patch_is_unscored_and_a_whole_one_is_judged(project, has_digest):
    project.write({"calc.py": LINES, "run.sh": "true\n"})
    project.pack(HAS_FIX)
    stored = project.run(project.agent("a", WORK))
    [trial] = stored.load().trials
    whole = stored.trial_folder(trial)
    record = json.loads((whole / "trial.json").read_bytes())
    if not has_digest:
        del record["patchDigest"]
    names = ["whole", *DAMAGES, "missing"]
    for repeat, name in enumerate(names, start=1):
        folder = whole if name == "whole" else shutil.copytree(whole, whole.with_name(str(repeat)))
        (folder / "trial.json").write_text(json.dumps({**record, "repeat": repeat}))
        patch = folder / "patch.diff"
        if name in DAMAGES:
            patch.write_bytes(DAMAGES[name](patch.read_bytes()))
    patch.unlink()
    run = rejudge(stored, [], stored.folder.parent, project.options(), Observer()).load()
    outcomes = {name: each.outcome for name, each in zip(names, run.trials, strict=True)}
    assert outcomes == {**dict.fromkeys(names, "unscored"), "whole": "passed"}
    assert all("stored patch" in each.message for each in run.trials[1:])


def test_a_trial_whose_folder_is_gone_is_unscored(project):
    project.pack(HAS_FIX)
    stored = project.run("noop")
    shutil.rmtree(stored.folder / "trials")
    run = rejudge(stored, [], stored.folder.parent, project.options(), Observer()).load()
    assert run.trials[0].outcome == "unscored"
