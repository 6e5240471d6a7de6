"""OpenAI's Codex CLI."""

import json
import re
from pathlib import Path

from arena_ls.agents.adapter import Account, Adapter, Invocation, Keyring, Login, Setup, option
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.failures import classify
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.tables import Table
from arena_ls.agents.transcript import Json, Transcript, add_up, count_tokens
from arena_ls.results.records.variants import Billing
from arena_ls.results.usage import Tokens
from arena_ls.settings.mcp import McpServer

_KEY = "ARENA_PROVIDER_KEY"
_SETTINGS = ".codex/config.toml"
_AUTH, _STORE = ".codex/auth.json", "cli_auth_credentials_store"
_SEALED = {
    "web_search": "disabled",
    # Connectors, such as the one to GitHub, are served by the model's own host.
    "features": {"apps": False, "remote_plugin": False},
    "analytics": {"enabled": False},
}
_LOCAL_PROVIDERS = {"ollama": "http://localhost:11434", "lmstudio": "http://localhost:1234"}
_IN_KEYRING = Keyring(
    "It keeps its login in the system's keyring, under a name that no trial's private home has.",
    f'Set `{_STORE} = "file"` in ~/.codex/config.toml and run `codex login` again. '
    "Or set CODEX_API_KEY.",
)
_SESSIONS = ".codex/sessions/*/*/*/*.jsonl"
_CACHES = (
    *(".cache", "Library/Caches", ".npm", ".local/share/pnpm/store", "Library/pnpm/store"),
    *("go/pkg", ".cargo/registry", ".cargo/git", ".m2/repository"),
)
_REFUSED = ("login", "forbidden", "billing", "usage-limit")
_NOT_ARGUMENTS = ("id", "type", "status", "aggregated_output", "exit_code", "result", "error")


def invoke(setup: Setup) -> Invocation:
    variant, route = setup.variant, setup.route
    settings = {"approval_policy": "never", "model_reasoning_effort": variant.reasoning}
    # It skips its helper programs if its home is inside the temporary folder. The short name
    # leaves room for a socket's path.
    (temp := setup.folder.with_name("t")).mkdir(exist_ok=True)
    env = {"CODEX_HOME": str(setup.home.path / ".codex"), "TMPDIR": str(temp)}
    if route:
        provider = {"name": "arena", "base_url": route.base_url, "env_key": _KEY}
        settings |= {f"model_providers.arena.{key}": value for key, value in provider.items()}
        settings["model_provider"] = "arena"
        env[_KEY] = route.key
    if setup.servers:
        servers = {name: _server(server) for name, server in setup.servers.items()}
        setup.home.change_settings(_SETTINGS, {"mcp_servers": servers})
    if setup.sealed:
        setup.home.change_settings(_SETTINGS, _SEALED)
        if not setup.home.settings(_SETTINGS).get("plugins"):
            # It asks GitHub for a list of them, and that refusal would look like the agent's doing.
            setup.home.change_settings(_SETTINGS, {"features": {"plugins": False}})
    # Its cached search turns live with full access, so only these two mean the same in any mode.
    searches = setup.home.settings(_SETTINGS).get("web_search") != "disabled"
    settings["web_search"] = "live" if searches else "disabled"
    if _uses_keyring(setup):
        # A renewed token would go to an entry that nobody reads, and the user be logged out.
        setup.home.change_settings(_SETTINGS, {_STORE: "file"})
    # Where its own sandbox cannot start, Codex changes nothing and still exits 0.
    confined = not setup.sandboxed and setup.succeeds(["sandbox", "--", "git", "--version"])
    mode = "workspace-write" if confined else "danger-full-access"
    arguments = [
        *("exec", "--json", "--skip-git-repo-check", "-s", mode),
        *option("-m", variant.model),
        *(_room_for_tools(setup.home.path) if confined else []),
    ]
    for key, value in settings.items():
        arguments += ["-c", f"{key}={json.dumps(value, ensure_ascii=False)}"] if value else []
    own = Json(setup.home.login_settings)
    address = own["model_providers"][own["model_provider"].text]["base_url"]
    base_url = (address or own["openai_base_url"]).text
    permissions = f"{mode}, no approvals{', live web search' if confined and searches else ''}"
    return Invocation([*arguments, "-"], permissions, env, base_url=base_url or None)


def _account(setup: Setup) -> Account:
    own, saved = Json(setup.home.login_settings), Json(setup.home.logins.get(_AUTH))
    variables = {**setup.variables, **setup.home.file_variables}
    name = own["model_provider"].text or "openai"
    provider = own["model_providers"][name]
    address = (own["openai_base_url"] if name == "openai" else provider["base_url"]).text
    if name != "openai" and not provider["requires_openai_auth"]:
        address, key = address or _LOCAL_PROVIDERS.get(name, ""), provider["env_key"].text
        billing = Billing(kind="api-key", source=key) if key else None
        return Account([address] if address else [], billing)
    subscribed = saved["tokens"] and saved["auth_mode"].text != "apikey"
    if variables.get("CODEX_API_KEY"):
        replaced = "your ChatGPT subscription" if subscribed else None
        billing = Billing(kind="api-key", source="CODEX_API_KEY", instead_of=replaced)
        return Account([address or "api.openai.com"], billing)
    has_token = variables.get("CODEX_ACCESS_TOKEN")
    if saved["OPENAI_API_KEY"] and not (subscribed or has_token):
        return Account([address or "api.openai.com"], Billing(kind="api-key", source=f"~/{_AUTH}"))
    renewal = variables.get("CODEX_REFRESH_TOKEN_URL_OVERRIDE") or "auth.openai.com"
    hosts = [address or "chatgpt.com", own["chatgpt_base_url"].text or "chatgpt.com", renewal]
    source = "CODEX_ACCESS_TOKEN" if has_token else "ChatGPT"
    billing = Billing(kind="subscription", source=source) if subscribed or has_token else None
    return Account(hosts, billing, _IN_KEYRING if _uses_keyring(setup) else None)


def _uses_keyring(setup: Setup) -> bool:
    return setup.home.login_settings.get(_STORE) in ("keyring", "auto")


def _server(server: McpServer) -> Table:
    table = {"url": server.url, "http_headers": server.headers} if server.url else server.table()
    # Otherwise it goes on without a server that fails, and refuses calls that it would ask about.
    return {**table, "required": True, "default_tools_approval_mode": "approve"}


def _room_for_tools(home: Path) -> list[str]:
    """Other agents can run `uv`, `go` and `npm`, which need the network and their caches."""
    caches = [(home / name).resolve() for name in _CACHES if (home / name).is_dir()]
    writable = [part for cache in caches for part in ("--add-dir", str(cache))]
    return ["-c", "sandbox_workspace_write.network_access=true", *writable]


class CodexTranscript(Transcript):
    shows_first_answer = True

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._begun: set[str] = set()

    def read_record(self, record: Json) -> None:
        match record["type"].text:
            case "item.started" | "item.completed" as kind:
                self._read_item(record["item"], completed=kind == "item.completed")
            case "turn.completed":
                self.good_response()
                self.finished = True
                self.totalled(_tokens(record["usage"]))
            case "turn.failed":
                self.failed(record["error"]["message"].text)
            case "error":
                self._read_error(record["message"].text)

    def close(self, exit_code: int | None) -> None:
        """The stream names no model, and counts neither sub-agents nor a turn cut short."""
        calls = {}
        for record in self.logged(_SESSIONS, "turn_context", "token_usage_record"):
            facts = record["payload"]
            self.model = self.model or facts["model"].text or None
            if facts["usage"]:
                calls[facts["response_id"].text] = _tokens(facts["usage"])
        streamed = self.total.total if self.total else None
        if (add_up(list(calls.values())).total or 0) > (streamed or 0):
            self.total = None
            for tokens in calls.values():
                self.billed(tokens)

    def _read_error(self, message: str) -> None:
        # Where a proxy refuses WebSockets, Codex gives up on them by itself and uses HTTP.
        if re.search(r"wss?://|websocket", message, re.I) and classify(message) not in _REFUSED:
            return
        if message.startswith("Reconnecting"):
            self.retrying(message)
        elif classify(message):
            self.failed(message)

    def _read_item(self, item: Json, *, completed: bool) -> None:
        kind, call_id = item["type"].text, item["id"].text
        if kind in ("agent_message", "reasoning"):
            self.said(item["text"].text if completed else "", reasoning=kind == "reasoning")
        elif kind != "error":
            if call_id not in self._begun:
                self._begun.add(call_id)
                given = {key: each for key, each in item.table.items() if key not in _NOT_ARGUMENTS}
                self.called(kind, call_id, given)
            if completed:
                self.returned(call_id, (item["aggregated_output"] or item["status"]).text)


def _tokens(usage: Json) -> Tokens:
    keys = ("input", "output", "cached_input", "cache_write_input")
    return count_tokens(*(usage[f"{key}_tokens"].count for key in keys), prompt_includes_cache=True)


ADAPTER = Adapter(
    programs=["codex"],
    install="Install it: npm install -g @openai/codex",
    tested_version="0.177.3",
    login=Login(
        how="Run `codex login`, or set CODEX_API_KEY.",
        variables=["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"],
        # `codex exec` does not log in with OPENAI_API_KEY.
        related=[
            *("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
            *("CODEX_CA_CERTIFICATE", "CODEX_OSS_*"),
        ],
        status=["login", "status"],
        account=_account,
    ),
    layout=Layout(
        own=[".codex", ".agents"],
        logins=[_AUTH, ".codex/.env"],
        settings=[
            SettingsFile(
                _SETTINGS,
                login=["model_provider*", "*_base_url", "cli_auth_*", "forced_*"],
                bookkeeping=["projects", "notice", "tui"],
            )
        ],
        instructions=[
            *(".codex/*.md", ".codex/skills", ".codex/rules", ".codex/agents"),
            *(".codex/hooks*", ".codex/*.config.toml", ".agents/skills"),
        ],
        extensions=[".codex/plugins"],
        moved_by={"CODEX_HOME": ".codex"},
    ),
    instructions=["**/AGENTS.md", "**/AGENTS.override.md", ".codex/skills", ".agents/skills"],
    placement=Placement(
        "AGENTS.md",
        ["**/AGENTS.md", "**/AGENTS.override.md"],
        {"AGENTS.md": ["AGENTS.override.md"]},
        skills=".agents/skills",
        mcp=True,
    ),
    seals=True,
    invoke=invoke,
    transcript=CodexTranscript,
)
