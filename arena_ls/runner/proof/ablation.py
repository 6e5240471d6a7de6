"""Takes the reference's hunks away one at a time, to find where the judges are weak."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from arena_ls.ecosystems.documents import is_document
from arena_ls.ecosystems.mutation.source import same_behaviour
from arena_ls.pack.model import CHANGE_POLICY_ID
from arena_ls.repository.objects import Blob, Edits
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.proofs import Hunk
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import Testbed


def ablate_reference(
    testbed: Testbed, reference: Edits, baseline: Baseline, flaky: Sequence[str], observer: Observer
) -> list[Hunk]:
    # Only a judge that reliably passes on the whole reference can miss a part of it.
    reliable = {result.id for result in baseline.reference if result.verdict == "passed"}
    reliable -= {CHANGE_POLICY_ID, *flaky}
    judged = testbed.protection.sort(reference).judged
    code = {path: blob for path, blob in judged.items() if not is_document(path)}
    parts = [part for path, blob in code.items() for part in _hunks(testbed, path, blob)]
    hunks = []
    for number, (hunk, without) in enumerate(parts, start=1):
        observer.tell(Stage(f"Judging the reference without hunk {number} of {len(parts)}"))
        edits = {**judged, hunk.path: without}
        results = judge_edits(testbed, edits, baseline=baseline.judges).judges
        hunks.append(hunk.model_copy(update={"missed_by": _failed(results, reliable)}))
    return hunks


def _failed(results: Sequence[JudgeResult], reliable: set[str]) -> list[str]:
    return [result.id for result in results if result.verdict == "failed" and result.id in reliable]


def _hunks(testbed: Testbed, path: str, after: Blob | None) -> Iterator[tuple[Hunk, Blob | None]]:
    """Each run of changed lines, with the file as it would be without that run."""
    store = testbed.workspace.store
    before = testbed.workspace.files.get(path)
    old, new = (store.read(blob) if blob else b"" for blob in (before, after))
    if before is None or after is None or old == new or b"\0" in old + new:
        what = "new file" if before is None else "deleted file" if after is None else "whole file"
        yield Hunk(path=path, line=1, text=f"({what})", missed_by=[]), before
        return
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    matcher = SequenceMatcher(None, old_lines, new_lines, autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = old_lines[old_start:old_end], new_lines[new_start:new_end]
        if tag == "equal" or not b"".join(removed + added).strip():
            continue
        shown = [b"-" + line for line in removed] + [b"+" + line for line in added]
        text = "\n".join(line.decode(errors="replace").rstrip("\r\n") for line in shown)
        without = b"".join(new_lines[:new_start] + removed + new_lines[new_end:])
        if same_behaviour(path, new, without):
            continue
        hunk = Hunk(path=path, line=new_start + 1, text=text, missed_by=[])
        yield hunk, store.put(without, after.mode)
