"""Stored results beside a pack's text: which judge each belongs to, and what is said of it."""

from dataclasses import replace
from pathlib import Path

import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.run_feedback.findings import result_findings
from arena_ls.authoring.run_feedback.lenses import lenses
from arena_ls.authoring.run_feedback.matching import Matched
from arena_ls.authoring.run_feedback.phrases import ranking, verdict_lines
from arena_ls.authoring.run_feedback.results import (
    CitedResult,
    LastProof,
    LastRun,
    PackResults,
    listed_solutions,
)
from arena_ls.pack.identity import judge_fingerprint, judging_fingerprint
from arena_ls.results.conclude import conclude
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.proofs import Hunk, JudgeProof, Proof
from tests.support.samples import runs

HEAD = "id: fix-it\ntitle: Fix it\nprompt: Do it.\nreferenceSolution: {patch: a.patch}\njudges:\n"
A, B, C = (f"  - {{type: file-exists, label: {name}, path: {name}.txt}}\n" for name in "ABC")
POLICY = "changePolicy: {maxChangedFiles: 1}\n"


def pack_of(text):
    return analyse(text, "a.taskpack.yaml").pack


def results_of(pack, verdicts):
    judges = [(each.id, each.label, each.type, each) for each in pack.judges]
    if pack.change_policy:
        judges.append(("agentarena-change-policy", "Policy", "change-policy", pack.change_policy))
    return [
        runs.judge(
            id,
            verdict,
            label=label,
            type=kind,
            critical=getattr(model, "critical", True),
            message=f"{label} {verdict}",
            fingerprint=judge_fingerprint(model),
        )
        for (id, label, kind, model), verdict in zip(judges, verdicts.split(), strict=True)
    ]


def ran(text, *trials, **task):
    """Each trial is an agent and its verdicts, as in `a: failed passed`."""
    pack = pack_of(text)
    made = [
        runs.trial(agent, judges=results_of(pack, verdicts))
        for agent, verdicts in (trial.split(": ") for trial in trials)
    ]
    baseline = results_of(pack, "failed " * len(made[0].judges))
    run = runs.run(*made, tasks=[runs.task(**{"baseline": baseline} | task)])
    verdicts = {}
    for trial in run.trials:
        for result in trial.judges:
            verdicts.setdefault(result.id, []).append(CitedResult(result, (), trial))
    return LastRun(Path("run"), run, run.tasks[0], pack, verdicts)


def proved(text, **fields):
    pack = pack_of(text)
    judges = [
        JudgeProof(id=each.id, before="failed", after="passed", worth="catches the defect")
        for each in pack.judges
    ]
    baseline = results_of(pack, "failed " * len(judges))
    defaults = {"proven": True, "judges": judges, "baseline": baseline, "key": "key"}
    proof = Proof(
        task=pack.id, created_at=runs.START, exam=judging_fingerprint(pack), **defaults | fields
    )
    return LastProof(proof, inputs_unchanged=True, solutions=listed_solutions(pack))


def beside(text, last_run=None, last_proof=None):
    return Matched(analyse(text, "a.taskpack.yaml"), PackResults(last_run, last_proof, True))


def line_at(matched, offset):
    lines = matched.analysis.lines
    return lines.line_text(lines.line_of(offset)) + "\n"


def said(matched, code):
    return [
        (line_at(matched, each.start), each.severity, each.message)
        for each in result_findings(matched)
        if each.code == code
    ]


def titles(matched, kind):
    return [lens.title for lens in lenses(matched) if lens.kind == kind]


@pytest.mark.parametrize(
    ("judges", "line", "stale"),
    [
        (A + B, A, False),
        (B + A, A, False),
        (C + B + A, A, False),
        (B + A.replace("label: A", "label: Z"), A.replace("label: A", "label: Z"), False),
        (B + A.replace("}", ", id: named}"), A.replace("}", ", id: named}"), False),
        (A + B.replace("path", "paht"), A, False),
        (B + A.replace("A.txt", "Z.txt"), A.replace("A.txt", "Z.txt"), True),
        (A.replace("A", "Z") + B, A.replace("A", "Z"), True),
        (A.replace("path", "paht") + B, A.replace("path", "paht"), True),
        (B, None, False),
        (B + C, None, False),
    ],
)
def test_a_failure_follows_its_judge(judges, line, stale):
    found = said(beside(HEAD + judges, ran(HEAD + A + B, "a: failed passed")), "judge-failed")
    fresh = (line, "error", "a failed: A failed")
    old = (line, "info", "Stale, as this judge has changed since. a failed: A failed")
    assert found == ([old if stale else fresh] if line else [])


def test_judges_that_mean_the_same_are_told_apart_by_label():
    twin = A.replace("label: A", "label: Twin")
    last = ran(HEAD + A + twin, "a: failed passed")
    assert [line for line, *_ in said(beside(HEAD + twin + A, last), "judge-failed")] == [A]


def test_the_change_policy_is_a_judge_on_its_own_key():
    last = ran(HEAD + A + POLICY, "a: passed failed")
    matched = beside(POLICY + HEAD + A, last)
    assert said(matched, "judge-failed") == [(POLICY, "error", "a failed: Policy failed")]
    assert titles(matched, "judge") == ["Run this judge"]
    assert titles(beside(HEAD + A + POLICY.replace("1", "2"), last), "verdicts")[1] == "Stale: ✗ a"


def test_repeats_are_counted_and_no_verdict_is_no_pass():
    trials = ["a: passed", "a: failed", "b: passed", "b: passed", "c: skipped", "d: error"]
    matched = beside(HEAD + A, ran(HEAD + A, *trials))
    assert titles(matched, "verdicts") == [
        "✗ a failed 1 of 2 · ✓ b passed 2 of 2 · c: skipped · d: could not run"
    ]
    assert said(matched, "judge-failed") == [(A, "error", "a failed 1 of 2: A failed")]
    [(line, severity, message)] = said(matched, "judge-error")
    assert (line, severity, message.endswith("\nA error")) == (A, "warning", True)
    assert verdict_lines(matched, len(HEAD) + 10)[0] == "✗ a failed 1 of 2: A failed"
    assert verdict_lines(matched, 0) == []


def test_one_message_names_every_agent_that_failed_in_the_words_of_the_lens():
    verdicts = {"a": "failed failed", "b": "failed error", "c": "failed failed", "d": "passed"}
    last = ran(HEAD + A, *(f"{who}: {one}" for who in verdicts for one in verdicts[who].split()))
    matched = beside(HEAD + A, last)
    of_b = "b failed 1 of 1 (1 with no verdict)"
    message = f"a and c failed 2 of 2; {of_b}: A failed"
    assert said(matched, "judge-failed") == [(A, "error", message)]
    [title] = titles(matched, "verdicts")
    assert title == f"✗ a failed 2 of 2 · ✗ {of_b} · ✗ c failed 2 of 2 · ✓ d"


def test_agents_that_ended_early_share_a_message_and_keep_their_own_causes():
    endings = [("a", "crashed", "Oops."), ("b", "timed-out", "Slow."), ("c", "crashed", "Oops.")]
    run = runs.run(*(runs.trial(who, ending=end, message=why) for who, end, why in endings))
    last = LastRun(Path("run"), run, run.tasks[0], pack_of(HEAD + A), {})
    [(_, _, message)] = said(beside(HEAD + A, last), "agent-failed")
    assert message == "a and c crashed; b ran out of time. a and c: Oops.\nb: Slow."


@pytest.mark.parametrize(
    ("state", "offered"),
    [
        ("complete", ["Rerun", "Rejudge"]),
        ("interrupted", ["Resume", "Rerun", "Rejudge"]),
        ("running", []),
    ],
)
def test_what_can_be_done_with_the_last_run_follows_its_ranking(state, offered):
    last = ran(HEAD + A, "a: failed")
    matched = beside(HEAD + A, replace(last, run=last.run.model_copy(update={"state": state})))
    for busy, wanted in ((False, offered), (True, [])):
        shown = [lens.title for lens in lenses(matched, busy=busy) if lens.offset == 0]
        assert shown[shown.index(titles(matched, "ranking")[0]) + 1 :] == wanted


def test_the_ranking_claims_no_winner_without_evidence_and_goes_stale():
    last = ran(HEAD + A, "a: failed", "b: passed")
    [title] = titles(beside("# A note\n" + HEAD + A.replace(": A,", ": Z,"), last), "ranking")
    assert title.startswith("1. b: passed (")
    assert title.endswith("undecided")
    for changed in (HEAD.replace("Do it", "Do more") + A, HEAD + A + B):
        assert titles(beside(changed, last), "ranking") == [f"Stale: {title}"]


def test_a_ranking_too_long_to_be_seen_whole_starts_with_its_conclusion():
    last = ran(HEAD + A, *(f"agent-{number}: passed" for number in range(4)))
    assert ranking(last).startswith("undecided · 1. agent-")


def test_a_caveat_sits_on_its_line_and_does_not_double_a_static_finding():
    last = ran(HEAD + A + B, "a: failed passed", scoped=False, flaky_in_proof=["fix-it-2"])
    matched = beside(HEAD + B + A, last)
    assert [(line, severity) for line, severity, _ in said(matched, "flaky")] == [(B, "warning")]
    assert [found[:2] for found in said(matched, "run-local")] == [("id: fix-it\n", "hint")]
    assert "scope-unconstrained" in [each.code for each in matched.analysis.findings]
    assert said(matched, "scope-unconstrained") == []


def test_a_later_proof_answers_the_unproven_caveat():
    last = ran(HEAD + A, "a: passed", proof="none")
    assert said(beside(HEAD + A, last), "unproven")
    assert said(beside(HEAD + A, last, proved(HEAD + A)), "unproven") == []


def test_a_proof_shows_weak_spots_only_while_it_holds():
    hunks = [
        Hunk(path="app.py", line=n, text="+x", missed_by=["fix-it-1"] * (n - 1)) for n in (1, 2)
    ]
    proof = proved(HEAD + A, ablation=hunks)
    current, changed = beside(HEAD + A, None, proof), beside(HEAD + A + B, None, proof)

    assert titles(current, "proof") == ["✓ Proven, with 1 hunk that no judge misses"]
    assert titles(current, "worth") == ["catches the defect"]
    [(line, _, message)] = said(current, "hunk-unjudged")
    assert line.startswith("referenceSolution") and "app.py:1" in message
    assert titles(changed, "proof") == ["Proof is stale"]
    assert titles(changed, "worth") == ["Stale: catches the defect"]
    assert result_findings(changed) == []


def test_another_wrong_solution_makes_the_proof_stale_at_once():
    more = HEAD + A + "wrongSolutions: [{patch: b.patch}]\n"
    assert titles(beside(more, None, proved(HEAD + A)), "proof") == ["Proof is stale"]
    assert titles(beside(more, None, proved(more)), "proof") == ["✓ Proven"]


def test_test_ids_come_from_the_last_baseline():
    files = {"t.py::a[1 2]": "t.py", "t.py::unlisted": "t.py"}
    baseline = [
        runs.judge("fix-it-1", "failed", tests={"t.py::a[1 2]": "failed"}, test_files=files)
    ]
    last = ran(HEAD + A, "a: passed", baseline=baseline)
    assert PackResults(last).test_ids == ["t.py::a[1 2]", "t.py::unlisted"]
    assert PackResults().test_ids == []


def test_results_after_an_edit_are_those_of_a_fresh_open():
    last = ran(HEAD + A + B, "a: failed failed")
    analysis = analyse(HEAD + A + B, "a.taskpack.yaml")
    # Marking one judge critical changes what the other, unedited one means.
    for judges in (A + B, A + B.replace("}", ", critical: true}"), B + A, A + B):
        analysis = analyse(HEAD + judges, "a.taskpack.yaml", previous=analysis)
        edited = Matched(analysis, PackResults(last))
        assert result_findings(edited) == result_findings(beside(HEAD + judges, last))
        assert ("Stale" in titles(edited, "verdicts")[0]) == ("critical" in judges)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("label: A", "label: Other"),
        ("A.txt", "Z.txt"),
        ("label: A", "label: A, id: own"),
        ("label: A", "label: A, critical: true"),
        (A + B, B + A),
        (B, ""),
        ("Do it.", "Do more."),
        ("a.patch", "b.patch"),
        ("judges:", POLICY + "judges:"),
        ("title:", "titel:"),
    ],
)
def test_staleness_while_typing_is_what_hashing_the_whole_pack_gives(old, new):
    text = HEAD + A + B
    results = PackResults(last_run=ran(text, "a: failed passed"), last_proof=proved(text))
    analysis = None
    for version in (text, text.replace(old, new), text):
        analysis = analyse(version, "a.taskpack.yaml", previous=analysis)
        now, matched = pack_of(version), Matched(analysis, results)
        differs = now is None or judging_fingerprint(now) != judging_fingerprint(pack_of(text))
        assert matched.proof_is_stale == differs
        assert matched.run_is_stale == (differs or now.prompt != "Do it.")


def test_an_agent_that_is_still_at_work_is_not_said_not_to_have_run():
    last = ran(HEAD + A, "a: passed", "b: passed")
    run = conclude(last.run.model_copy(update={"trials": last.run.trials[:1], "state": "running"}))
    shown = ranking(LastRun(last.folder, run, run.tasks[0], last.pack, {}))
    assert shown.startswith("1. a: passed")
    assert shown.endswith(") · still running")


def test_a_hidden_test_that_does_not_run_is_a_warning_on_the_hidden_files():
    text = HEAD + A + "hiddenFiles: [{directory: hidden}]\n"
    caveat = Caveat(code="test-not-run", key="hiddenFiles", message="No judge runs `a`.")
    matched = beside(text, None, proved(text, caveats=[caveat]))
    [(line, severity, message)] = said(matched, "test-not-run")
    assert (line.partition(":")[0], severity, message) == ("hiddenFiles", "warning", caveat.message)
