"""OpenCode, and what its forks share with it."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial

from arena_ls.agents.access.vendors import vendor_addresses, vendor_variables
from arena_ls.agents.adapter import Account, Adapter, Invocation, Login, Setup, option
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.home import Layout, PrivateHome, SettingsFile
from arena_ls.agents.tables import Table, merge, read_table
from arena_ls.agents.transcript import Json, Transcript, count_tokens
from arena_ls.results.records.variants import Billing

PROVIDER_KEYS = [
    f"{name}_API_KEY"
    for name in (
        "ANTHROPIC",
        "OPENAI",
        "GEMINI",
        "OPENROUTER",
        "DEEPSEEK",
        "XAI",
        "GROQ",
        "MISTRAL",
    )
]

_KEY = "ARENA_PROVIDER_KEY"
# The last rule that matches wins, and a key that the user has too would keep its earlier place.
_NO_WEB = {f"*{tool}": "deny" for tool in ("webfetch", "websearch", "codesearch")}
_FAILED_CALL = re.compile(
    r'level=ERROR .*message="stream error".* small=false .*error\.error="(.*)'
)
_OWN_ERRORS = ("ContextOverflowError", "MessageOutputLengthError")
_NO_SUCH_MODEL = re.compile(r'level=ERROR .* error="ProviderModelNotFoundError: ([^"]*)')


def invoke(name: str, setup: Setup) -> Invocation:
    variant, route, prefix = setup.variant, setup.route, name.upper()
    model, env = variant.model, {f"{prefix}_DISABLE_AUTOUPDATE": "1"}
    settings: Table = {"share": "disabled"}
    if route:
        efforts = {variant.reasoning: {"reasoningEffort": variant.reasoning}}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": route.base_url, "apiKey": f"{{env:{_KEY}}}"},
            "models": {model: {"variants": efforts} if variant.reasoning else {}},
        }
        settings |= {"provider": {"arena": provider}, "enabled_providers": ["arena"]}
        env |= {_KEY: route.key, f"{prefix}_DISABLE_MODELS_FETCH": "1"}
        model = f"arena/{model}"
    if setup.servers:
        settings["mcp"] = {
            label: {"type": "remote", "url": server.url, "headers": server.headers}
            if server.url
            else {"type": "local", "command": server.argv, "environment": server.env}
            for label, server in setup.servers.items()
        }
    if setup.sealed:
        # An agent's own rules come after the general ones.
        agents = {each: {"permission": _NO_WEB} for each in _agents(name, setup)}
        settings |= {"permission": _NO_WEB, "agent": agents}
        env[f"{prefix}_DISABLE_MODELS_FETCH"] = "1"
    env[f"{prefix}_CONFIG_CONTENT"] = json.dumps(settings)
    arguments = [
        # Giving a title avoids a model call whose tokens the stream leaves out.
        *("run", "--format", "json", "--auto", "--title", "arena"),
        # Only its log shows that it is retrying.
        *("--print-logs", "--log-level", "ERROR"),
        *option("-m", model),
        *option("--variant", variant.reasoning),
    ]
    own = Json(setup.home.login_settings)["provider"][(model or "").partition("/")[0]]
    return Invocation(arguments, "auto", env, base_url=own["options"]["baseURL"].text or None)


def _agents(name: str, setup: Setup) -> list[str]:
    """The built-in agents that have rules of their own, and those of the user and the project."""
    names = {"explore"}
    roots = [setup.home.path / ".config" / name]
    roots += [setup.workspace, setup.workspace / f".{name}"] if setup.workspace else []
    for root in roots:
        for file in _config_files(name):
            table = Json(read_table(root / file))
            names |= {*table["agent"].table, *table["mode"].table}
        folders = [] if root == setup.workspace else [root / "agent", root / "agents"]
        for folder in folders:
            files = (path.relative_to(folder) for path in folder.rglob("*.md"))
            names |= {path.with_suffix("").as_posix() for path in files}
    return sorted(names)


def _config_files(name: str) -> list[str]:
    files = (f"{stem}.json{c}" for stem in ("opencode", name) for c in ("", "c"))
    return list(dict.fromkeys(["config.json", *files]))


def needs(model: str, variables: Mapping[str, str], home: PrivateHome) -> Sequence[str]:
    return vendor_variables(model.partition("/")[0])


def account(name: str, setup: Setup) -> Account:
    vendor = (setup.variant.model or "").partition("/")[0]
    settings = setup.home.login_settings
    for file in _config_files(name)[1:]:
        settings = merge(settings, setup.repository_settings(file))
    own = Json(settings)["provider"][vendor]
    saved = Json(setup.home.logins.get(f".local/share/{name}/auth.json"))[vendor]
    if vendor == "openai" and saved["type"].text == "oauth":
        billing = Billing(kind="subscription", source="ChatGPT")
        return Account(["chatgpt.com", "auth.openai.com"], billing)
    address = (own["options"]["baseURL"] or own["options"]["endpoint"] or own["api"]).text
    address = re.sub(r"\{env:(\w+)\}", lambda named: setup.variables.get(named[1], ""), address)
    if address := address or setup.variables.get(f"{vendor.upper()}_BASE_URL", ""):
        return Account([address])
    region = {"AWS_REGION": own["options"]["region"].text} if own["options"]["region"] else {}
    return Account(vendor_addresses(vendor, {**setup.variables, **region}, setup.home.path))


class OpenCodeTranscript(Transcript):
    shows_first_answer = True
    _no_such_model = ""

    def read_record(self, record: Json) -> None:
        part = record["part"]
        match record["type"].text:
            case "text" | "reasoning" as kind:
                self.said(part["text"].text, reasoning=kind == "reasoning")
            case "tool_use":
                state = part["state"]
                self.called(part["tool"].text, part["callID"].text, state["input"].value)
                self.returned(part["callID"].text, (state["output"] or state["error"]).text)
            case "step_start":
                # This record shows that the model has begun to answer.
                self.good_response()
            case "step_finish":
                self._read_step(part)
            case "error":
                self._read_error(record["error"])

    def read_log(self, line: str) -> None:
        if self.finished:
            return
        if failed := _FAILED_CALL.search(line):
            self.retrying(failed[1].removesuffix('"').removeprefix("AI_APICallError: "))
        elif unknown := _NO_SUCH_MODEL.search(line):
            self._no_such_model = unknown[1]

    def close(self, exit_code: int | None) -> None:
        if self._no_such_model and not self.answered:
            # It knows no model of a provider that it has no key for.
            self.failed(
                f"{self._no_such_model} Is there a login for its provider?", reported="login"
            )

    def _read_step(self, part: Json) -> None:
        usage = part["tokens"]
        output = usage["output"].count
        tokens = count_tokens(
            usage["input"].count,
            None if output is None else output + (usage["reasoning"].count or 0),
            usage["cache"]["read"].count,
            usage["cache"]["write"].count,
            prompt_includes_cache=False,
        )
        self.billed(tokens)
        self.usd = (self.usd or 0) + (part["cost"].amount or 0)
        self.finished = part["reason"].text == "stop"

    def _read_error(self, error: Json) -> None:
        self.finished = False
        message, status = error["data"]["message"].text, error["data"]["statusCode"].count
        if error["name"].text == "ProviderAuthError":
            status = 401
        if message.startswith("Unexpected server error"):
            # This error comes from OpenCode's own server, not from the provider.
            self.error = message
        elif error["name"].text in _OWN_ERRORS:
            self.gave_up(message or error["name"].text)
        else:
            self.failed(message or error["name"].text, status)


def layout(name: str, *also_own: str) -> Layout:
    config = f".config/{name}"
    return Layout(
        own=[
            *(config, f".local/share/{name}", f".local/state/{name}", f".cache/{name}"),
            *(f".{name}", ".claude", ".agents", *also_own),
        ],
        logins=[f".local/share/{name}/auth.json"],
        settings=[
            SettingsFile(f"{config}/{file}", login=["provider"], bookkeeping=["$schema", "theme"])
            for file in _config_files(name)
        ],
        instructions=[
            *(
                f"{config}/{each}"
                for each in ("*.md", "skill*", "agent*", "command*", "plugin*", "tool*")
            ),
            *(f".{name}/skills", f".{name}/rules", ".claude/CLAUDE.md", ".claude/skills"),
            ".agents/skills",
        ],
        caches=[f".cache/{name}/models.json"],
        moved_by={"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share"},
    )


def repository_files(name: str) -> list[str]:
    return [
        *("**/AGENTS.md", "CLAUDE.md", f"{name}.json", f"{name}.jsonc", f".{name}/skills"),
        *(f".{name}/agents", f".{name}/rules", ".claude/skills", ".agents/skills"),
    ]


def placement(*rules: str) -> Placement:
    return Placement(
        "AGENTS.md",
        ["**/AGENTS.md", "CLAUDE.md", "**/CLAUDE.md", "CONTEXT.md", *rules],
        {"CLAUDE.md": ["AGENTS.md"]},
        skills=".agents/skills",
        mcp=True,
    )


def litter(name: str) -> list[str]:
    made = (".gitignore", "package.json", "package-lock.json", "bun.lock", "node_modules/**")
    return [f".{name}/{each}" for each in made]


ADAPTER = Adapter(
    programs=["opencode"],
    install="Install it: npm install -g opencode-ai",
    tested_version="1.19.5",
    cost=True,
    login=Login(
        how="Run `opencode auth login`, or set the key of the model's provider.",
        variables=["OPENCODE_API_KEY", *PROVIDER_KEYS],
        related=["GOOGLE_GENERATIVE_AI_API_KEY"],
        needs=needs,
        account=partial(account, "opencode"),
    ),
    layout=layout("opencode"),
    instructions=repository_files("opencode"),
    litter=litter("opencode"),
    needs_model=True,
    placement=placement(".opencode/rules"),
    seals=True,
    invoke=partial(invoke, "opencode"),
    transcript=OpenCodeTranscript,
)
