"""OpenAI's Codex CLI."""

import json
import re
from pathlib import Path

from arena_ls.agents.adapter import Adapter, Invocation, Login, Setup, option
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.failures import classify
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.tables import Table
from arena_ls.agents.transcript import Json, Transcript, add_up, count_tokens
from arena_ls.results.usage import Tokens
from arena_ls.settings.mcp import McpServer

_KEY = "ARENA_PROVIDER_KEY"
_SETTINGS = ".codex/config.toml"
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
    return Invocation([*arguments, "-"], f"{mode}, no approvals", env, base_url=base_url or None)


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
        related=["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"],
        status=["login", "status"],
    ),
    layout=Layout(
        own=[".codex", ".agents"],
        logins=[".codex/auth.json", ".codex/.env"],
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
    invoke=invoke,
    transcript=CodexTranscript,
)
