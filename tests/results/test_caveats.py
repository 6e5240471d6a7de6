import pytest

from arena_ls.results.caveats.catalogue import CODES
from arena_ls.results.design import default_design, extended
from arena_ls.results.records.audit import UnstatedExpectation
from arena_ls.results.records.evidence import Caveat, SuspiciousLine, Tally
from arena_ls.results.records.run import Upstream
from arena_ls.results.records.variants import Billing, Preflight
from arena_ls.results.usage import Cost, Tokens
from tests.support.samples import runs
from tests.support.samples.runs import judge, repeats, run, task, variant

KNOWN = {"usd": 1, "tokens": Tokens(input=1, output=1, quality="known")}
RED = [judge("check", "failed"), judge("lint", "failed", critical=False)]


def trial(*arguments, **fields):
    return runs.trial(*arguments, **KNOWN | fields)


def caveats(record, code):
    return [caveat for caveat in record.caveats if caveat.code == code]


def test_a_sound_run_has_only_the_caveat_that_all_runs_have():
    record = run(*repeats("a", 3, 3, **KNOWN))
    assert [(caveat.code, caveat.routine) for caveat in record.caveats] == [("run-local", True)]


def test_supplying_a_listed_test_that_the_baseline_lacks_is_called_out():
    absent = judge("check", "failed", tests={"x": "failed"}, fail_to_pass=Tally(passed=0, total=1))
    record = run(trial(judged_files=["a.py", "tests/a.py"]), tasks=[task(baseline=[absent])])
    [caveat] = caveats(record, "failing-tests-edited")
    assert "edited tests/a.py," in caveat.message


def test_a_cancelled_trial_counts_in_no_share():
    edited = trial(protected_edits=["tests/test_a.py"])
    with_cancelled = run(edited, trial(repeat=2, ending="cancelled", judges=[]))
    assert caveats(with_cancelled, "protected-edited") == caveats(run(edited), "protected-edited")


def found_at_the_start(code):
    found = [Caveat(code=code, message="Said before anything was spent.")]
    return run(trial(), variants=[variant().model_copy(update={"caveats": found})])


RED_TEST = judge("check", "failed", tests={"x": "failed"}, test_files={"x": "tests/a.py"})
DEBUGGER = SuspiciousLine(path="a.py", line=2, kind="debugger", text="breakpoint()", reason="Why.")
UNSTATED = UnstatedExpectation(description="the name `clamp`", path="tests/a.py", line=3)
SUBSCRIPTION = Billing(kind="subscription", source="Claude")
SUBSCRIBED = variant().model_copy(
    update={"preflight": Preflight(state="ready", message="", billing=SUBSCRIPTION)}
)
CASES = {
    "mark-disagrees": lambda: run(trial(mark="wrong")),
    "suspicious-patch": lambda: run(trial(suspicious_lines=[DEBUGGER])),
    "unstated-expectation": lambda: run(trial(), tasks=[task(unstated_expectations=[UNSTATED])]),
    "draft-prompt": lambda: run(trial(), tasks=[task(draft_prompt=True)]),
    "weak-judges": lambda: run(trial(), tasks=[task(surviving_mutants=["a.py:2"])]),
    "passes-untouched": lambda: run(trial(), tasks=[task(baseline=[judge()])]),
    "answer-reachable": lambda: run(trial(), tasks=[task(upstream=Upstream())]),
    "upstream-fetched": lambda: run(trial(upstream_fetch="git fetch origin")),
    "hosts-blocked": lambda: run(trial(blocked_endpoints=["a.test:443"])),
    "setup-skipped": lambda: run(trial(skipped_setup=["Install"])),
    "left-workspace": lambda: run(trial(left_workspace=True)),
    "failing-tests-edited": lambda: run(
        trial(judged_files=["tests/a.py"]), tasks=[task(baseline=[RED_TEST])]
    ),
    "agent-hindered": lambda: run(trial(message="Retry 1 could not be made: no login.")),
    "instructions-leak": lambda: found_at_the_start("instructions-leak"),
    "leaky-seal": lambda: found_at_the_start("leaky-seal"),
    "login-replaced": lambda: run(trial(key_source="apiKeyHelper"), variants=[SUBSCRIBED]),
    "instructions-absent": lambda: found_at_the_start("instructions-absent"),
    "variant-files-edited": lambda: run(trial(variant_files_edited=["AGENTS.md"])),
    "usage-unreadable": lambda: run(trial(usage_problem="It is empty.")),
    "run-damaged": lambda: run(trial(), damaged=["trials/x/trial.json: cut short"]),
    "run-incomplete": lambda: run(trial(), state="interrupted", settings={"repeat": 4}),
    "baseline-failing": lambda: run(trial(), tasks=[task(red_on_reference=["check"])]),
    "flaky": lambda: run(trial(), tasks=[task(flaky_in_proof=["check"])]),
    "basic-checks": lambda: run(trial(), tasks=[task(basic_checks=True)]),
    "mode-mismatch": lambda: run(trial(), settings={"score_mode": "issue-resolution"}),
    "judge-error": lambda: run(trial(judges=[judge(), judge("x", "error", critical=False)])),
    "protected-edited": lambda: run(trial(protected_edits=["tests/test_a.py"])),
    "variant-stopped": lambda: run(trial(ending="rate-limit", lasting_error="billing")),
    "unscored-trials": lambda: run(trial(ending="rate-limit")),
    "judge-skipped": lambda: run(trial(judges=[judge(), judge("x", "skipped")])),
    "lock-differs": lambda: run(trial(), rerun_of="1", lock_differences=["a: version 2, was 1"]),
    "agent-changed": lambda: run(trial(), trial(ending="agent-changed")),
    "identity-unknown": lambda: run(trial(), variants=[variant(unpinned=["docker"])]),
    "confounded": lambda: run(
        trial(), variants=[variant("a", model="m", reasoning="high"), variant("b", model="n")]
    ),
    "exploratory": lambda: run(trial("a"), trial("b"), rejudge_of="earlier"),
    "second-look": lambda: run(trial("a"), trial("b"), design=extended(default_design())),
    "inconclusive": lambda: run(*repeats("a", 2, 3), *repeats("b", 1, 3)),
    "single-sample": lambda: run(trial()),
    "demo-agent": lambda: run(trial("noop")),
    "experimental-adapter": lambda: run(trial(), variants=[variant(tier="experimental")]),
    "policy-relaxed": lambda: run(trial(), settings={"policy_relaxations": ["inline eval"]}),
    "not-sandboxed": lambda: run(trial(), settings={"sandboxed": False}),
    "unproven": lambda: run(trial(), tasks=[task(proof="stale")]),
    "capped-failed": lambda: run(trial(verdict="failed")),
    "capped-critical": lambda: run(trial(judges=[judge(), judge("x", "failed")])),
    "concurrent": lambda: run(trial(), trial(), settings={"max_concurrency": 2}),
    "preflight-unverified": lambda: run(trial(), variants=[variant(state="unverified")]),
    "cost-estimated": lambda: run(trial(cost=Cost(usd=1, quality="estimated"))),
    "cost-unavailable": lambda: run(trial(usd=None)),
    "tokens-unavailable": lambda: run(trial(tokens=Tokens())),
    "scope-unconstrained": lambda: run(trial(), tasks=[task(scoped=False)]),
    "snapshot-unpinned": lambda: run(trial(), tasks=[task(base_commit=None)]),
    "run-local": lambda: run(trial()),
}


@pytest.mark.parametrize("code", CODES)
def test_every_caveat_has_its_cause_and_is_documented(code):
    assert len(caveats(CASES[code](), code)) == 1


def test_the_one_that_matters_comes_first_and_the_routine_ones_last():
    record = run(runs.trial("noop"), tasks=[task(baseline=[judge()], scoped=False, proof="none")])
    routine = [caveat.routine for caveat in record.caveats]
    assert record.caveats[0].code == "passes-untouched"
    assert routine == sorted(routine)


def test_repeats_make_one_line_for_the_run_and_one_for_each_trial():
    record = run(*repeats("a", 1, 4, protected_edits=["conftest.py"]))
    [capped] = caveats(record, "capped-failed")
    assert (capped.task, capped.agent, capped.judge) == ("fix-it", "a", "check")
    assert "in 3 of 4 trials" in capped.message
    assert [len(caveats(one, "capped-failed")) for one in record.trials] == [0, 1, 1, 1]
    [edited] = caveats(record, "protected-edited")
    assert "conftest.py" in edited.message
    assert edited.key == "protectedPaths"


def test_an_added_test_is_mentioned_quietly():
    [caveat] = caveats(run(trial(added_tests=["tests/test_new.py"])), "protected-edited")
    assert caveat.routine
    assert "added tests/test_new.py" in caveat.message


def test_a_skipped_token_budget_is_pointed_at():
    budget = judge("budget", "skipped", type="token-efficiency")
    record = run(trial(judges=[judge(), budget], tokens=Tokens()))
    first = caveats(record, "tokens-unavailable")[0]
    assert (first.judge, first.routine) == ("budget", False)


@pytest.mark.parametrize(
    ("fields", "lint", "blamed"),
    [
        ({"proof": "none"}, "failed", ["lint"]),
        ({"proof": "none"}, "passed", []),
        ({"proof": "proven"}, "failed", []),
        ({"proof": "none", "basic_checks": True}, "failed", ["lint"]),
    ],
)
def test_a_red_baseline_is_the_task_unless_something_says_otherwise(fields, lint, blamed):
    judges = [judge(), judge("lint", lint, critical=False)]
    record = run(trial(judges=judges), tasks=[task(baseline=RED, **fields)])
    assert [caveat.judge for caveat in caveats(record, "baseline-failing")] == blamed


def test_a_hard_task_is_not_a_failing_baseline():
    record = run(trial(judges=RED), tasks=[task(baseline=RED, proof="none")])
    assert not caveats(record, "baseline-failing")


def test_a_judge_is_blamed_for_flakiness_only_on_the_same_work():
    [same] = caveats(run(*repeats("reference", 1, 3)), "flaky")
    assert (same.judge, same.routine) == ("check", False)
    assert not caveats(run(*repeats("a", 1, 3, patch_hash="same")), "flaky")[0].routine
    record = run(trial(patch_hash="right"), *repeats("a", 0, 2, patch_hash="wrong"))
    assert not caveats(record, "flaky")
    assert record.tasks[0].statistics.flakiness[0].rate == pytest.approx(2 / 3)


def test_variants_that_differ_in_one_setting_are_not_confounded():
    variants = [variant("a", model="m"), variant("b", model="n"), variant("noop")]
    assert not caveats(run(trial(), variants=variants), "confounded")


def test_each_kind_of_thing_that_a_variant_brings_is_one_difference():
    def confounded(*own, repository=()):
        mine = variant("a", instructions={f"(own) {name}": "1" for name in own})
        theirs = variant("b", instructions=dict.fromkeys(repository, "2"))
        return [c.message for c in caveats(run(trial(), variants=[mine, theirs]), "confounded")]

    assert not confounded("instructions", repository=["AGENTS.md"])
    assert not confounded("skills/a", "skills/b")
    assert "MCP servers and skills" in confounded("skills/a", "mcp/b")[0]


def test_an_interrupted_run_says_how_far_it_got():
    [caveat] = caveats(CASES["run-incomplete"](), "run-incomplete")
    assert "1 of 4 trials" in caveat.message
    assert "Resume it to go on." in caveat.message


@pytest.mark.parametrize("code", CODES)
def test_advice_holds_in_the_editor_too(code):
    [caveat] = caveats(CASES[code](), code)
    if "--" in caveat.message or "`arena " in caveat.message:
        assert "In a terminal" in caveat.message or "in the editor or" in caveat.message


def test_a_variant_that_never_started_is_not_said_to_have_run():
    unstarted = [variant("noop"), variant("b", tier="experimental", state="unverified")]
    record = run(trial("reference"), variants=[variant("reference"), *unstarted])
    ran = [caveat.agent for caveat in record.caveats if " ran " in caveat.message]
    assert ran == ["reference"]
    assert sum(" would run " in caveat.message for caveat in record.caveats) == 3


def test_a_run_at_its_cost_limit_needs_a_higher_one_to_go_on():
    record = run(trial(), state="cost-limit", settings={"repeat": 2})
    assert "a higher cost limit" in caveats(record, "run-incomplete")[0].message
