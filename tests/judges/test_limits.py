"""The change policy and the token budget."""

import pytest

from arena_ls.judges.types.change_policy import judge_changes
from arena_ls.pack.model import CHANGE_POLICY_ID, ChangePolicy
from arena_ls.results.usage import Tokens


@pytest.mark.parametrize(
    ("policy", "changed", "found"),
    [
        ({"requireAgentChange": True}, ["src/a"], None),
        ({"requireAgentChange": True}, [], "only protected files"),
        ({"allowedPaths": ["src/**"]}, ["src/a"], None),
        ({"allowedPaths": ["src/**"]}, ["src/a", ".claude/b"], "but found .claude/b"),
        ({"forbiddenPaths": ["tests/**"]}, ["src/a"], "but found tests/t"),
        ({"maxChangedFiles": 1}, ["a"], None),
        ({"maxChangedFiles": 1}, ["a", "b"], "at most 1 changed file, but found 2"),
        ({"minChangedFiles": 2}, ["a"], "at least 2 changed files, but found 1"),
    ],
)
def test_only_forbidden_paths_sees_protected_edits(testbed, policy, changed, found):
    testbed.given(judged_files=changed, protected_edits=["tests/t"])
    result = judge_changes(ChangePolicy.model_validate(policy), testbed.exam)
    assert (result.id, result.type, result.critical) == (CHANGE_POLICY_ID, "change-policy", True)
    assert result.verdict == ("failed" if found else "passed")
    assert found is None or found in result.message


def test_evidence_is_bounded(testbed):
    testbed.given(judged_files=[f"file{number}" for number in range(500)])
    result = judge_changes(ChangePolicy(allowed_paths=["src/**"]), testbed.exam)
    assert [len(result.evidence), result.evidence[-1].message] == [21, "480 more are not shown."]


@pytest.mark.parametrize(
    ("quality", "own", "overriding", "verdict"),
    [
        ("known", 100, None, "passed"),
        ("known", 99, None, "failed"),
        ("known", 100, 99, "failed"),
        ("known", None, None, "skipped"),
        ("estimated", 100, None, "skipped"),
        ("unavailable", 100, None, "skipped"),
    ],
)
def test_a_token_budget(testbed, quality, own, overriding, verdict):
    tokens = Tokens(input=10, cache_read=60, output=30, quality=quality)
    testbed.given(tokens=tokens, token_budget=overriding)
    assert testbed.judge("token-efficiency", tokenBudget=own).verdict == verdict
