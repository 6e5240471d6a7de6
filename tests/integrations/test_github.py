import json
from importlib import metadata

import pytest
import yaml

from arena_ls.integrations.github.workflow import installed_source
from tests.support.repositories import arena, commit

DEMO = ["init-ci", "--task", "core:failing-test-fix", "--agents"]
SETTINGS = """
[providers.gateway]
base_url = "https://gateway.example/v1"
api_key_env = "GATEWAY_KEY"

[agents.routed]
adapter = "claude-code"
provider = "gateway"
model = "large"
pass_env = ["TEAM_ID"]
"""


def steps(root):
    document = yaml.safe_load((root / ".github/workflows/arena.yml").read_bytes())
    return {step.get("name"): step for step in document["jobs"]["compare"]["steps"]}


def test_the_agents_are_installed_and_given_their_secrets(tmp_path):
    commit(tmp_path, {"arena.toml": SETTINGS, "inner/file": ""})
    source = "git+https://git.example/team/arena-ls@v1"
    result = arena(*DEMO, "codex,routed", "--install", source, cwd=tmp_path / "inner")
    assert "Add the repository secret GATEWAY_KEY." in result.stdout
    written = steps(tmp_path)
    assert written["Install arena-ls"]["env"] == {"ARENA_LS_SOURCE": source}
    assert "@openai/codex@" in written["Install the agents"]["run"]
    assert written["Compare"]["env"] == {
        name: f"${{{{ secrets.{name} }}}}" for name in ("CODEX_API_KEY", "TEAM_ID", "GATEWAY_KEY")
    }


def test_an_edited_workflow_is_replaced_only_by_force(tmp_path):
    commit(tmp_path, {".github/workflows/arena.yml": "mine"})
    refused = arena(*DEMO, "noop", cwd=tmp_path)
    assert (refused.returncode, "--force" in refused.stderr) == (2, True)
    assert (tmp_path / ".github/workflows/arena.yml").read_text() == "mine"
    assert arena(*DEMO, "noop", "--force", cwd=tmp_path).returncode == 0
    assert "--agents noop" in steps(tmp_path)["Compare"]["run"]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["codx"], "Did you mean `codex`"),
        (["noop", "--install", "arena-ls==0.1"], "PyPI"),
        (["noop", "--install", "git+https://me:word@git.example/a"], "holds a login"),
        (["noop", "--config", "../arena.toml"], "outside the repository"),
    ],
)
def test_a_workflow_that_could_not_work_is_not_written(tmp_path, arguments, hint):
    (tmp_path / "arena.toml").touch()
    (tmp_path / "repo").mkdir()
    result = arena(*DEMO, *arguments, cwd=tmp_path / "repo")
    assert (result.returncode, hint in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "repo/.github").exists()


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://git.example/a/b", "git+https://git.example/a/b@3f2a9c1"),
        ("https://word@git.example/a/b", None),
        ("ssh://git@git.example/a/b", None),
        ("file:///home/someone/b", None),
    ],
)
def test_the_default_source_is_a_git_address_that_needs_no_login(
    tmp_path, monkeypatch, url, source
):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "3f2a9c1"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    assert installed_source() == source


def test_the_workflow_can_seal_the_network(tmp_path):
    commit(tmp_path, {"file": ""})
    arena(*DEMO, "noop", "--network", "sealed", "--allow-host", "*.Corp.test", cwd=tmp_path)
    compare = steps(tmp_path)["Compare"]
    assert "--network sealed" in compare["run"]
    assert '--allow-host="$ARENA_CI_VALUE_1"' in compare["run"]
    assert compare["env"]["ARENA_CI_VALUE_1"] == "*.corp.test"


def test_the_workflow_can_gate_on_a_decision(tmp_path):
    commit(tmp_path, {"file": ""})
    question = ("--until-decided", "--baseline", "noop", "--margin", "0.1")
    arena(*DEMO, "noop,reference", *question, cwd=tmp_path)
    command = steps(tmp_path)["Compare"]["run"]
    for option in ("--until-decided", "--baseline noop", "--margin 0.1"):
        assert option in command
