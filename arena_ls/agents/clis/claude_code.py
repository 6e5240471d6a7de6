"""Anthropic's Claude Code."""

from pathlib import PurePath

from arena_ls.agents.adapter import Adapter, Invocation, Setup, option
from arena_ls.agents.blocks import cause_in, read_blocks, read_result
from arena_ls.agents.clis import claude_login
from arena_ls.agents.clis.claude_login import ADDRESS
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.equipment.servers import write_config
from arena_ls.agents.failures import Failure, is_long_wait
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.tables import write_table
from arena_ls.agents.transcript import Json, Transcript, add_up, count_tokens
from arena_ls.results.usage import Tokens

_SHELLS, _WEB_TOOLS = "Bash,PowerShell", "WebFetch,WebSearch"
_SESSIONS = ".claude/projects/*/*.jsonl"
_CONNECTORS = "ENABLE_CLAUDEAI_MCP_SERVERS"

_ERRORS: dict[str, Failure] = {
    "authentication_failed": "login",
    "oauth_org_not_allowed": "login",
    "cloud_credential_error": "login",
    "verification_required": "login",
    "account_on_hold": "billing",
    "billing_error": "billing",
    "model_not_found": "unknown-model",
    "rate_limit": "rate-limit",
    "overloaded": "outage",
    "server_error": "outage",
}
_REQUEST_ERRORS = ("invalid_request", "max_output_tokens")
_OWN_ENDINGS = (
    *("prompt_too_long", "blocking_limit", "rapid_refill_breaker", "image_error"),
    "malformed_tool_use_exhausted",
)


def invoke(setup: Setup) -> Invocation:
    variant, route = setup.variant, setup.route
    # Any lesser mode refuses MCP tools and edits to files such as .npmrc, which other agents may
    # make. It does not let root skip permissions, and root is who runs in most containers.
    as_root = setup.as_root
    mode = "acceptEdits" if as_root else "bypassPermissions"
    allowed = _SHELLS if setup.sealed else f"{_SHELLS},{_WEB_TOOLS}"
    tools = ",".join([allowed, *(f"mcp__{name}" for name in setup.servers)])
    arguments = [
        *("-p", "--output-format", "stream-json", "--verbose"),
        *("--allowedTools", tools, "--permission-mode", mode),
        *option("--model", variant.model),
        *option("--effort", variant.reasoning),
        *option("--max-turns", variant.max_turns),
    ]
    if setup.servers:
        arguments += ["--mcp-config", write_config(setup.servers, setup.folder / "mcp.json")]
    env = {"DISABLE_AUTOUPDATER": "1"}
    # Anyone's settings would win over a variable, but not over these.
    pinned = claude_login.variants_routing(setup)
    if route:
        env |= {ADDRESS: route.base_url, "ANTHROPIC_API_KEY": route.key}
        pinned[ADDRESS] = route.base_url
    if route or setup.sealed:
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    if variant.isolated or setup.sealed:
        # A claude.ai login brings the account's connectors, such as one to GitHub.
        env[_CONNECTORS] = pinned[_CONNECTORS] = "false"
    if setup.sealed:
        arguments += ["--disallowedTools", _WEB_TOOLS]
    if pinned:
        write_table(settings := setup.folder / "settings.json", {"env": pinned})
        arguments += ["--settings", str(settings)]
    own = {**setup.variables, **setup.home.file_variables, **variant.env}.get(ADDRESS)
    return Invocation(arguments, f"{mode}, and {allowed}" if as_root else mode, env, base_url=own)


class ClaudeTranscript(Transcript):
    shows_first_answer = True
    _has_api_error = False
    """Whether the last message was the CLI's own report of a call that failed."""

    def read_record(self, record: Json) -> None:
        match record["type"].text, record["subtype"].text:
            case "system", "init":
                self.model = record["model"].text or None
                source = record["apiKeySource"].text
                self.key_source = source if source not in ("", "none") else None
            case "system", "api_retry":
                self._read_retry(record)
            # The CLI passes its own errors off as messages, from a model of this name.
            case "assistant", _ if record["message"]["model"].text == "<synthetic>":
                if record["error"] and not record["parent_tool_use_id"]:
                    self._read_api_error(record)
            case "assistant" | "user", _:
                read_blocks(self, record)
            case "result", _:
                self._read_result(record)

    def good_response(self) -> None:
        super().good_response()
        self._has_api_error = False

    def close(self, exit_code: int | None) -> None:
        """When it is stopped it prints no result, but notes its spending in the session's log."""
        if self.total or not (states := list(self.logged(_SESSIONS, "cost-state"))):
            return
        state = states[-1]
        self.billed(add_up([_model_tokens(each) for each in state["modelUsage"]]))
        self.usd = None if state["hasUnknownModelCost"] else state["totalCostUSD"].amount

    def _read_result(self, record: Json) -> None:
        # Each message repeats a count from the start of its stream, so only this total is right.
        by_model = list(record["modelUsage"])
        with_subagents = add_up([_model_tokens(each) for each in by_model])
        self.totalled(with_subagents if with_subagents.total else _tokens(record["usage"]))
        self.usd = record["total_cost_usd"].amount
        if any(each["costBasis"].text == "unknown" for each in by_model):
            # It prices a model that it does not know as if it were one of Anthropic's.
            self.usd = None
        self.denied = [_call(each) for each in record["permission_denials"]]
        # After a stalled answer, the result may call the run a success.
        if self._has_api_error and self.failure:
            return
        if record["is_error"] and record["terminal_reason"].text in _OWN_ENDINGS:
            self.gave_up(cause_in(record))
        elif not (self._has_api_error and record["terminal_reason"].text == "api_error"):
            read_result(self, record)

    def _read_retry(self, record: Json) -> None:
        status, kind = record["error_status"].count, record["error"].text
        cause = f"HTTP {status} ({kind})" if status else "no connection"
        wait = (record["retry_delay_ms"].amount or 0) / 1000
        if status == 429 and is_long_wait(wait):
            self.retrying(f"{cause}, with a wait of {wait / 60:.0f} minutes", status, "usage-limit")
        else:
            self.retrying(cause, status, _reported(kind, status))

    def _read_api_error(self, record: Json) -> None:
        message = " ".join(block["text"].text for block in record["message"]["content"])
        status, kind = record["api_error_status"].count, record["error"].text
        if status or kind in _REQUEST_ERRORS:
            # Some spending limits come as a bad request, so the words still count.
            self.failed(message, status or 400, _reported(kind, status))
        else:
            self.retrying(message, status, _reported(kind, status))
        self.finished, self._has_api_error = False, True


def _reported(kind: str, status: int | None) -> Failure | None:
    """It calls any 403 a failed login, and a later version may have kinds that we do not know."""
    return None if status == 403 else _ERRORS.get(kind)


def _call(denial: Json) -> str:
    file = PurePath(denial["tool_input"]["file_path"].text).name
    return f"{denial['tool_name'].text} {file}".strip()


def _model_tokens(usage: Json) -> Tokens:
    keys = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
    return count_tokens(*(usage[key].count for key in keys), prompt_includes_cache=False)


def _tokens(usage: Json) -> Tokens:
    keys = ("input", "output", "cache_read_input", "cache_creation_input")
    counts = (usage[f"{key}_tokens"].count for key in keys)
    return count_tokens(*counts, prompt_includes_cache=False)


ADAPTER = Adapter(
    programs=["claude"],
    install="Install it: npm install -g @anthropic-ai/claude-code",
    tested_version="2.1.358",
    cost=True,
    login=claude_login.LOGIN,
    layout=Layout(
        own=[".claude", ".cache/claude-cli-nodejs", ".local/state/claude"],
        logins=[claude_login.CREDENTIALS],
        settings=[
            SettingsFile(".claude/settings.json", login=claude_login.SETTINGS),
            SettingsFile(
                ".claude.json", login=["oauthAccount", "primaryApiKey"], steering=["mcpServers"]
            ),
        ],
        instructions=[
            f".claude/{name}"
            for name in ("*.md", "rules", "skills", "agents", "commands", "hooks", "output-styles")
        ],
        extensions=[".claude/plugins", ".claude/scripts"],
        moved_by={"CLAUDE_CONFIG_DIR": ".claude"},
        logins_moved_by=claude_login.STORAGE,
    ),
    instructions=[
        *("**/CLAUDE.md", "**/CLAUDE.local.md", "AGENTS.md", ".mcp.json", ".claude/rules"),
        *(".claude/skills", ".claude/agents", ".claude/commands", ".claude/settings.json"),
        ".claude/settings.local.json",
    ],
    reasoning_flag="--effort",
    placement=Placement(
        "CLAUDE.md",
        ["**/CLAUDE.md", "**/CLAUDE.local.md", "AGENTS.md", "**/AGENTS.md", ".claude/rules"],
        {"AGENTS.md": ["CLAUDE.md", ".claude/CLAUDE.md"]},
        imports=True,
        skills=".claude/skills",
        mcp=True,
    ),
    seals=True,
    invoke=invoke,
    transcript=ClaudeTranscript,
)
