import csv
import io
import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from arena_ls.reports.exports.atif import trajectory
from arena_ls.reports.exports.junit import junit
from arena_ls.reports.exports.markdown import markdown
from arena_ls.reports.exports.spreadsheet import spreadsheet
from arena_ls.reports.view.run import RunView
from tests.support.samples import report_runs
from tests.support.samples.runs import run, store, trial

MARKUP = ["`", "```", "~~~", "|", "\\", "\n", "\r", " ", "*", "_", "# ", "<b>", "</details>", "- "]
MARKUP += ["[a](b)", "![", "@me", "#12", "http://x", "&lt;", "a", ".", "\x1b[0m", "\u2028", "1. "]


def structure(document):
    """The blocks and the live inline markup that a renderer finds."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(document)
    inline = [child for token in tokens for child in token.children or ()]
    live = [child.type for child in inline if child.type not in ("text", "code_inline")]
    prose = " ".join(child.content for child in inline if child.type == "text")
    return [token.type for token in tokens], live, prose


def rows(stored):
    return list(csv.DictReader(io.StringIO(spreadsheet(stored), newline="")))


def test_markdown_gives_the_verdict_first_and_the_scores_last(tmp_path):
    document = markdown(report_runs.mixed(tmp_path))
    landmarks = [
        "Cost per success",
        "Unfinished run",
        "2 != 4  t.py:3",
        "+    return a + b",
        "Mean",
    ]
    places = [document.index(landmark) for landmark in landmarks]
    assert places == sorted(places)
    assert "| absent | unscored | no score |  |  |" in document


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(MARKUP), max_size=8).map(lambda parts: f"x{''.join(parts)}"))
@example(report_runs.HOSTILE)
@example("x*")
def test_no_text_changes_the_structure_of_the_markdown(tmp_path_factory, text):
    def shape(words):
        stored = report_runs.hostile(tmp_path_factory.mktemp("runs"), words)
        return structure(markdown(stored))

    blocks, live, prose = shape(text)
    assert (blocks, live) == shape("plain")[:2]
    assert not re.search(r"@|#\d|://", prose)


@pytest.mark.slow
def test_markdown_fits_a_comment_and_keeps_its_caveats(tmp_path):
    document = markdown(report_runs.suite(tmp_path, tasks=200, repeat=2))
    assert len(document) < 65_536
    assert "no model benchmark" in document
    assert "Cut to fit a comment" in document


@pytest.mark.parametrize("export", [junit, spreadsheet])
def test_every_caveat_travels(tmp_path, export):
    stored = report_runs.mixed(tmp_path)
    document = export(stored)
    assert [caveat.code for caveat in stored.load().caveats if caveat.code not in document] == []


def test_markdown_words_every_caveat(tmp_path):
    stored = report_runs.mixed(tmp_path)
    document = markdown(stored)
    for group in RunView(stored.load()).caveats:
        assert all(message in document for message in group.messages)


def test_junit_skips_what_was_not_scored_and_passes_a_partial_success(tmp_path):
    root = ElementTree.fromstring(junit(report_runs.mixed(tmp_path)))
    marks = {
        case.get("name"): [(c.tag, c.get("message")) for c in case if c.tag != "system-out"]
        for case in root.iter("testcase")
    }
    assert marks["careful trial 1"] == marks["careful trial 2"] == []
    assert marks["careful trial 3"] == [("skipped", "unscored: hit a rate limit")]
    assert marks["hasty trial 1"] == [("failure", "failed (check)")]
    assert marks["hasty trial 2"] == [("failure", "failed: ran out of time")]
    assert marks["hasty trial 3"] == [("skipped", "did not run")]
    assert [root.get(count) for count in ("tests", "failures", "skipped")] == ["9", "2", "5"]
    assert "2 != 4  t.py:3" in root.find(".//failure").text


def test_junit_stays_well_formed_with_characters_that_xml_forbids(tmp_path):
    text = report_runs.HOSTILE + "".join(map(chr, range(32)))
    root = ElementTree.fromstring(junit(report_runs.hostile(tmp_path, text)).encode())
    assert "]]> &amp;" in root.find(".//failure").text
    assert r"\x00\x1b[2J" in root.find(".//testcase").get("classname")


def test_csv_has_all_that_was_spent(tmp_path):
    [row] = rows(store(tmp_path, run(trial(usd=2, replaced_usd=0.5))))
    assert (row["costUsd"], row["replacedUsd"]) == ("2.0", "0.5")


def test_the_advice_follows_the_decision_and_is_no_part_of_it(tmp_path):
    stored = store(tmp_path, run(trial("a"), trial("b", "failed")))
    _, decision, advice, *_ = markdown(stored).split("\n\n")
    assert decision.endswith("carries the gap.**")
    assert advice.startswith("Extend the run to about 7 repeats")


def test_csv_leaves_empty_what_is_unknown(tmp_path):
    table = {(row["agent"], row["repeat"]): row for row in rows(report_runs.mixed(tmp_path))}
    columns = ("success", "costUsd", "costQuality", "outputTokens")
    assert {key: [row[name] for name in columns] for key, row in table.items()} == {
        ("careful", "1"): ["1", "0.42", "known", "7"],
        ("careful", "2"): ["1", "0.5", "known", "7"],
        ("careful", "3"): ["", "", "unavailable", ""],
        ("hasty", "1"): ["0", "", "unavailable", ""],
        ("hasty", "2"): ["0", "0.25", "estimated", ""],
        ("absent", "1"): ["", "", "unavailable", ""],
    }
    assert table["absent", "1"]["score"] == table["absent", "1"]["durationMs"] == ""


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1", "' =1"),
        ("\x1b[0m=1", "'=1"),
        ("a;=1", "a;'=1"),
        ('a-b, "c"\nd', 'a-b, "c"\nd'),
    ],
)
def test_csv_cells_are_never_formulas(tmp_path, written, cell):
    [row] = rows(report_runs.hostile(tmp_path, written))
    assert [row[name] for name in ("task", "agent", "model", "message")] == [cell] * 4


def test_a_trajectory_joins_calls_to_results_and_counts_cached_tokens_as_prompt(tmp_path):
    stored = report_runs.mixed(tmp_path)
    record = stored.load()
    (stored.trial_folder(record.trials[0]) / "prompt.txt").write_text("Fix add.")
    document = trajectory(stored, record, record.trials[0])
    asked, thought, call, *_, said = document["steps"]
    assert (asked["source"], asked["message"]) == ("user", "Fix add.")
    assert (thought["reasoning_content"], said["message"]) == ("The sign is wrong.", "Mended it.")
    assert call["observation"]["results"] == [{"source_call_id": "call-0", "content": "1 passed"}]
    assert document["final_metrics"] == {
        "total_steps": 6,
        "total_cost_usd": 0.42,
        "total_prompt_tokens": 123,
        "total_cached_tokens": 20,
        "total_completion_tokens": 7,
    }
    assert "run-incomplete: " in document["notes"]


def test_a_trajectory_passes_no_estimate_or_gap_off_as_a_measurement(tmp_path):
    stored = report_runs.mixed(tmp_path)
    record = stored.load()
    estimated = next(one for one in record.trials if one.cost.quality == "estimated")
    document = trajectory(stored, record, estimated)
    assert list(document["final_metrics"]) == ["total_steps"]
    assert document["extra"]["cost"] == {"usd": 0.25, "quality": "estimated"}

    bare = store(tmp_path / "bare", run(trial()))
    assert "holds no prompt" in trajectory(bare, bare.load(), bare.load().trials[0])["notes"]


def test_a_trial_does_not_carry_the_caveats_of_its_other_repeats(tmp_path):
    stored = store(tmp_path, run(trial(), trial(verdict="failed", left_workspace=True)))
    record = stored.load()
    in_csv = [set(row["caveats"].split()) for row in rows(stored)]
    in_atif = [
        {caveat["code"] for caveat in trajectory(stored, record, one)["extra"]["caveats"]}
        for one in record.trials
    ]
    for clean, stray in (in_csv, in_atif):
        assert stray - clean == {"left-workspace", "capped-failed"}
        assert "run-local" in clean


def test_markdown_says_beside_a_diff_which_edits_were_not_judged(tmp_path):
    record = run(trial(ending="crashed", protected_edits=["conftest.py"]))
    document = markdown(store(tmp_path, record, patches={"a": report_runs.PATCH}))
    assert "Left out of judging: conftest.py." in document.partition("### Diffs")[2]
    assert "**a** crashed, which counts as a failure." in document
