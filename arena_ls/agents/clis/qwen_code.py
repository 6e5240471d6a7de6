"""Qwen Code."""

from collections.abc import Mapping
from contextlib import suppress

from arena_ls.agents.adapter import Account, Adapter, Invocation, Login, Setup, option
from arena_ls.agents.blocks import read_blocks, read_result
from arena_ls.agents.clis.gemini_cli import server_tables
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.home import Layout, PrivateHome, SettingsFile
from arena_ls.agents.home.instructions import children
from arena_ls.agents.transcript import Json, Transcript, count_tokens, read_report
from arena_ls.results.records.variants import Billing
from arena_ls.results.usage import Tokens

_SETTINGS = ".qwen/settings.json"
_CALLS = "calls"
_OUT_OF_TURNS = 53
_QWEN_LOGIN = ".qwen/oauth_creds.json"
_ADDRESSES = {
    "openai": ("OPENAI_BASE_URL", "dashscope.aliyuncs.com"),
    "openai-responses": ("OPENAI_BASE_URL", "api.openai.com"),
    "anthropic": ("ANTHROPIC_BASE_URL", "api.anthropic.com"),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "generativelanguage.googleapis.com"),
}
"""For each of its protocols, the variable that names the address, and the default."""


def invoke(setup: Setup) -> Invocation:
    variant, route = setup.variant, setup.route
    env = {"QWEN_CODE_SUPPRESS_YOLO_WARNING": "1"}
    if route:
        env |= {"OPENAI_BASE_URL": route.base_url, "OPENAI_API_KEY": route.key}
    chosen = Json(setup.home.login_settings)["security"]["auth"]["selectedType"]
    by_key = route or (not chosen and setup.variables.get("OPENAI_API_KEY"))
    if variant.reasoning:
        setup.home.change_settings(_SETTINGS, {"model": {"reasoningEffort": variant.reasoning}})
    if setup.servers:
        setup.home.change_settings(_SETTINGS, {"mcpServers": server_tables(setup.servers)})
    if setup.sealed:
        setup.home.change_settings(_SETTINGS, {"privacy": {"usageStatisticsEnabled": False}})
    arguments = [
        *option("--exclude-tools", "web_fetch,web_search" if setup.sealed else None),
        *("-o", "stream-json", "--approval-mode", "yolo"),
        # It retries in silence for minutes, and only this log of its calls shows that.
        *("--openai-logging", "--openai-logging-dir", str(setup.folder / _CALLS)),
        *option("--auth-type", "openai" if by_key else None),
        *option("-m", variant.model),
        *option("--max-session-turns", variant.max_turns),
    ]
    return Invocation(arguments, "yolo", env, base_url=setup.variables.get("OPENAI_BASE_URL"))


def _needs(model: str, variables: Mapping[str, str], home: PrivateHome) -> list[str]:
    """Another vendor's key is a login only where its settings, or a model's variable, say so."""
    chosen = Json(home.login_settings)["security"]["auth"]["selectedType"].text.upper()
    vendors = [
        name
        for name in ("ANTHROPIC", "GEMINI")
        if (name == chosen if chosen else variables.get(f"{name}_MODEL"))
    ]
    return [f"{name}_{part}" for name in vendors for part in ("API_KEY", "BASE_URL")]


def _account(setup: Setup) -> Account:
    own, variables = Json(setup.home.login_settings), setup.environment
    auth = own["security"]["auth"]
    keyed = (name for name in _ADDRESSES if variables.get(_key_of(name)))
    method = auth["selectedType"].text or next(keyed, "")
    if method == "qwen-oauth":
        address = Json(setup.home.logins.get(_QWEN_LOGIN))["resource_url"].text
        hosts = [address or "dashscope.aliyuncs.com", "chat.qwen.ai"]
        return Account(hosts, Billing(kind="subscription", source="Qwen"))
    model = setup.variant.model or own["model"]["name"].text
    for entry in own["modelProviders"][method]:
        if entry["id"].text == model and (address := entry["baseUrl"].text):
            key = entry["envKey"].text
            return Account([address], Billing(kind="api-key", source=key) if key else None)
    variable, default = _ADDRESSES.get(method, ("", ""))
    address = variables.get(variable) or auth["baseUrl"].text or default
    billing = None
    if variables.get(key := _key_of(method)):
        is_stray = _QWEN_LOGIN in setup.home.logins and not auth["selectedType"]
        billing = Billing(
            kind="api-key", source=key, instead_of="your Qwen login" if is_stray else None
        )
    return Account([address] if address else [], billing)


def _key_of(method: str) -> str:
    return f"{method.partition('-')[0].upper()}_API_KEY"


class QwenTranscript(Transcript):
    shows_first_answer = True

    def read_record(self, record: Json) -> None:
        self.poll()
        message = record["message"]
        match record["type"].text:
            case "system" if record["subtype"].text == "init":
                self.model = record["model"].text or None
            case "assistant" if not _is_its_own_error(message):
                read_blocks(self, record)
                self.billed(_tokens(message["usage"]))
            case "user":
                read_blocks(self, record)
            case "result":
                self.totalled(_tokens(record["usage"]))
                read_result(self, record)

    def poll(self) -> None:
        for path in children(self.folder / _CALLS):
            if not (call := Json.parse(read_report(path))):
                continue
            if call["error"] and "abort" not in call["error"]["message"].text.lower():
                self.failed(call["error"]["message"].text)
            elif call["response"]:
                self.good_response()
            # Each holds the whole conversation so far.
            with suppress(OSError):
                path.unlink()

    def close(self, exit_code: int | None) -> None:
        self.poll()
        self.out_of_turns |= exit_code == _OUT_OF_TURNS
        if self.finished:
            self.good_response()


def _is_its_own_error(message: Json) -> bool:
    """The CLI passes its errors off as messages, which unlike a model's cost no tokens."""
    texts = [block["text"].text for block in message["content"]]
    return not _tokens(message["usage"]).total and any("[API Error" in text for text in texts)


def _tokens(usage: Json) -> Tokens:
    counts = (usage[f"{key}_tokens"].count for key in ("input", "output", "cache_read_input"))
    return count_tokens(*counts, prompt_includes_cache=True)


ADAPTER = Adapter(
    programs=["qwen"],
    install="Install it: npm install -g @qwen-code/qwen-code",
    tested_version="0.24.4",
    login=Login(
        how="Run `qwen` and use /auth, or set OPENAI_API_KEY and OPENAI_BASE_URL.",
        variables=["OPENAI_API_KEY", "DASHSCOPE_API_KEY", "BAILIAN_CODING_PLAN_API_KEY"],
        related=["OPENAI_BASE_URL", "QWEN_OAUTH", "QWEN_DEFAULT_AUTH_TYPE"],
        models=["OPENAI_MODEL", "QWEN_MODEL", "ANTHROPIC_MODEL", "GEMINI_MODEL"],
        needs=_needs,
        account=_account,
    ),
    layout=Layout(
        own=[".qwen", ".agents"],
        logins=[_QWEN_LOGIN, ".qwen/.env", ".env"],
        settings=[
            SettingsFile(
                _SETTINGS,
                login=[
                    "security.auth",
                    "modelProviders",
                    "env",
                    "codingPlan",
                    "model.name",
                    "privacy",
                ],
                bookkeeping=["ui", "ide", "$version"],
            )
        ],
        instructions=[
            ".qwen/*.md",
            ".qwen/skills",
            ".qwen/agents",
            ".qwen/commands",
            ".qwen/rules",
            ".agents/skills",
        ],
        extensions=[".qwen/extensions"],
        moved_by={"QWEN_HOME": ".qwen"},
    ),
    instructions=[
        "**/QWEN.md",
        "**/AGENTS.md",
        ".qwen/settings.json",
        ".qwen/skills",
        ".agents/skills",
    ],
    placement=Placement(
        "QWEN.md",
        ["**/QWEN.md", "**/AGENTS.md", ".qwen/QWEN.local.md", ".qwen/rules"],
        imports=True,
        skills=".agents/skills",
        mcp=True,
    ),
    seals=True,
    invoke=invoke,
    transcript=QwenTranscript,
)
