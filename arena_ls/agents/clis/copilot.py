"""GitHub Copilot CLI."""

from arena_ls.agents.access.login import first_set
from arena_ls.agents.adapter import Account, Adapter, Invocation, Keyring, Login, Setup, option
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.failures import Failure
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.tables import write_table
from arena_ls.agents.transcript import Json, Transcript, add_up, count_tokens, read_report
from arena_ls.results.records.variants import Billing
from arena_ls.results.usage import Tokens

_USAGE = "usage.json"
_ADDRESS = "COPILOT_PROVIDER_BASE_URL"
_TOKENS = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
_IN_KEYRING = Keyring(
    "Its login is in the system's keyring, which a trial cannot reach on Linux or in a container.",
    "There, set COPILOT_GITHUB_TOKEN.",
)

_ERRORS: dict[str, Failure] = {"quota": "billing", "rate_limit": "rate-limit"}


def invoke(setup: Setup) -> Invocation:
    variant, route = setup.variant, setup.route
    arguments = [
        *("--output-format", "json", "--allow-all", "--no-ask-user", "--no-auto-update"),
        *("--usage-output-file", str(setup.folder / _USAGE)),
        *option("--model", variant.model),
        *option("--reasoning-effort", variant.reasoning),
    ]
    if setup.servers:
        servers = {
            name: {"type": "local", **server.table(), "tools": ["*"]}
            for name, server in setup.servers.items()
        }
        write_table(config := setup.folder / "mcp.json", {"mcpServers": servers})
        arguments += ["--additional-mcp-config", f"@{config}"]
    if setup.sealed:
        # Its built-in server reads GitHub, from the model's own host.
        arguments += ["--disable-builtin-mcps", "--excluded-tools=web_fetch,web_search"]
    env = {}
    if route:
        env = {_ADDRESS: route.base_url, "COPILOT_PROVIDER_API_KEY": route.key}
    if route or (setup.sealed and setup.variables.get(_ADDRESS)):
        env["COPILOT_OFFLINE"] = "true"
    return Invocation(arguments, "allow-all", env, base_url=setup.variables.get(_ADDRESS))


def _account(setup: Setup) -> Account:
    variables, own = setup.variables, Json(setup.home.login_settings)
    if address := variables.get(_ADDRESS):
        key = first_set(variables, "COPILOT_PROVIDER_BEARER_TOKEN", "COPILOT_PROVIDER_API_KEY")
        return Account([address], Billing(kind="api-key", source=key) if key else None)
    user = own["lastLoggedInUser"] or own["last_logged_in_user"]
    token = first_set(variables, *_TOKENS)
    # The other two are set for other programs, and may be another account's.
    replaced = "the account of `copilot login`" if user and token in _TOKENS[1:] else None
    billing = Billing(kind="subscription", source=token or "Copilot", instead_of=replaced)
    site = variables.get("COPILOT_GH_HOST") or variables.get("GH_HOST") or user["host"].text
    site = site.removeprefix("https://").strip("/") or "github.com"
    model = "*.githubcopilot.com" if site == "github.com" else f"copilot-api.{site}"
    return Account(
        [model, f"api.{site}"],
        billing if token or user else None,
        _IN_KEYRING if user else None,
        leak=f"could reach api.{site}, which serves repositories as well as Copilot's login",
    )


class CopilotTranscript(Transcript):
    shows_first_answer = True
    _gave_up = False

    def read_record(self, record: Json) -> None:
        data = record["data"]
        match record["type"].text:
            case "assistant.message":
                self.model = self.model or data["model"].text or None
                self.said(data["content"].text)
            case "assistant.reasoning":
                self.said(data["content"].text, reasoning=True)
            case "assistant.message_delta" | "assistant.tool_call_delta":
                self.good_response()
            case "tool.execution_start":
                self.called(data["toolName"].text, data["toolCallId"].text, data["arguments"].value)
            case "tool.execution_complete":
                output = data["result"]["content"] or data["error"]["message"]
                self.returned(data["toolCallId"].text, output.text)
            case "model.call_failure":
                status, cause = data["statusCode"].count, data["errorMessage"].text
                self.failed(Json.parse(cause)["message"].text or cause, status)
            case "session.error":
                reported = _ERRORS.get(data["errorType"].text)
                self.failed(data["message"].text, data["statusCode"].count, reported)
                self._gave_up = True
            case "result":
                self.finished = record["exitCode"].value == 0 and not self._gave_up

    def close(self, exit_code: int | None) -> None:
        report = Json.parse(read_report(self.folder / _USAGE))
        tokens = add_up([_tokens(model["usage"]) for model in report["modelMetrics"]])
        if exit_code is None:
            self.billed(tokens)
        else:
            self.totalled(tokens)


def _tokens(usage: Json) -> Tokens:
    counts = (usage[f"{key}Tokens"].count for key in ("input", "output", "cacheRead", "cacheWrite"))
    return count_tokens(*counts, prompt_includes_cache=True)


ADAPTER = Adapter(
    programs=["copilot"],
    install="Install it: npm install -g @github/copilot",
    tested_version="1.0.102",
    login=Login(
        how="Set COPILOT_GITHUB_TOKEN, or run `copilot login`.",
        variables=[*_TOKENS, _ADDRESS],
        related=["COPILOT_PROVIDER_*", "COPILOT_OFFLINE", "GH_HOST", "COPILOT_GH_HOST"],
        models=["COPILOT_MODEL"],
        account=_account,
    ),
    layout=Layout(
        own=[".copilot", ".agents", ".claude", ".cache/copilot"],
        settings=[
            SettingsFile(
                ".copilot/config.json",
                login=["*[lL]ogged*", "*[tT]oken*"],
                steering=["*[pP]lugins"],
            ),
            SettingsFile(".copilot/settings.json", login=["storeTokenPlaintext"]),
            SettingsFile(".copilot/mcp-config.json"),
        ],
        instructions=[
            *(".copilot/*.md", ".copilot/instructions", ".copilot/skills", ".copilot/agents"),
            *(".copilot/hooks", ".agents/skills"),
        ],
        extensions=[".copilot/installed-plugins"],
        moved_by={"COPILOT_HOME": ".copilot"},
    ),
    instructions=[
        *("**/AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
        *(".github/instructions", ".github/skills", ".claude/rules", ".claude/skills"),
        ".agents/skills",
    ],
    warm_up=["--version"],
    placement=Placement(
        "AGENTS.md",
        [
            "**/AGENTS.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
            "GEMINI.md",
            ".github/copilot-instructions.md",
            ".github/instructions",
            ".claude/rules",
        ],
        skills=".agents/skills",
        mcp=True,
    ),
    seals=True,
    invoke=invoke,
    transcript=CopilotTranscript,
)
