"""No agent finds an earlier trial's answer in a report that was left in the repository."""

import io
import json
import shutil

from rich.console import Console

from arena_ls.integrations.harbor.task import export_harbor
from arena_ls.pack.load import load_pack
from arena_ls.reports.exports.atif import trajectory
from arena_ls.reports.exports.junit import junit
from arena_ls.reports.exports.markdown import markdown
from arena_ls.reports.exports.spreadsheet import spreadsheet
from arena_ls.reports.html.run_page import run_page
from arena_ls.reports.terminal.run import print_run
from arena_ls.repository.location import Places
from arena_ls.repository.objects import ObjectStore
from arena_ls.repository.snapshots.freezing import frozen
from arena_ls.runner.events import Observer
from arena_ls.system.cancellation import Cancellation
from tests.support.repositories import commit
from tests.support.samples.projects import FILES, FIX, HAS_FIX

LOOKALIKES = {
    "junit.xml": '<testsuites name="arena"></testsuites>',
    "runs.csv": "runId,task,seconds\n",
    "other.json": '{"schema_version": "ATIF-v1.8", "session_id": "theirs"}',
    "reader.py": 'assert run == {"schemaVersion": "arena.run/v1"}\n',
    "theirs/task.toml": "[metadata]\n",
    "theirs/tests/verifier.json": "{}",
    "empty": "",
}


def reports(stored):
    run = stored.load()
    yield from (write(stored) for write in (markdown, run_page, junit, spreadsheet))
    yield run.model_dump_json()
    yield json.dumps(json.loads(run.model_dump_json()), indent=4, sort_keys=True)
    yield json.dumps(trajectory(stored, run, run.trials[0]), indent=2)
    yield f"# Notes\n\n{markdown(stored)}\nMore notes.\n"
    for detail in ("compact", "full", "everything"):
        console = Console(file=io.StringIO())
        print_run(console, run, stored, detail)
        yield console.file.getvalue()


def snapshot_of(project, tmp_path):
    places = Places(project.root, project.root)
    with frozen(load_pack(project.pack_path), places, Cancellation()) as task:
        return set(ObjectStore(tmp_path / "store", [task.objects]).files(task.manifest.snapshot))


def test_exports_stay_out_under_any_name_and_encoding_and_when_committed(project, tmp_path):
    pack_file = project.pack(HAS_FIX)
    stored = project.run(project.agent("a", FIX))
    for number, text in enumerate(reports(stored)):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            saved = text if encoding == "utf-8" else text.replace("\n", "\r\n")
            project.write({f"saved/{number}-{encoding}": saved.encode(encoding)})
    export_harbor(pack_file, tmp_path / "harbor", project.options(), Observer())
    shutil.copytree(tmp_path / "harbor", project.root / "moved")
    shutil.copytree(stored.folder, project.root / "kept", ignore=lambda *_: [".gitignore"])
    summary = markdown(stored).replace("### Diffs", "")
    kept = {**LOOKALIKES, "README.md": f"# Calc\n\n{summary}"}
    project.write(kept)
    assert snapshot_of(project, tmp_path) == {*FILES, *kept}
    project.pack(HAS_FIX, baseCommit=commit(project.root, {"last.txt": "last"}))
    assert snapshot_of(project, tmp_path) == {*FILES, *kept, "last.txt"}
