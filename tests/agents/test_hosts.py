"""What each variant needs of a sealed network. No host here is ever contacted."""

import json
from dataclasses import replace

import pytest

from arena_ls.agents.clis import codex
from arena_ls.agents.protocol import Assignment
from tests.support.agents.stand_ins import NO_SOLUTIONS
from tests.support.repositories import write

pytestmark = pytest.mark.posix

KEY = "Key/0123456789"
CHATGPT = {".codex/auth.json": json.dumps({"tokens": {"refresh_token": KEY}})}
CLAUDE = {".claude/.credentials.json": json.dumps({"claudeAiOauth": {"accessToken": KEY}})}
SSO = "[profile work]\nregion = eu-west-1\nsso_session = a\n[sso-session a]\nsso_region = us-west-2"
WORK = 'model_provider = "w"\n[model_providers.w]\nbase_url = "https://me:pw@Work.invalid:8443/v1"'
QWEN_PLAN = {
    "security": {"auth": {"selectedType": "openai"}},
    "modelProviders": {"openai": [{"id": "q", "baseUrl": "https://coding.invalid/v1"}]},
}
CASES = [
    ("codex", "", CHATGPT, "auth.openai.com chatgpt.com"),
    ("codex", "CODEX_API_KEY=k", CHATGPT, "api.openai.com"),
    ("codex", "", {".codex/auth.json": json.dumps({"OPENAI_API_KEY": KEY})}, "api.openai.com"),
    ("codex", "", {**CHATGPT, ".codex/config.toml": WORK}, "work.invalid:8443"),
    ("codex", "", {".codex/config.toml": 'model_provider = "ollama"'}, "localhost:11434"),
    ("claude-code", "", CLAUDE, "api.anthropic.com claude.ai platform.claude.com"),
    ("claude-code", "ANTHROPIC_API_KEY=k", CLAUDE, "api.anthropic.com"),
    ("claude-code", "ANTHROPIC_AUTH_TOKEN=k ANTHROPIC_BASE_URL=http://[::1]", {}, "[::1]:80"),
    ("claude-code", "ANTHROPIC_API_KEY=k CLAUDE_CODE_USE_VERTEX=0", {}, "api.anthropic.com"),
    (
        "claude-code",
        "CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work",
        {".aws/config": SSO},
        "bedrock-runtime.eu-west-1.amazonaws.com bedrock.eu-west-1.amazonaws.com "
        "oidc.us-west-2.amazonaws.com portal.sso.us-west-2.amazonaws.com "
        "sts.eu-west-1.amazonaws.com",
    ),
    (
        "claude-code",
        "CLAUDE_CODE_USE_BEDROCK=1 CLAUDE_CODE_SKIP_BEDROCK_AUTH=1 "
        "ANTHROPIC_BEDROCK_BASE_URL=https://gateway.invalid/bedrock",
        {},
        "gateway.invalid",
    ),
    (
        "claude-code",
        "CLAUDE_CODE_USE_MANTLE=1 AWS_REGION=us-east-2 AWS_BEARER_TOKEN_BEDROCK=k",
        {},
        "bedrock-mantle.us-east-2.api.aws",
    ),
    (
        "claude-code",
        "CLAUDE_CODE_USE_ANTHROPIC_AWS=true AWS_REGION=us-west-2 ANTHROPIC_AWS_API_KEY=k",
        {},
        "aws-external-anthropic.us-west-2.api.aws",
    ),
    (
        "claude-code",
        "CLOUD_ML_REGION=global VERTEX_REGION_CLAUDE_5_OPUS=europe-west1",
        {".claude/settings.json": '\ufeff{"env": {"CLAUDE_CODE_USE_VERTEX": 1,},}\r\n'},
        "aiplatform.googleapis.com europe-west1-aiplatform.googleapis.com oauth2.googleapis.com",
    ),
    (
        "claude-code",
        "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=team",
        {},
        "login.microsoftonline.com team.services.ai.azure.com",
    ),
    ("gemini-cli", "GEMINI_API_KEY=k", {}, "generativelanguage.googleapis.com"),
    (
        "gemini-cli",
        "GEMINI_API_KEY=k",
        {".gemini/settings.json": '{"security": {"auth": {"selectedType": "oauth-personal"}}}'},
        "cloudcode-pa.googleapis.com oauth2.googleapis.com",
    ),
    (
        "gemini-cli",
        "GEMINI_API_KEY=k",
        {".gemini/.env": "GOOGLE_GENAI_USE_VERTEXAI=true\r\nGOOGLE_CLOUD_LOCATION='eu'\r\n"},
        "aiplatform.eu.rep.googleapis.com oauth2.googleapis.com",
    ),
    ("qwen-code", "OPENAI_API_KEY=k OPENAI_BASE_URL=https://q.invalid/v1", {}, "q.invalid"),
    ("qwen-code:q", "", {".qwen/settings.json": json.dumps(QWEN_PLAN)}, "coding.invalid"),
    ("copilot", "GH_TOKEN=k", {}, "*.githubcopilot.com api.github.com"),
    ("copilot", "COPILOT_PROVIDER_BASE_URL=http://localhost:11434/v1", {}, "localhost:11434"),
    ("opencode:anthropic/claude", "", {}, "api.anthropic.com"),
    ("opencode:openai/gpt", "OPENAI_BASE_URL=https://o.invalid", {}, "o.invalid"),
    (
        "opencode:openai/gpt",
        "",
        {".local/share/opencode/auth.json": '{"openai": {"type": "oauth"}}'},
        "auth.openai.com chatgpt.com",
    ),
    (
        "opencode:own/m",
        "URL=https://own.invalid",
        {".config/opencode/opencode.json": '{"provider": {"own": {"api": "{env:URL}/v1"}}}'},
        "own.invalid",
    ),
    ("kilo-cli:kilo/anthropic/claude", "", {}, "api.kilo.ai"),
    ("aider:sonnet", "", {}, "api.anthropic.com"),
    ("aider", "OPENAI_API_KEY=k DEEPSEEK_API_KEY=k", {}, "api.deepseek.com"),
    ("aider:ollama_chat/m", "OLLAMA_API_BASE=http://127.0.0.1:9", {}, "127.0.0.1:9"),
    ("aider:xai/m", "", {".aider.conf.yml": "weak-model: gpt-4o"}, "api.openai.com api.x.ai"),
]


def sealed(desk, name, more="", allowed=()):
    return desk.idle(name, more).preflight(desk.launcher, sealed=True, allowed_hosts=allowed)


@pytest.mark.parametrize(("name", "variables", "files", "hosts"), CASES)
def test_the_hosts_follow_the_login(desk, monkeypatch, name, variables, files, hosts):
    write(desk.home, files)
    for assignment in variables.split():
        monkeypatch.setenv(*assignment.split("="))
    record = sealed(desk, name)
    assert " ".join(host.removesuffix(":443") for host in record.lock.hosts) == hosts
    assert record.preflight.state == "unverified"
    assert record.lock.permissions.endswith("; no web tools")


def test_an_open_run_locks_no_hosts(desk):
    lock = desk.idle("codex").preflight(desk.launcher).lock
    assert (lock.hosts, "web tools" in lock.permissions) == ([], False)


def test_a_provider_profile_needs_its_own_host_alone(desk):
    write(desk.home, CHATGPT)
    provider = 'provider = "p"\n[providers.p]\nbase_url = "http://127.0.0.1:8099/v1"'
    assert sealed(desk, "codex", provider).lock.hosts == ["127.0.0.1:8099"]


def test_a_repository_can_send_claude_code_elsewhere(desk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    settings = '{"env": {"ANTHROPIC_BASE_URL": "https://team.invalid"}}'
    write(desk.workspace, {".claude/settings.json": settings})
    assert sealed(desk, "claude-code").lock.hosts == ["team.invalid:443"]


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("opencode:unheard-of/m", ""),
        ("aider", ""),
        ("claude-code", 'env = {CLAUDE_CODE_USE_FOUNDRY = "1"}'),
        ("claude-code", 'env = {ANTHROPIC_BASE_URL = "http://a b:c"}'),
    ],
)
def test_an_unknown_host_blocks_the_variant_until_one_is_allowed(desk, name, more):
    preflight = sealed(desk, name, more).preflight
    assert (preflight.state, "allowed hosts" in preflight.next_step) == ("blocked", True)
    assert sealed(desk, name, more, ["model.invalid"]).preflight.state == "unverified"


def test_only_the_user_allows_a_remote_mcp_server(desk):
    server = {"type": "http", "url": f"https://docs.team.invalid/mcp?key={KEY}"}
    write(desk.checkout, {"mcp.json": json.dumps({"mcpServers": {"docs": server}})})
    record = sealed(desk, "codex", 'mcp = "mcp.json"', ["other.invalid"])
    assert record.preflight.state == "blocked"
    assert "`docs` is on docs.team.invalid:443" in record.preflight.message
    assert "team.invalid" not in str(record.lock.hosts)
    allowed = sealed(desk, "codex", 'mcp = "mcp.json"', ["*.team.invalid"])
    assert allowed.preflight.state == "unverified"


@pytest.mark.parametrize("name", ["cursor", "augment", "codex"])
def test_a_cli_whose_web_tools_stay_on_is_refused(desk, monkeypatch, name):
    # An adapter from another package does not know of sealing either.
    monkeypatch.setattr(codex, "ADAPTER", replace(codex.ADAPTER, seals=False))
    preflight = sealed(desk, name, allowed=["model.invalid"]).preflight
    assert (preflight.state, "cannot be sealed" in preflight.message) == ("blocked", True)
    assignment = Assignment("Do it.", desk.launcher, 60_000, NO_SOLUTIONS, sealed=True)
    assert desk.idle(name).attempt(assignment).ending == "preflight"


@pytest.mark.parametrize(
    ("name", "allowed", "leak"),
    [
        ("copilot", [], "could reach api.github.com"),
        ("aider:openrouter/openai/gpt-5:online", [], "a model that searches the web"),
        ("command", ["model.invalid"], "we cannot switch off"),
        ("command", [], None),
        ("codex:gpt-5.5", [], None),
    ],
)
def test_a_way_round_the_seal_is_a_caveat(desk, name, allowed, leak):
    caveats = sealed(desk, name, allowed=allowed).caveats
    assert [(each.code, leak in each.message) for each in caveats] == [("leaky-seal", True)] * bool(
        leak
    )
    assert desk.idle(name).preflight(desk.launcher).caveats == []


@pytest.mark.parametrize("place", ["desk", "sandboxed"])
@pytest.mark.parametrize(
    ("setting", "is_sealed", "search"),
    [("cached", False, "live"), ("disabled", False, "disabled"), ("live", True, "disabled")],
)
def test_codex_searches_alike_in_and_out_of_our_sandbox(place, setting, is_sealed, search, request):
    desk = request.getfixturevalue(place)
    write(desk.home, {".codex/config.toml": f'web_search = "{setting}"'})
    agent = desk.stand_in("codex", "print(*sys.argv)")
    attempt = agent.attempt(Assignment("", desk.launcher, 60_000, NO_SOLUTIONS, sealed=is_sealed))
    assert f'-c web_search="{search}"' in attempt.stdout
