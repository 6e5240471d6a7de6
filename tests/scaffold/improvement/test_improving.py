import json

import pytest

from arena_ls.errors import ArenaError, CancelledError
from arena_ls.pack.drafts import is_draft
from arena_ls.pack.load import load_pack
from arena_ls.repository.location import locate
from arena_ls.repository.snapshots.freezing import current_proof_key
from arena_ls.results.records.proofs import load_proof
from arena_ls.runner.assistant import Assistant
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.scaffold.additions import accept_prompt, add_solution
from arena_ls.scaffold.improvement.improving import improve
from arena_ls.scaffold.improvement.planning import plan_improvement
from tests.support.repositories import arena, arena_json
from tests.support.samples.weak_pack import (
    LINE,
    OTHER_WAY,
    PROMPT,
    TESTS,
    case,
    patch_to,
    weak_pack,
    with_helper,
    wrong_solution,
)

pytestmark = pytest.mark.parser

BELOW = case("below", "limits.clamp(0, 1, 3) == 1")
NO_FLOOR = "def clamp(value, low, high):\n    return min(value, high)\n"


@pytest.fixture
def pack(repo):
    return weak_pack(repo)


def improved(pack, *goes, observer=None, limit=None, sandbox=None, **script):
    with_helper(pack.parent, **script)
    assistant = Assistant("helper", Options().settings(pack.parent), limit)
    observer = observer or Observer()
    return improve(
        load_pack(pack), assistant, goes, Options(sandbox=sandbox), observer, most_mutants=0
    )


def user_files(repo):
    ours = {".git", ".arena", "arena.toml"}
    paths = (path for path in repo.rglob("*") if not ours & {*path.relative_to(repo).parts})
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_good_drafts_are_kept_marked_and_deciding(repo, pack):
    rounds = wrong_solution("rounds", "return round(min(value, high))")
    tests = [BELOW, case("fraction", "limits.clamp(1.5, 1, 3) == 1.5", rejects=["rounds"])]
    answer = {"tests": tests, "wrongSolutions": [rounds]}
    with_helper(repo, prompt={"prompt": PROMPT}, tests=answer, attempt=NO_FLOOR)
    result = arena("improve", pack, "--assist", "helper", "--max-mutants", 4, "--json", cwd=repo)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "helper gets 3 goes at your cost" in result.stderr
    said = json.loads(result.stdout)
    assert [each["kept"] for each in said["drafts"]] == [True] * 4
    assert (said["goes"], said["costUsd"], said["proven"]) == (3, 0.75, True)
    assert said["survivorsBefore"] > said["survivorsAfter"]
    assert f"+  {PROMPT}" in said["diff"] and '+cases["below"]' in said["diff"]
    assert said["attempt"]["solved"] is False
    assert "Only drafted tests fail it" in said["attempt"]["reason"]

    after = load_pack(pack)
    [judge] = after.pack.judges
    assert (judge.fail_to_pass_tests, judge.pass_to_pass_tests) == (
        ["above", "below"],
        ["fraction"],
    )
    assert after.pack.prompt == f"{PROMPT}\n" and is_draft(PROMPT, after.pack.drafted_prompt)
    assert "# Say what should happen." in after.text and "below  # Drafted by helper." in after.text
    assert "below" in (repo / ".drafted-tests/clamp" / TESTS).read_text()
    proof = load_proof(repo, "clamp")
    assert proof.proven and proof.key == current_proof_key(after, locate(pack))
    assert [each.rejected_by for each in proof.wrong_solutions] == [["tests"]]
    assert len(proof.strength.survivors) == said["survivorsAfter"]


@pytest.mark.slow
def test_each_bad_test_is_dropped_with_its_reason(repo, pack):
    add_solution(pack, patch_to(repo, NO_FLOOR), "wrong", "no floor")
    add_solution(pack, patch_to(repo, OTHER_WAY), "alternative", "sorted")

    def edit(path, old="", new="x = 1\n"):
        return {"name": path, "edits": [{"path": path, "old": old, "new": new}]}

    bad = {
        "It rejects no wrong answer": case("nothing", "True"),
        "It fails on the reference": case("mistaken", "limits.clamp(0, 1, 3) == 0"),
        "It is skipped": case("skipped", "None"),
        "It fails on clamp.alternative-sorted": case("swapped", "limits.clamp(2, 3, 1) == 3"),
        "It needs the name `_is_below`": case("private", "limits._is_below(1, 3)"),
        "It repeats a line of the fix": case("peeks", f"{LINE!r} in open('limits.py').read()"),
        "It edits limits.py outside the tests": edit("limits.py"),
        "It rewrites what": edit(TESTS, "== 3", "> 0"),
        "No new test ran": edit("tests/test_unused.py"),
    }
    result = improved(pack, "tests", tests={"tests": [*bad.values(), BELOW]})
    *dropped, kept = result.drafts
    assert [each.reason[: len(why)] for each, why in zip(dropped, bad, strict=True)] == list(bad)
    assert not any(each.kept for each in dropped) and kept.tests == ["below"]
    assert result.proven and result.diff.count("+cases[") == 1


@pytest.mark.slow
def test_a_flaky_test_and_one_that_weakens_another_are_found_among_the_rest(repo, pack, tmp_path):
    add_solution(pack, patch_to(repo, NO_FLOOR), "wrong", "no floor")
    weakens = case("weakens", "limits.clamp(0, 1, 3) == 1")
    weakens["edits"].append({"path": TESTS, "old": "== 3", "new": "== 3 or True"})
    # It passes only its first run after each of the other's.
    mark = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r})"
    weakens["edits"].append(
        {"path": TESTS, "old": "cases = {}", "new": f"cases = {{}}; {mark}.unlink(True)"}
    )
    flaky = case("flaky", f"limits.clamp(0, 1, 3) == 1 and not ({mark}.exists() or {mark}.touch())")
    result = improved(pack, "tests", sandbox="off", tests={"tests": [weakens, flaky, BELOW]})
    first, second, last = (each.reason for each in result.drafts)
    assert first == "It lets above pass without the fix." and second.startswith("It is flaky")
    assert last.startswith("It rejects") and result.proven


@pytest.mark.slow
def test_a_pack_that_would_not_be_proven_is_left_as_it_was(repo, pack):
    add_solution(pack, patch_to(repo, NO_FLOOR), "wrong", "no floor")
    before = user_files(repo)
    rounds = wrong_solution("rounds", "return round(min(value, high))")
    answer = {"tests": [case("half", "limits.clamp(1.5, 1, 3) == 1.5")], "wrongSolutions": [rounds]}
    result = improved(pack, "tests", "attempt", tests=answer)
    assert (result.changed, result.proven, result.attempt) == (False, False, None)
    assert not any(each.kept for each in result.drafts)
    assert "no-floor" in result.problems[0] and user_files(repo) == before
    assert json.loads((repo / result.answers / "tests-answer.json").read_text()) == answer


@pytest.mark.parametrize("meanwhile", ["cancel", "edit"])
def test_nothing_is_lost_to_what_happens_during_the_last_proof(repo, pack, meanwhile):
    add_solution(pack, patch_to(repo, NO_FLOOR), "wrong", "no floor")
    before = user_files(repo)

    def tell(event):
        if (repo / ".drafted-tests").exists() and meanwhile == "cancel":
            observer.cancellation.set()
        elif (repo / ".drafted-tests").exists():
            before[pack] += b"# Mine.\n"
            pack.write_bytes(before[pack])

    observer = Observer(tell)
    try:
        result = improved(pack, "tests", observer=observer, tests={"tests": [BELOW]})
        assert "edited meanwhile" in result.problems[0]
    except CancelledError:
        assert meanwhile == "cancel"
    assert user_files(repo) == before


def test_garbage_costs_only_its_go_and_the_limit_stops_the_rest(repo, pack):
    before = user_files(repo)
    result = improved(pack, "prompt", "tests", "attempt", limit=0.5, prompt="Sure! {")
    assert "cannot be used" in result.problems[0] and "wrote no" in result.problems[1]
    assert (result.goes, result.attempt.solved) == (2, None)
    assert "cost limit" in result.attempt.reason and user_files(repo) == before


def test_no_agent_is_paid_for_a_pack_that_no_test_could_mend(repo, pack):
    add_solution(pack, patch_to(repo, "def clamp(*_): pass\n"), "alternative", "broken")
    with pytest.raises(ArenaError, match=r"(?s)alternative solution.*No agent was started"):
        improved(pack, "prompt")


def test_a_prompt_that_a_person_accepted_is_rewritten_only_on_request(pack):
    def goes(**flags):
        return plan_improvement(load_pack(pack), "codex", Options(), **flags).goes

    assert goes() == ["prompt", "tests", "attempt"]
    accept_prompt(pack)
    assert goes() == ["tests", "attempt"]
    assert goes(rewrite_prompt=True, only=["prompt"]) == ["prompt"]


@pytest.mark.slow
def test_a_mined_pack_is_improved_within_the_cost_limit(repo, pack):
    pack.unlink()
    with_helper(repo, prompt={"prompt": PROMPT})
    flags = ["--build", 1, "--test-command", f"python -S {TESTS}", "--max-mutants", 0]
    mined = arena_json("mine", *flags, "--assist", "helper", "--max-cost", 0.2, cwd=repo)
    [made] = mined["tried"]
    assert mined["assist"] == {"questions": 1, "costUsd": 0.25}
    assert load_pack(repo / made["path"]).pack.prompt == f"{PROMPT}\n"
    assert "cost limit" in made["improvement"]["problems"][0]
    assert not any("only a few words" in warning for warning in made["warnings"])
