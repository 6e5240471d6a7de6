import pytest

from arena_ls.reports.exports.documents import SUFFIXES, document
from arena_ls.reports.view.redaction import RedactedRun, redacted
from arena_ls.reports.view.run import RunView
from arena_ls.repository.snapshots.exports import is_export
from arena_ls.results.records.evidence import Caveat, Evidence, SuspiciousLine
from arena_ls.results.usage import TraceEvent
from tests.support.samples import report_runs
from tests.support.samples.runs import judge, run, store, task, trial, variant

SECRET = "SESAME"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The secret is wherever a hidden test, the reference or an agent's fix could be quoted."""
    evidence = Evidence(kind="test", message=SECRET, detail=SECRET, path=SECRET)
    found = {"label": SECRET, "message": SECRET, "evidence": [evidence], "remedy": SECRET}
    failed = judge("check", "failed", tests={SECRET: "failed"}, **found)
    files = {name: [SECRET] for name in ("changed_files", "protected_edits", "added_tests")}
    line = SuspiciousLine(path=SECRET, line=1, kind="special-case", text=SECRET, reason=SECRET)
    record = run(
        trial("a", judges=[failed], retries=1, message=SECRET, teardown_failures=[SECRET], **files),
        trial("a", ending="crashed", message=SECRET),
        trial("b", changed_files=[SECRET], suspicious_lines=[line], mark="wrong"),
        trial("b", ending="machine", message=SECRET, judges=[]),
        tasks=[task(baseline=[failed.model_copy(update={"test_files": {SECRET: SECRET}})])],
        variants=[variant("a", command=["sed", SECRET]), variant("b", unpinned=[SECRET])],
        rerun_of="earlier",
        lock_differences=[SECRET],
    )
    patches = dict.fromkeys("ab", report_runs.new_file("fix.py", [SECRET]))
    traces = {"a": [TraceEvent(kind="message", text=SECRET)]}
    stored = store(tmp_path_factory.mktemp("runs"), record, patches=patches, traces=traces)
    (stored.trial_folder(record.trials[0]) / "prompt-retry-1.txt").write_text(SECRET)
    return stored


@pytest.mark.parametrize("name", SUFFIXES)
def test_no_format_gives_an_answer_away(stored, name):
    assert SECRET in document([stored], name)
    shared = document([RedactedRun(stored.folder)], name)
    assert SECRET not in shared
    assert "no longer stored" not in shared
    assert is_export(shared.encode())


def test_a_caveat_of_a_new_kind_keeps_only_its_name(stored):
    caveat = Caveat.of_agent("a", f"wrote {SECRET}.", code="odd-patch")
    [kept] = redacted(stored.load().model_copy(update={"caveats": [caveat]})).caveats
    assert (kept.message, kept.predicate) == ("Odd patch (a). The details are left out.", None)


def test_a_shared_report_still_says_which_instructions_were_absent(stored):
    caveat = Caveat(code="instructions-absent", agent="a", message="a does not get AGENTS.md.")
    assert redacted(stored.load().model_copy(update={"caveats": [caveat]})).caveats == [caveat]


def test_the_decision_and_the_figures_stay(stored, tmp_path):
    for record in (stored.load(), report_runs.team(tmp_path, tasks=4).load()):
        whole, shared = RunView(record), RunView(redacted(record))
        assert shared.conclusion == whole.conclusion
        assert [row.line for row in shared.rows] == [row.line for row in whole.rows]
