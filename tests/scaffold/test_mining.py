import json
import socket

from arena_ls.scaffold.mining.candidates import candidates
from tests.support.repositories import arena, commit, git
from tests.support.scaffolding import NODE_TEST


def step(repo, value, expected, message):
    test = NODE_TEST + "import {n} from './n.mjs';\n"
    test += f"test('n', () => assert.equal(n, {expected}));\n"
    return commit(repo, {"n.mjs": f"export const n = {value};\n", "n.test.mjs": test}, message)


def test_fixes_rank_above_chores_and_other_commits_are_left_out(repo):
    step(repo, 1, 1, "Fix the beginning")
    fix = step(repo, 2, 2, "Fix the count")
    commit(repo, {"n.mjs": "export const n = 2; // Two.\n"}, "Fix without a test")
    git(repo, "switch", "-qc", "side")
    chore = step(repo, 3, 3, "Refactor the count")
    git(repo, "switch", "-q", "main")
    git(repo, "merge", "-q", "--no-ff", "--no-edit", "side")
    assert [each.commit for each in candidates(repo)] == [fix, chore]


def test_a_repository_without_commits_has_no_candidates(repo):
    git(repo, "init", "-q")
    assert candidates(repo) == []


def test_building_reports_each_pack_or_reason(repo):
    step(repo, 1, 1, "Begin")
    fix = step(repo, 2, 2, "Fix the count")
    idle = step(repo, "1 + 1", "1 + 1", "Refactor the count")
    result = arena("mine", "--build", "2", "--json", cwd=repo)
    tried = json.loads(result.stdout)["tried"]
    reasons = [(each["commit"], each["reason"]) for each in tried]
    assert reasons == [(fix, None), (idle, "nothing-fails-before")]
    assert [str(path) for path in (repo / "taskpacks").iterdir()] == [tried[0]["path"]]
    assert "[######------] 1/2 tried, 1 proven" in result.stderr
    assert result.returncode == 0


def test_a_setup_that_stalled_is_not_tried_for_the_next_commit(repo, monkeypatch):
    package = {"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}
    commit(repo, {"package.json": json.dumps(package)})
    step(repo, 1, 1, "Fix one")
    step(repo, 2, 2, "Fix two")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{silent.getsockname()[1]}")
        flags = ("--build", "2", "--setup-timeout", "1", "--sandbox", "off", "--json")
        first, second = json.loads(arena("mine", *flags, cwd=repo).stdout)["tried"]
    assert (first["reason"], second["reason"]) == ("setup-stalled", "setup-stalled")
    assert "within 1 ms" in first["message"]
    assert first["message"].endswith("--setup-timeout allows more.")
    assert f"not tried, since it stalled at {first['commit'][:7]}" in second["message"]
