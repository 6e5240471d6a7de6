"""The repository checks run again after a change that bears on them, and after no other."""

import time

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from arena_ls.server.workspace.checked_inputs import CheckedInputs
from arena_ls.server.workspace.working_files import note_changes
from tests.support.repositories import write
from tests.support.samples.greeter import PACK, greeter

PATCH = "--- a/poem.txt\n+++ b/poem.txt\n@@ -2,3 +2,3 @@\n two\n-three\n+3\n four\n"
POEM = "one\ntwo\nthree\nfour\nfive\n"


def test_only_a_change_that_could_alter_a_finding_counts(tmp_path):
    text = PACK + "hiddenFiles: [{directory: exam}]\n"
    files = {"poem.txt": POEM, "right.patch": PATCH, "exam/a.txt": "a", "notes.txt": ""}
    pack = greeter(tmp_path, text, files)
    analysis = analyse(text, pack.name)
    changes = [
        ("notes.txt", "edited", False),
        ("exam/a.txt", "edited", True),  # A hidden test may come to need an unstated name.
        ("poem.txt", POEM.replace("five", "5\n6"), False),
        ("poem.txt", POEM.replace("three", "thirty-three"), True),
        ("right.patch", PATCH.replace("-three", "-thirty-three"), True),
        ("new.txt", "", True),
    ]
    inputs = None
    for name, content, counts in changes:
        if inputs is None:
            time.sleep(0.05)  # A file that has only just changed is looked at again.
            inputs = CheckedInputs(analysis)
            checked = check_repository(analysis, pack, list_files=inputs.list_files)
            inputs.settle(pack, checked.watched)
        assert not inputs.have_changed()
        write(tmp_path, {name: content})
        note_changes([tmp_path / name])
        assert inputs.have_changed() == counts, (name, content)
        inputs = None if counts else inputs


def test_a_check_keeps_its_listing_while_files_come_and_go(tmp_path):
    pack = greeter(tmp_path, files={"old.txt": ""})
    analysis = analyse(PACK, pack.name)
    first = CheckedInputs(analysis)
    listed = first.list_files(tmp_path, None)
    (tmp_path / "old.txt").rename(tmp_path / "new.txt")
    note_changes([tmp_path / "old.txt", tmp_path / "new.txt"])
    later = CheckedInputs(analysis).list_files(tmp_path, None)
    assert {*listed} - {*later} == {"old.txt"}
    assert {*later} - {*listed} == {"new.txt"}
    assert list(later) == sorted(later)
