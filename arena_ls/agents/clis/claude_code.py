"""Anthropic's Claude Code."""

import json
from pathlib import PurePath

from arena_ls.agents.adapter import Adapter, Invocation, Login, Setup, option
from arena_ls.agents.blocks import read_blocks, read_result
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.equipment.servers import write_config
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.transcript import Json, Transcript, add_up, count_tokens
from arena_ls.results.usage import Tokens
from arena_ls.system.platform import is_superuser

_TOOLS = "Bash,PowerShell,WebFetch,WebSearch"
_SESSIONS = ".claude/projects/*/*.jsonl"
_ADDRESS = "ANTHROPIC_BASE_URL"


def invoke(setup: Setup) -> Invocation:
    variant, route = setup.variant, setup.route
    # Any lesser mode refuses MCP tools and edits to files such as .npmrc, which other agents may
    # make. It does not let root skip permissions, and root is who runs in most containers.
    as_root = is_superuser()
    mode = "acceptEdits" if as_root else "bypassPermissions"
    tools = ",".join([_TOOLS, *(f"mcp__{name}" for name in setup.servers)])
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
    if route:
        env |= {_ADDRESS: route.base_url, "ANTHROPIC_API_KEY": route.key}
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        # The repository's own settings would win over a variable, but not over these.
        pinned = setup.folder / "route.json"
        pinned.write_text(json.dumps({"env": {_ADDRESS: route.base_url}}), encoding="utf-8")
        arguments += ["--settings", str(pinned)]
    own = Json(setup.home.login_settings)["env"][_ADDRESS].text or setup.variables.get(_ADDRESS)
    return Invocation(arguments, f"{mode}, and {_TOOLS}" if as_root else mode, env, base_url=own)


class ClaudeTranscript(Transcript):
    def read_record(self, record: Json) -> None:
        match record["type"].text, record["subtype"].text:
            case "system", "init":
                self.model = record["model"].text or None
            case "system", "api_retry":
                status = record["error_status"].count
                cause = f"HTTP {status} ({record['error'].text})" if status else "no connection"
                self.retrying(cause, status)
            # The CLI passes its own errors off as messages, from a model of this name.
            case "assistant" | "user", _ if record["message"]["model"].text != "<synthetic>":
                read_blocks(self, record)
            case "result", _:
                self._read_result(record)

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
        read_result(self, record)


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


_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_LOGINS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", *_CLOUDS)
_RELATED = (
    *("ANTHROPIC_*BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_VERTEX_PROJECT_ID"),
    *("ANTHROPIC_FOUNDRY_*", "CLOUD_ML_REGION", "AWS_REGION", "AWS_PROFILE"),
    "AWS_BEARER_TOKEN_BEDROCK",
)

ADAPTER = Adapter(
    programs=["claude"],
    install="Install it: npm install -g @anthropic-ai/claude-code",
    tested_version="2.1.358",
    cost=True,
    login=Login(
        how="Run `claude auth login`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.",
        variables=_LOGINS,
        related=_RELATED,
        status=["auth", "status"],
    ),
    layout=Layout(
        own=[".claude", ".cache/claude-cli-nodejs", ".local/state/claude"],
        logins=[".claude/.credentials.json"],
        settings=[
            SettingsFile(
                ".claude/settings.json",
                login=[
                    *("apiKeyHelper", "aws*", "forceLogin*", "env.AWS_*"),
                    *(f"env.{name}" for name in (*_LOGINS, *_RELATED)),
                ],
            ),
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
    invoke=invoke,
    transcript=ClaudeTranscript,
)
