"""A trial uses the user's own model and account, and the preflight says who pays."""

import json

import pytest

from arena_ls.agents.clis import claude_login
from arena_ls.results.records.variants import lock_changes
from tests.support.repositories import write

pytestmark = pytest.mark.posix

KEY = "Key/0123456789"
ROUTING = """
    ANTHROPIC_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_SMALL_FAST_MODEL CLAUDE_CODE_USE_MANTLE
    CLAUDE_CODE_SKIP_VERTEX_AUTH CLAUDE_CODE_USE_ANTHROPIC_AWS ANTHROPIC_AWS_WORKSPACE_ID
    ANTHROPIC_AWS_API_KEY GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT
    VERTEX_REGION_CLAUDE_5_OPUS CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY
    CLAUDE_CODE_CLIENT_KEY_PASSPHRASE CLAUDE_CODE_SUBAGENT_MODEL
"""
LOOK = """
    def read(path): return Path(path).read_text() if Path(path).exists() else "{}"
    pinned = sys.argv[sys.argv.index("--settings") + 1] if "--settings" in sys.argv else "-"
    seen = {
        "env": dict(os.environ),
        "settings": json.loads(read(Path.home() / ".claude/settings.json")),
        "pinned": json.loads(read(pinned)).get("env", {}),
        "codex": read(Path.home() / ".codex/config.toml"),
        "login": read(Path(os.environ.get("CLAUDE_CONFIG_DIR", "-"), ".credentials.json")),
    }
    Path("seen.json").write_text(json.dumps(seen))
"""
PROVIDER = 'provider = "p"\n[providers.p]\nbase_url = "http://p.invalid"'
CHATGPT = {".codex/auth.json": json.dumps({"tokens": {"refresh_token": KEY}})}
SAVED = json.dumps({"claudeAiOauth": {"accessToken": KEY}})
CLAUDE = {".claude/.credentials.json": SAVED}
IN_KEYCHAIN = {".claude.json": '{"oauthAccount": {"emailAddress": "me@example.invalid"}}'}
GOOGLE = {".gemini/oauth_creds.json": json.dumps({"refresh_token": KEY})}
COPILOT = {".copilot/config.json": '{"lastLoggedInUser": {"host": "https://github.com"}}'}


def look(desk, adapter, more=""):
    desk.attempt(desk.stand_in(adapter, LOOK, more))
    return json.loads((desk.workspace / "seen.json").read_text())


def test_claude_code_gets_the_users_routing_unless_it_has_a_provider(desk, monkeypatch):
    routing = {name: f"value-{at}" for at, name in enumerate(ROUTING.split())}
    for name, value in routing.items():
        monkeypatch.setenv(name, value)
    login = {"env": routing, "gcpAuthRefresh": "gcloud auth login", "modelOverrides": {"a": "b"}}
    write(desk.home, {".claude/settings.json": json.dumps({**login, "outputStyle": "terse"})})

    seen = look(desk, "claude-code", "isolated = true")
    assert routing.items() <= seen["env"].items()
    assert seen["settings"] == login
    assert "value-" not in str(look(desk, "claude-code", PROVIDER))


def test_a_variants_own_model_outranks_the_users_settings(desk):
    write(desk.home, {".claude/settings.json": '{"env": {"ANTHROPIC_MODEL": "theirs"}}'})
    more = 'env = {ANTHROPIC_MODEL = "mine", OTHER = "x"}'
    assert look(desk, "claude-code", more)["pinned"] == {"ANTHROPIC_MODEL": "mine"}


@pytest.mark.parametrize(("more", "value"), [("isolated = true", "false"), ("", None)])
def test_an_isolated_variant_has_none_of_the_accounts_connectors(desk, more, value):
    assert look(desk, "claude-code", more)["env"].get("ENABLE_CLAUDEAI_MCP_SERVERS") == value


def test_a_proxy_in_the_settings_moves_to_where_a_gateway_can_stand_before_it(desk):
    settings = {"env": {"HTTPS_PROXY": "http://proxy.invalid", "OTHER": "x"}}
    write(desk.home, {".claude/settings.json": json.dumps(settings)})
    seen = look(desk, "claude-code")
    assert seen["env"]["HTTPS_PROXY"] == "http://proxy.invalid"
    assert seen["settings"] == {"env": {"OTHER": "x"}}


@pytest.mark.parametrize(
    ("adapter", "variable", "with_it", "without"),
    [
        ("claude-code", "AWS_SECRET_ACCESS_KEY", 'env = {CLAUDE_CODE_USE_BEDROCK = "1"}', ""),
        ("opencode", "AWS_SECRET_ACCESS_KEY", 'model = "amazon-bedrock/m"', 'model = "openai/m"'),
        ("kilo-cli", "ANTHROPIC_BASE_URL", 'model = "anthropic/m"', 'model = "openai/m"'),
        ("aider", "VERTEXAI_PROJECT", 'model = "vertex_ai/m"', 'model = "sonnet"'),
        ("qwen-code", "ANTHROPIC_API_KEY", 'env = {ANTHROPIC_MODEL = "m"}', ""),
    ],
)
def test_a_vendors_keys_go_only_to_a_variant_that_uses_it(
    desk, monkeypatch, adapter, variable, with_it, without
):
    monkeypatch.setenv(variable, KEY)
    assert look(desk, adapter, with_it)["env"][variable] == KEY
    assert variable not in look(desk, adapter, without)["env"]


@pytest.mark.parametrize(
    ("adapter", "variable"),
    [
        ("claude-code", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
        ("gemini-cli", "GEMINI_MODEL"),
        ("qwen-code", "QWEN_MODEL"),
        ("copilot", "COPILOT_MODEL"),
        ("aider", "AIDER_MODEL"),
    ],
)
def test_a_model_variable_is_passed_and_locked(desk, monkeypatch, adapter, variable):
    before = desk.idle(adapter).preflight(desk.launcher)
    monkeypatch.setenv(variable, "other-model")
    after = desk.idle(adapter).preflight(desk.launcher)
    assert after.lock.model_variables == {variable: "other-model"}
    assert "other-model" in next(lock_changes(before, after))
    assert look(desk, adapter)["env"][variable] == "other-model"


def test_the_files_of_a_login_are_shown_in_the_sandbox_and_redacted(sandboxed, monkeypatch):
    secrets = [f"Secret{at}/0123456789" for at in range(4)]
    files = {
        "GOOGLE_APPLICATION_CREDENTIALS": json.dumps({"refresh_token": secrets[0]}),
        "AWS_SHARED_CREDENTIALS_FILE": f"[default]\r\naws_secret_access_key = {secrets[1]}\r\n",
        "AWS_WEB_IDENTITY_TOKEN_FILE": f"{secrets[2]}\n",
    }
    key = f"-----BEGIN EC PRIVATE KEY-----\n{secrets[3]}\n-----END EC PRIVATE KEY-----\n"
    write(sandboxed.checkout, {**files, "key.pem": key, "answer.patch": "42"})
    monkeypatch.chdir(sandboxed.checkout)
    for name in files:
        monkeypatch.setenv(name, name)
    # A folder is never shown, since the answer may be in it.
    monkeypatch.setenv("CLAUDE_CODE_CLIENT_CERT", str(sandboxed.checkout))
    in_settings = {"env": {"CLAUDE_CODE_CLIENT_KEY": str(sandboxed.checkout / "key.pem")}}
    write(sandboxed.home, {".claude/settings.json": json.dumps(in_settings)})
    script = f"""
        for name in {list(files)}: print(Path(os.environ[name]).read_text())
        print(Path({str(sandboxed.checkout / "key.pem")!r}).read_text())
        print(Path({str(sandboxed.checkout / "answer.patch")!r}).exists())
    """
    printed = sandboxed.attempt(sandboxed.stand_in("claude-code", script)).stdout
    assert (printed.count("[redacted]"), printed.split()[-1]) == (4, "False")


@pytest.mark.parametrize(
    ("adapter", "files", "variable", "kind", "replaces"),
    [
        ("claude-code", CLAUDE, None, "subscription", False),
        ("claude-code", CLAUDE, "ANTHROPIC_API_KEY", "api-key", True),
        ("claude-code", IN_KEYCHAIN, "ANTHROPIC_AUTH_TOKEN", "api-key", True),
        ("claude-code", {}, "ANTHROPIC_API_KEY", "api-key", False),
        ("codex", CHATGPT, "OPENAI_API_KEY", "subscription", False),
        ("codex", CHATGPT, "CODEX_API_KEY", "api-key", True),
        ("gemini-cli", GOOGLE, "GEMINI_API_KEY", "api-key", True),
        ("qwen-code", {".qwen/oauth_creds.json": "{}"}, "OPENAI_API_KEY", "api-key", True),
        ("copilot", COPILOT, "GITHUB_TOKEN", "subscription", True),
        ("copilot", COPILOT, "COPILOT_GITHUB_TOKEN", "subscription", False),
    ],
)
def test_the_preflight_says_who_pays(desk, monkeypatch, adapter, files, variable, kind, replaces):
    write(desk.home, files)
    monkeypatch.setenv(variable or "UNRELATED", KEY)
    record = desk.idle(adapter).preflight(desk.launcher)
    billing, message = record.preflight.billing, record.preflight.message
    assert (billing.kind, bool(billing.instead_of)) == (kind, replaces)
    assert f"It will bill {billing.phrase}." in message
    assert [each.code for each in record.caveats] == ["login-replaced"] * replaces
    assert not replaces or record.preflight.next_step.endswith(f"remove {variable}.")
    assert KEY not in record.model_dump_json()


def test_a_probe_believes_claude_code_on_which_key_it_used(desk):
    write(desk.home, CLAUDE)
    script = """
        emit(type="system", subtype="init", apiKeySource="apiKeyHelper")
        emit(type="assistant", message={"content": [{"type": "text", "text": "OK"}]})
        emit(type="result", subtype="success")
    """
    record = desk.stand_in("claude-code", script).preflight(desk.launcher, probe_auth=True)
    assert record.preflight.state == "ready"
    said = "It will bill the API key from apiKeyHelper, and not your Claude subscription."
    assert record.preflight.message.startswith(said)


@pytest.mark.parametrize("store", ["keyring", "auto"])
def test_a_codex_login_in_the_keyring_blocks_the_variant_and_says_why(desk, store):
    write(desk.home, {".codex/config.toml": f'cli_auth_credentials_store = "{store}"'})
    agent = desk.stand_in("codex", "sys.exit('Not logged in')")
    preflight = agent.preflight(desk.launcher).preflight
    assert (preflight.state, "keyring" in preflight.message) == ("blocked", True)
    assert 'cli_auth_credentials_store = "file"' in preflight.next_step

    write(desk.home, CHATGPT)
    assert agent.preflight(desk.launcher).preflight.state == "unverified"
    assert look(desk, "codex")["codex"] == 'cli_auth_credentials_store = "file"\n'


def test_claude_code_finds_the_keychain_entry_of_a_folder_that_the_user_moved(desk, monkeypatch):
    moved = write(desk.folder / "work", IN_KEYCHAIN)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(moved))
    keychain = f"""
        folder = os.environ.get("CLAUDE_SECURESTORAGE_CONFIG_DIR", os.environ["CLAUDE_CONFIG_DIR"])
        sys.exit(folder != {str(moved)!r})
    """
    preflight = desk.stand_in("claude-code", keychain).preflight(desk.launcher).preflight
    assert (preflight.state, preflight.billing.kind) == ("unverified", "subscription")


def test_a_keychain_that_is_out_of_reach_blocks_the_variant_and_says_why(desk):
    write(desk.home, IN_KEYCHAIN)
    preflight = desk.stand_in("claude-code", "sys.exit(1)").preflight(desk.launcher).preflight
    assert (preflight.state, "Keychain" in preflight.message) == ("blocked", True)
    assert "claude setup-token" in preflight.next_step


def test_a_login_file_that_the_user_moved_on_its_own_is_copied(desk, monkeypatch):
    monkeypatch.setattr(claude_login, "MACOS", False)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(desk.folder / "work"))
    write(desk.folder / "shared", {".credentials.json": SAVED})
    monkeypatch.setenv(claude_login.STORAGE, str(desk.folder / "shared"))
    seen = look(desk, "claude-code")
    assert (seen["login"], claude_login.STORAGE in seen["env"]) == (SAVED, False)
