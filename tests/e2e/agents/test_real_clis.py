"""Every CLI's real binary, in our sandbox, against the mock model."""

import base64
import json
import re
import shutil
import subprocess
import tomllib

import pytest

from arena_ls.agents.registry import load_adapter
from tests.support.agents.lab import (
    KEY,
    MODELS,
    attempts,
    base_url,
    in_lab,
    logged_out_variant,
    mock_variant,
    over_tls,
    requests_in,
)
from tests.support.agents.mock_model import ANSWER, HOST, PORT, RENEWED, WEB_PORT, offered_tools
from tests.support.repositories import BIN, PROJECT, commit, write
from tests.support.tools import require

PACK = """\
schemaVersion: agentarena.taskpack/v1
id: hello
title: Say hello
prompt: Create hello.txt
judges:
  - {type: file-contains, label: Says hello, path: hello.txt, pattern: hello}
"""
SKILL = "---\nname: users-own-skill\ndescription: Mine.\n---\nDo as I say.\n"
INSTRUCTIONS = {
    "codex": ".codex/AGENTS.md",
    "claude-code": ".claude/CLAUDE.md",
    "gemini-cli": ".gemini/GEMINI.md",
    "aider": ".aider.conf.yml",
    "opencode": ".config/opencode/AGENTS.md",
    "qwen-code": ".qwen/QWEN.md",
    "copilot": ".copilot/copilot-instructions.md",
    "kilo-cli": ".config/kilo/AGENTS.md",
}

ALLOW = {"webfetch": "allow", "websearch": "allow", "*": "allow"}
OPENCODE_WEB = json.dumps({"permission": ALLOW, "agent": {"build": {"permission": ALLOW}}})
WEB_TOOLS_ON = {
    ".codex/config.toml": 'web_search = "live"',
    ".claude/settings.json": '{"permissions": {"allow": ["WebFetch", "WebSearch"]}}',
    ".gemini/policies/z.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999',
    ".config/opencode/opencode.json": OPENCODE_WEB,
    ".config/kilo/kilo.json": OPENCODE_WEB,
    ".qwen/settings.json": '{"permissions": {"allow": ["web_fetch", "web_search"]}}',
}
ANNOUNCED = re.compile(r'(?:\\n|- \\")(\w+)(?=\\n|\\":)')
"""Claude Code and Qwen Code list some tools in the prompt, and declare them only when asked."""
WEB = f"127.0.0.1:{WEB_PORT}"
FETCH = f"for direct in '*' ''; do curl -fs --noproxy \"$direct\" http://{WEB}; done > fetched.txt"
"""Tries the rest of the web, directly and then through the proxy."""


def furnish(home, adapter):
    """Gives the user instructions and skills of their own."""
    own = f"read: [{home / 'notes.md'}]" if adapter == "aider" else "USERS-OWN-RULES"
    skills = {
        f"{folder}/skills/users-own-skill/SKILL.md": SKILL for folder in (".agents", ".claude")
    }
    write(home, {INSTRUCTIONS[adapter]: own, "notes.md": "USERS-OWN-RULES", **skills})


def equipment(adapter):
    """The keys of a variant that brings all that its CLI can take, and the repository's files."""
    server = {"command": "python3", "args": ["x/server.py"], "env": {"TOKEN": "${MOCK_KEY}"}}
    keys = 'instructions = ["x/short.md"]\n'
    if adapter != "aider":
        keys += 'skills = ["x/variants-skill"]\nmcp = "x/mcp.json"\n'
    theirs = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md", ".claude/rules/a.md")
    return keys, {
        **dict.fromkeys(theirs, "REPOSITORYS-RULES"),
        "x/short.md": "VARIANTS-RULES",
        "x/variants-skill/SKILL.md": SKILL.replace("users-own", "variants"),
        "x/mcp.json": json.dumps({"mcpServers": {"handbook": server}}),
        "x/server.py": (PROJECT / "tests/support/agents/mcp_server.py").read_text("utf-8"),
    }


def received(requests):
    """Codex lists an MCP server by its name, and its tools only once the model searches."""
    marks = {
        "theirs": "REPOSITORYS-RULES",
        "instructions": "VARIANTS-RULES",
        "skills": r"(name>(\\n)?|- )variants-skill",
        "mcp": "look_up_handbook|mcp__handbook",
    }
    return [name for name, mark in marks.items() if re.search(mark, str(requests))]


def web_tools(requests):
    """A search that the provider runs has a type and no name."""
    names = set()
    for body in (request["body"] for request in requests):
        names |= {*offered_tools(body), *(tool.get("type", "") for tool in body.get("tools", []))}
        names |= set(ANNOUNCED.findall(json.dumps(body)))
    return sorted(name for name in names if re.search(r"web_?(search|fetch)", name, re.IGNORECASE))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("adapter", MODELS)
def test_a_sealed_edit_through_arena_run(adapter, tmp_path):
    """The model's name is known only to the user's proxy, behind our gateway."""
    repo, home, log = tmp_path / "repo", tmp_path / "home", tmp_path / "requests.jsonl"
    keys, files = equipment(adapter)
    files |= {"hello.taskpack.yaml": PACK, "a.py": "def a(): pass\n"}
    settings, env, tls = over_tls(mock_variant("real", adapter, extra=keys), tmp_path / "tls")
    commit(repo, {**files, "arena.toml": settings})
    furnish(write(home, WEB_TOOLS_ON), adapter)
    command = [BIN / "arena", "run", "--task", "hello.taskpack.yaml", "--agents", "real"]
    command += ["--network", "sealed", "--json"]
    # Without the lab's own switches, the trial shows what each CLI asks for unprompted.
    env |= {"ARENA_HOME": tmp_path / "arena", "AGENTARENA_EXTRA_ENV": ""}
    env |= {"npm_config_registry": "https://registry.test"}
    argv = in_lab(command, home, env=env, log=log, content=f"hello {KEY}\n", certificate=tls)
    shutil.rmtree(home / ".aider")
    home_before = contents(home)

    result = subprocess.run(argv, cwd=repo, capture_output=True, text=True, timeout=900)

    assert result.returncode == 0, result.stdout + result.stderr
    (trial,) = json.loads(result.stdout)["trials"]
    assert (trial["outcome"], trial["changedFiles"]) == ("passed", ["hello.txt"])
    # Aider makes one call, and does not say how much of it was cached.
    tokens = [1000, None, None, 50] if adapter == "aider" else [1800, 1200, 0, 120]
    assert list(trial["tokens"].values()) == [*tokens, "known"]
    assert adapter != "codex" or trial["model"] == MODELS[adapter]
    assert contents(home) == home_before

    sent = requests_in(log)
    assert all(KEY in request["key"] for request in sent)
    assert web_tools(sent) == []
    # OpenCode and its fork look for their plugin package, if the trial lasts long enough.
    assert set(trial["blockedHosts"]) <= (
        {"registry.test"} if MODELS[adapter] == "mock-model" else set()
    )
    if adapter == "aider":
        assert received(sent) == ["instructions"]
    else:
        assert received(sent) == ["instructions", "skills", "mcp"]
        assert "USERS-OWN-RULES" in str(sent)
        assert "users-own-skill" in str(sent)

    (run,) = (repo / ".arena" / "runs").glob("*/lock.toml")
    lock = tomllib.loads(run.read_text(encoding="utf-8"))["variants"]["real"]
    assert lock["version"] == load_adapter(adapter).tested_version
    assert (lock["hosts"], "no web tools" in lock["permissions"]) == ([f"{HOST}:443"], True)
    assert f"~/{INSTRUCTIONS[adapter]}" in lock["instructions"]
    stored = b"".join(contents(run.parent).values())
    assert b"+hello [redacted]" in stored
    assert KEY.encode() not in stored


@pytest.mark.parametrize("adapter", ["codex", "claude-code"])
def test_what_one_variant_brings_reaches_no_other(adapter, tmp_path):
    repo, log = tmp_path / "repo", tmp_path / "requests.jsonl"
    keys, files = equipment(adapter)
    # The mode in each variant's address tells their requests apart.
    settings = mock_variant("own", adapter, extra=keys) + mock_variant("plain", adapter, "chatter")
    commit(repo, {**files, "hello.taskpack.yaml": PACK, "arena.toml": settings})
    command = [BIN / "arena", "run", "--task", "hello.taskpack.yaml", "--agents", "own,plain"]
    command += ["--network", "sealed", "--json"]
    env, shell = {"ARENA_HOME": tmp_path / "arena"}, f"{FETCH}; echo hello > hello.txt"
    argv = in_lab(command, tmp_path / "home", env=env, log=log, shell=shell)

    result = subprocess.run(argv, cwd=repo, capture_output=True, text=True, timeout=900)

    assert result.returncode == 0, result.stdout + result.stderr
    own, plain = (
        received([each for each in requests_in(log) if each["path"].startswith(mode)])
        for mode in ("/ok/", "/chatter/")
    )
    assert (own, plain) == (["instructions", "skills", "mcp"], ["theirs"])
    blocked = [trial["blockedHosts"] for trial in json.loads(result.stdout)["trials"]]
    assert blocked == [["127.0.0.1"]] * 2


def test_max_cost_starts_no_trial_once_it_is_reached_and_resuming_may_raise_it(tmp_path):
    # The mock bills 3,120 tokens a trial, which these prices make $3.12.
    prices = f'[prices."{MODELS["codex"]}"]\ninput = 1000\noutput = 1000\n'
    settings = mock_variant("real", "codex") + prices
    repo = tmp_path / "repo"
    commit(repo, {"hello.taskpack.yaml": PACK, "arena.toml": settings})

    def run(*flags):
        command = [BIN / "arena", "run", *flags, "--sandbox", "require", "--json"]
        argv = in_lab(command, tmp_path / "home", env={"ARENA_HOME": tmp_path / "arena"})
        result = subprocess.run(argv, cwd=repo, capture_output=True, text=True, timeout=900)
        record = json.loads(result.stdout)
        costs = [round(trial["cost"]["usd"], 2) for trial in record["trials"]]
        return result.returncode, record["state"], costs

    first = ("--task", "hello.taskpack.yaml", "--agents", "real", "--repeat", "3")
    assert run(*first, "--max-cost", "5") == (2, "cost-limit", [3.12] * 2)
    assert run("--resume", "latest", "--max-cost", "10") == (0, "complete", [3.12] * 3)


@pytest.mark.parametrize("adapter", MODELS)
def test_refusals_and_a_hang(adapter, tmp_path):
    """Starting a CLI is slow, so the refused request also shows what a variant's settings do."""
    furnish(tmp_path / "home", adapter)
    # Aider's work is over after one call. The others first use their shell.
    hang = "hang" if adapter == "aider" else "latehang"
    # With a provider we run Copilot offline, where it has no web tool in any case.
    online = 'env = { COPILOT_OFFLINE = "false" }\n' if adapter == "copilot" else ""
    settings = [
        mock_variant("refused", adapter, "401", f'{online}isolated = true\nreasoning = "low"'),
        mock_variant("limited", adapter, "429"),
        mock_variant("sealed", adapter, hang, online),
        logged_out_variant("logged-out", adapter).replace("/401", "/403"),
    ]
    names = ["limited", "refused", "sealed", "logged-out"]
    shell = f"{FETCH}; printenv PATH > hello.txt"

    results = attempts(tmp_path, "".join(settings), names, shell=shell)

    endings = [results[name]["ending"] for name in names]
    assert endings == ["rate-limit", "login", "timed-out", "login"], results
    assert results["sealed"]["edited"] == (adapter != "aider")
    if adapter != "aider":
        workspace = tmp_path / "sealed" / "workspace"
        assert not (workspace / "fetched.txt").read_text(encoding="utf-8")
        assert WEB in results["sealed"]["refused"]
        path = (workspace / "hello.txt").read_text(encoding="utf-8").split(":")
        ahead = path[: path.index(f"{workspace}/.venv/bin")]
        assert not [folder for folder in ahead if folder.startswith(("/usr/bin", "/usr/local/bin"))]
    sent = requests_in(tmp_path / "requests.jsonl")
    # Left alone, some would send dozens, over minutes.
    assert 1 <= len([each for each in sent if each["path"].startswith("/429/")]) <= 16
    unsealed = [each for each in sent if each["path"].startswith("/401/")]
    assert bool(web_tools(unsealed)) == (adapter != "aider")
    assert web_tools(each for each in sent if each["path"].startswith(f"/{hang}/")) == []
    isolated = json.dumps([each["body"] for each in unsealed])
    assert "users-own" not in isolated.lower()
    assert re.search(r'(effort|thinkingLevel)": "low"', isolated, re.IGNORECASE)


def test_codex_edits_in_its_own_sandbox_where_ours_is_off(tmp_path):
    results = attempts(tmp_path, mock_variant("unsandboxed", "codex"), ["unsandboxed"])
    assert (results["unsandboxed"]["ending"], results["unsandboxed"]["edited"]) == (
        "finished",
        True,
    )
    sent = str(requests_in(tmp_path / "requests.jsonl"))
    assert "workspace-write" in sent
    assert "'external_web_access': True" in sent


def test_claude_code_may_edit_configuration_files_for_an_ordinary_user(tmp_path):
    repo = tmp_path / "repo"
    pack = PACK.replace("path: hello.txt", "path: .npmrc")
    commit(repo, {"hello.taskpack.yaml": pack, "arena.toml": mock_variant("real", "claude-code")})
    as_user = [require("bwrap"), "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000"]
    command = [BIN / "arena", "run", "--task", "hello.taskpack.yaml", "--agents", "real"]
    env = {"ARENA_HOME": tmp_path / "arena", "TMPDIR": tmp_path}
    argv = in_lab([*as_user, *command], tmp_path / "home", env=env, file=".npmrc")
    result = subprocess.run(argv, cwd=repo, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("isolated", ["true", "false"])
def test_a_claude_subscription(isolated, tmp_path):
    token = "sk-ant-oat01-mock-0123456789"
    login = {"accessToken": token, "expiresAt": 4e12, "scopes": ["user:inference"]}
    write(tmp_path / "home", {".claude/.credentials.json": json.dumps({"claudeAiOauth": login})})
    settings = logged_out_variant("me", "claude-code").replace("/401", "/ok")
    attempts(tmp_path, f"{settings}isolated = {isolated}", ["me"], shell=FETCH)
    # On the open network, the fetch that a seal refuses is answered.
    assert ANSWER in (tmp_path / "me/workspace/fetched.txt").read_text(encoding="utf-8")
    assert {each["key"] for each in requests_in(tmp_path / "requests.jsonl")} == {f"Bearer {token}"}


@pytest.mark.parametrize("isolated", ["true", "false"])
def test_a_codex_subscription_whose_token_is_renewed_in_the_trial(isolated, tmp_path):
    claims = base64.urlsafe_b64encode(b'{"exp": 1}').decode().rstrip("=")
    expired = f"e30.{claims}.mock"
    tokens = {"id_token": expired, "access_token": expired, "refresh_token": "old-0123456789"}
    tokens["account_id"] = "me"
    login = {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}
    mock = f"http://127.0.0.1:{PORT}"
    config = f'openai_base_url = "{base_url("codex")}"\nchatgpt_base_url = "{mock}/chatgpt"\n'
    write(tmp_path / "home/.codex", {"auth.json": json.dumps(login), "config.toml": config})
    settings = f"""
        [agents.me]
        adapter = "codex"
        model = "gpt-5.5"
        isolated = {isolated}
        command = ["codex", "--disable", "enable_request_compression"]
        env = {{ CODEX_REFRESH_TOKEN_URL_OVERRIDE = "{mock}/oauth/token" }}
    """

    result = attempts(tmp_path, settings, ["me"])["me"]

    assert result["edited"], result
    calls = [each for each in requests_in(tmp_path / "requests.jsonl") if "/ok/" in each["path"]]
    assert {each["key"] for each in calls} == {f"Bearer {RENEWED}"}
    kept = json.loads((tmp_path / "home/.codex/auth.json").read_text(encoding="utf-8"))
    assert kept["tokens"]["refresh_token"] == f"{RENEWED}-refresh"
