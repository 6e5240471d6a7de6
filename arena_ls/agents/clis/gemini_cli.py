"""Google's Gemini CLI."""

import re
from collections.abc import Mapping
from pathlib import Path

from arena_ls.agents.access import clouds
from arena_ls.agents.adapter import Account, Adapter, Invocation, Login, Setup, option
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.failures import Failure
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.tables import Table, write_table
from arena_ls.agents.transcript import Json, Transcript, count_tokens
from arena_ls.results.records.variants import Billing
from arena_ls.settings.mcp import McpServer

_SETTINGS = ".gemini/settings.json"
_ADDRESS = "GOOGLE_GEMINI_BASE_URL"
_GOOGLE_LOGIN = ".gemini/oauth_creds.json"
_BY_KEY, _BY_VERTEX, _BY_ACCOUNT = "gemini-api-key", "vertex-ai", "oauth-personal"
_WEB_TOOLS = ["google_web_search", "web_fetch"]
_RETRY = re.compile(r"Attempt \d+ failed")
_NO_LOGIN = 41
_STATUS_BY_EXIT = {status % 256: status for status in (401, 403, 429, 500, 502, 503, 504)}

_ERRORS: dict[str, Failure] = {
    "TerminalQuotaError": "usage-limit",
    "RetryableQuotaError": "rate-limit",
    "ModelNotFoundError": "unknown-model",
}


def invoke(setup: Setup) -> Invocation:
    variant, route = setup.variant, setup.route
    env = {_ADDRESS: route.base_url, "GEMINI_API_KEY": route.key} if route else {}
    settings: Table = {"general": {"enableAutoUpdate": False}}
    if route or (not _selected(setup) and _method(setup) == _BY_KEY):
        settings["security"] = {"auth": {"selectedType": _BY_KEY}}
    if setup.sealed:
        excluded = Json(setup.home.settings(_SETTINGS))["tools"]["exclude"]
        settings["tools"] = {"exclude": [*(each.text for each in excluded), *_WEB_TOOLS]}
        settings["privacy"] = {"usageStatisticsEnabled": False}
        # `tools.exclude` is deprecated, and a rule alone can be outranked by one of the user's.
        rule = {"toolName": _WEB_TOOLS, "decision": "deny", "priority": 999}
        write_table(setup.home.path / ".gemini/policies/arena-sealed.toml", {"rule": [rule]})
    if variant.max_turns:
        settings["model"] = {"maxSessionTurns": variant.max_turns}
    if effort := variant.reasoning:
        is_budget = effort.isdecimal()
        thinking = (
            {"thinkingBudget": int(effort)} if is_budget else {"thinkingLevel": effort.upper()}
        )
        override = {
            "match": {"model": variant.model} if variant.model else {"overrideScope": "core"},
            "modelConfig": {"generateContentConfig": {"thinkingConfig": thinking}},
        }
        settings["modelConfigs"] = {"customOverrides": [override]}
    if setup.servers:
        settings["mcpServers"] = server_tables(setup.servers)
    setup.home.change_settings(_SETTINGS, settings)
    arguments = ["-o", "stream-json", "--approval-mode", "yolo", "--skip-trust"]
    arguments += option("-m", variant.model)
    return Invocation(arguments, "yolo", env, base_url=setup.variables.get(_ADDRESS))


def _selected(setup: Setup) -> str:
    return Json(setup.home.login_settings)["security"]["auth"]["selectedType"].text


def _method(setup: Setup) -> str:
    variables = setup.environment
    switches = {"GOOGLE_GENAI_USE_GCA": _BY_ACCOUNT, "GOOGLE_GENAI_USE_VERTEXAI": _BY_VERTEX}
    switched = next((each for name, each in switches.items() if variables.get(name) == "true"), "")
    return _selected(setup) or switched or (_BY_KEY if variables.get("GEMINI_API_KEY") else "")


def _account(setup: Setup) -> Account:
    variables, method = setup.environment, _method(setup)
    if method == _BY_VERTEX:
        host = clouds.vertex_host(variables.get("GOOGLE_CLOUD_LOCATION"))
        hosts = [variables.get("GOOGLE_VERTEX_BASE_URL") or host, clouds.GOOGLE_LOGIN]
        source = "`security.auth`" if _selected(setup) else "GOOGLE_GENAI_USE_VERTEXAI"
        return Account(hosts, Billing(kind="cloud", source=source))
    logged_in = _GOOGLE_LOGIN in setup.home.logins
    if method in (_BY_KEY, "gateway", ""):
        replaced = "your Google login" if logged_in and not _selected(setup) else None
        billing = Billing(kind="api-key", source="GEMINI_API_KEY", instead_of=replaced)
        address = variables.get(_ADDRESS) or "generativelanguage.googleapis.com"
        return Account([address], billing if variables.get("GEMINI_API_KEY") else None)
    address = variables.get("CODE_ASSIST_ENDPOINT") or "cloudcode-pa.googleapis.com"
    billing = Billing(kind="subscription", source="Google")
    return Account([address, clouds.GOOGLE_LOGIN], billing if logged_in else None)


def server_tables(servers: Mapping[str, McpServer]) -> Table:
    """Here and in its forks, `url` means the older SSE transport."""
    return {
        name: {"httpUrl" if server.type == "http" else "url": server.url, "headers": server.headers}
        if server.url
        else server.table()
        for name, server in servers.items()
    }


class GeminiTranscript(Transcript):
    shows_first_answer = True

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._pieces: list[str] = []

    def read_record(self, record: Json) -> None:
        kind = record["type"].text
        if kind == "message" and record["role"].text == "assistant":
            self.good_response()
            self._pieces.append(record["content"].text)
            return
        self._end_message()
        if kind == "init" and record["model"].text != "auto":
            self.model = record["model"].text or None
        elif kind == "tool_use":
            self.called(
                record["tool_name"].text, record["tool_id"].text, record["parameters"].value
            )
        elif kind == "tool_result":
            output = record["output"] or record["error"]["message"] or record["status"]
            self.returned(record["tool_id"].text, output.text)
        elif kind == "result":
            self._read_result(record)

    def read_log(self, line: str) -> None:
        if _RETRY.match(line):
            self._end_message()
            self.retrying(line)

    def close(self, exit_code: int | None) -> None:
        self._end_message()
        # The stream's error has no status, but the exit status is that status modulo 256.
        if self.error and exit_code in _STATUS_BY_EXIT:
            self.failed(self.error, _STATUS_BY_EXIT[exit_code])
        elif self.error and exit_code == _NO_LOGIN:
            self.failed(self.error, 401)

    def _end_message(self) -> None:
        if self._pieces:
            self.said("".join(self._pieces))
            self._pieces = []

    def _read_result(self, record: Json) -> None:
        stats, error = record["stats"], record["error"]
        prompt, output = stats["input_tokens"].count, stats["output_tokens"].count
        if prompt is not None and output is not None:
            # Thinking shows only in the total.
            output = max(output, (stats["total_tokens"].count or 0) - prompt)
        cached = stats["cached"].count
        self.totalled(count_tokens(prompt, output, cached, prompt_includes_cache=True))
        if len(models := list(stats["models"].table)) == 1:
            self.model = models[0]
        if record["status"].text == "success":
            self.good_response()
            self.finished = True
        elif error["type"].text == "FatalTurnLimitedError":
            self.out_of_turns = True
        elif error["type"].text.startswith("FatalTool"):
            self.error = error["message"].text
        elif error["type"].text != "FatalCancellationError":
            self.failed(error["message"].text, reported=_ERRORS.get(error["type"].text))


ADAPTER = Adapter(
    programs=["gemini"],
    install="Install it: npm install -g @google/gemini-cli",
    tested_version="0.72.0",
    login=Login(
        how="Set GEMINI_API_KEY. With a Code Assist licence, you can run `gemini` and log in "
        "instead. Personal Google accounts are reported to be refused.",
        variables=["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"],
        related=[
            *("GOOGLE_GENAI_*", "GOOGLE_*_BASE_URL", "GOOGLE_CLOUD_ACCESS_TOKEN", "CODE_ASSIST_*"),
            *("GEMINI_API_KEY_AUTH_MECHANISM", "GEMINI_CLI_CUSTOM_HEADERS"),
            *clouds.GOOGLE_VARIABLES,
        ],
        models=["GEMINI_MODEL"],
        account=_account,
    ),
    layout=Layout(
        own=[".gemini", ".agents"],
        logins=[
            *(_GOOGLE_LOGIN, ".gemini/google_accounts.json"),
            *(".gemini/gemini-credentials.json", ".gemini/.env", ".env"),
        ],
        settings=[
            SettingsFile(_SETTINGS, login=["security.auth", "privacy"], bookkeeping=["ui", "ide"])
        ],
        instructions=[
            *(".gemini/*.md", ".gemini/skills", ".gemini/agents", ".gemini/commands"),
            *(".gemini/policies", ".gemini/hooks", ".agents/skills"),
        ],
        extensions=[".gemini/extensions"],
        moved_by={"GEMINI_CLI_HOME": "."},
    ),
    instructions=["**/GEMINI.md", ".gemini/skills", ".agents/skills"],
    placement=Placement(
        "GEMINI.md", ["**/GEMINI.md"], imports=True, skills=".agents/skills", mcp=True
    ),
    seals=True,
    invoke=invoke,
    transcript=GeminiTranscript,
)
