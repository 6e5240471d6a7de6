"""Aider. It exits 0 whatever happens, and prints the model's words among its own."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena_ls.agents.access.login import first_set
from arena_ls.agents.access.vendors import vendor_addresses, vendor_variables
from arena_ls.agents.adapter import Account, Adapter, Invocation, Login, Setup, option
from arena_ls.agents.clis.opencode import PROVIDER_KEYS
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.home import Layout, PrivateHome, SettingsFile
from arena_ls.agents.tables import write_table
from arena_ls.agents.transcript import Json, Transcript, count_tokens, read_report
from arena_ls.execution.process.command import Stream

_ANALYTICS, _CALLS = "analytics.jsonl", "calls.txt"
_CONVENTIONS = "CONVENTIONS.md"
_SETTINGS = ".aider.conf.yml"
_PRICES = ".aider/caches/model_prices_and_context_window.json"
_ROLES = {
    "model": "AIDER_MODEL",
    "weak-model": "AIDER_WEAK_MODEL",
    "editor-model": "AIDER_EDITOR_MODEL",
}
_UNPREFIXED = {
    "anthropic": r"claude|sonnet|opus|haiku",
    "openai": r"gpt|chatgpt|o\d|[34]",
    "gemini": r"gemini|flash",
    "deepseek": r"deepseek|r1",
    "xai": r"grok",
}
_BY_PREFERENCE = [
    f"{name}_API_KEY" for name in ("OPENROUTER", "ANTHROPIC", "DEEPSEEK", "OPENAI", "GEMINI")
]
"""With no model named, it takes one of the first vendor that has a key."""
_RESPONSE = re.compile(r"^LLM RESPONSE \S+\n((?:ASSISTANT .*\n)*)\n?", re.MULTILINE)
_ERROR = re.compile(r"litellm\.\w+: ")
_APPLIED = re.compile(r"Applied edit to (.+)")
_QUIET = (
    *("--no-pretty", "--no-fancy-input", "--no-check-update", "--no-show-release-notes"),
    *("--no-show-model-warnings", "--no-detect-urls", "--no-analytics", "--no-gitignore"),
)


def invoke(setup: Setup) -> Invocation:
    variant, route, folder = setup.variant, setup.route, setup.folder
    # It takes a first `/` or `!` for one of its own commands.
    prompt = f"\n{setup.prompt}" if setup.prompt.startswith(("/", "!")) else setup.prompt
    (folder / "prompt.txt").write_text(prompt, encoding="utf-8", errors="replace")
    model = variant.model
    if route and model and not model.startswith("openai/"):
        model = f"openai/{model}"
    arguments = [
        *("--message-file", str(folder / "prompt.txt"), "--yes-always", *_QUIET),
        # While it streams, it reports its own guess at the tokens.
        *("--no-stream", "--no-auto-commits", "--no-dirty-commits"),
        *("--analytics-log", str(folder / _ANALYTICS), "--llm-history-file", str(folder / _CALLS)),
        *("--chat-history-file", str(folder / "chat.md")),
        *("--input-history-file", str(folder / "input.txt")),
        *option("--model", model),
        *option("--openai-api-base", route and route.base_url),
        *option("--reasoning-effort", variant.reasoning),
        # Otherwise it drops an effort that it does not expect the model to take.
        *(["--no-check-model-accepts-settings"] if variant.reasoning else []),
    ]
    if variant.instructions is not None:
        # It reads no instructions unasked, and `--read` overrides the `read` of its settings.
        (empty := folder / _CONVENTIONS).touch()
        arguments += ["--read", _CONVENTIONS if variant.instructions else str(empty)]
    # It says yes to its own offers to open a browser.
    env = {"BROWSER": "true", "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "COLUMNS": "1000"}
    if route:
        env |= {"OPENAI_API_KEY": route.key, "AIDER_OPENAI_API_KEY": route.key}
    if setup.sealed:
        # It asks GitHub for prices unless it has some from today. Its bundled ones fill the gaps.
        env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        prices = setup.home.path / _PRICES
        if not prices.is_file() or prices.stat().st_size <= len("{}"):
            write_table(prices, {"none": {}})
        prices.touch()
    address = setup.variables.get("OPENAI_API_BASE") or setup.variables.get("OPENAI_BASE_URL")
    return Invocation(arguments, "yes-always", env, prompt_on_stdin=False, base_url=address)


def _vendor(model: str) -> str:
    prefix, slash, _ = model.partition("/")
    known = (vendor for vendor, names in _UNPREFIXED.items() if re.match(names, model))
    return prefix if slash else next(known, "")


def _models(model: str | None, variables: Mapping[str, str], settings: Json) -> list[str]:
    """The main one first. Each is empty where it is left to Aider."""
    main, *helpers = (variables.get(name) or settings[key].text for key, name in _ROLES.items())
    return [model or main, *helpers]


def _needs(model: str, variables: Mapping[str, str], home: PrivateHome) -> Sequence[str]:
    models = _models(model, variables, Json(home.settings(_SETTINGS)))
    return [name for each in models for name in vendor_variables(_vendor(each))]


def _account(setup: Setup) -> Account:
    variables = {**setup.variables, **setup.home.file_variables}
    settings = Json(setup.home.settings(_SETTINGS) | setup.repository_settings(_SETTINGS))
    main, *helpers = _models(setup.variant.model, variables, settings)
    by_key = (first_set(variables, *_BY_PREFERENCE) or "").partition("_")[0].lower()
    hosts: list[str] = []
    for vendor in (_vendor(main) if main else by_key, *map(_vendor, filter(None, helpers))):
        stem = vendor.removesuffix("_chat").upper()
        named = first_set(
            variables, f"AIDER_{stem}_API_BASE", f"{stem}_API_BASE", f"{stem}_BASE_URL"
        )
        address = settings[f"{vendor}-api-base"].text or variables.get(named or "")
        found = [address] if address else vendor_addresses(vendor, variables, setup.home.path)
        if not found:
            return Account(variables=variables)
        hosts += found
    return Account(hosts, variables=variables)


class AiderTranscript(Transcript):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._responses = self._logged = self._unexplained = 0
        self._last_line = ""

    def read(self, stream: Stream, line: str) -> None:
        self._last_line = line.strip() or self._last_line
        if _ERROR.match(line):
            self.poll()
            # A call that failed is logged, with no response, before its error is printed.
            if self._unexplained:
                self._unexplained -= 1
                self.failed(line)
        elif applied := _APPLIED.fullmatch(line):
            self.poll()
            if self.answered and not self.failure:
                self.called("edit", "", {"path": applied[1]})

    def poll(self) -> None:
        responses = _RESPONSE.findall(read_report(self.folder / _CALLS))
        for response in responses[self._responses :]:
            if response:
                self._unexplained = 0
                self.said(re.sub(r"^ASSISTANT ", "", response, flags=re.MULTILINE))
            else:
                self._unexplained += 1
        self._responses = len(responses)
        lines = read_report(self.folder / _ANALYTICS).split("\n")[:-1]
        for record in map(Json.parse, lines[self._logged :]):
            self._read_analytics(record["event"].text, record["properties"])
        self._logged = len(lines)

    def close(self, exit_code: int | None) -> None:
        self.poll()
        if exit_code is not None and not (self.answered or self.failure or self.error):
            self.failed(self._last_line)

    def _read_analytics(self, event: str, facts: Json) -> None:
        if event == "message_send":
            self.answered = True
            prompt, output = facts["prompt_tokens"].count, facts["completion_tokens"].count
            self.billed(count_tokens(prompt, output, prompt_includes_cache=True))
            self.usd = facts["total_cost"].amount
            # It hides the names of models that it does not know.
            self.model = (
                None if "REDACTED" in facts["main_model"].text else facts["main_model"].text
            )
        elif event == "message_send_exception":
            self.failed(facts["exception"].text)


ADAPTER = Adapter(
    programs=["aider"],
    install="Install it: pipx install aider-chat",
    tested_version="0.86.2",
    cost=True,
    trace="messages",
    login=Login(
        how="Set the key of the model's provider, such as OPENAI_API_KEY.",
        variables=PROVIDER_KEYS,
        related=["*_API_BASE", "OPENAI_BASE_URL", "AZURE_API_*", "AIDER_*_API_KEY"],
        models=list(_ROLES.values()),
        needs=_needs,
        account=_account,
    ),
    layout=Layout(
        own=[".aider"],
        logins=[".aider/oauth-keys.env", ".env"],
        settings=[SettingsFile(_SETTINGS, login=["*api-key", "openai-api-*", "set-env"])],
        instructions=[".aider.model.settings.yml", ".aider.model.metadata.json"],
        caches=[_PRICES],
    ),
    instructions=[".aider.conf.yml", ".aider.model.settings.yml", ".aiderignore"],
    litter=[".aider.tags.cache.v*/**", ".aider.chat.history.md", ".aider.input.history"],
    placement=Placement(_CONVENTIONS),
    # It has no web tool, and never follows the prompt's links.
    seals=True,
    invoke=invoke,
    transcript=AiderTranscript,
)
