"""Claude Code's logins, and the clouds and gateways to which a user can send it."""

from collections.abc import Mapping, Sequence

from arena_ls.agents.access import clouds
from arena_ls.agents.access.login import first_set, is_on
from arena_ls.agents.access.variables import matching
from arena_ls.agents.adapter import Account, Keyring, Login, Setup
from arena_ls.agents.home import PrivateHome
from arena_ls.agents.tables import Table, merge
from arena_ls.agents.transcript import Json
from arena_ls.results.records.variants import Billing
from arena_ls.system.platform import MACOS

ADDRESS = "ANTHROPIC_BASE_URL"
CREDENTIALS = ".claude/.credentials.json"
STORAGE = "CLAUDE_SECURESTORAGE_CONFIG_DIR"

_BEDROCK, _MANTLE, _AWS, _VERTEX, _FOUNDRY = _CLOUDS = [
    f"CLAUDE_CODE_USE_{name}"
    for name in ("BEDROCK", "MANTLE", "ANTHROPIC_AWS", "VERTEX", "FOUNDRY")
]
_KEYS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
_MODELS = ("ANTHROPIC_MODEL", "ANTHROPIC_*_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL")
_RELATED = (
    *("ANTHROPIC_*BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_*_MODEL_*"),
    *("ANTHROPIC_AWS_*", "ANTHROPIC_BEDROCK_*", "ANTHROPIC_FOUNDRY_*", "CLAUDE_CODE_SKIP_*_AUTH"),
    *("ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION", "VERTEX_REGION_CLAUDE_*"),
    *("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY*", "CLAUDE_CODE_CERT_STORE"),
    "CLAUDE_CODE_API_KEY_HELPER_TTL_MS",
    *clouds.AWS_VARIABLES,
    *clouds.GOOGLE_VARIABLES,
)
_VARIABLES = (*_KEYS, _TOKEN, *_CLOUDS, *_RELATED, *_MODELS)
SETTINGS = (
    *("apiKeyHelper", "aws*", "gcp*", "forceLogin*", "modelOverrides", "env.AWS_*"),
    *(f"env.{name}" for name in (*_VARIABLES, *clouds.AZURE_KEYS)),
)
"""The entries of its settings that belong to the login."""

_IN_KEYCHAIN = Keyring(
    "It has an account, but a trial finds no login for it. One in the macOS Keychain is out of "
    "reach while that is locked, and in a container.",
    f"Run `claude setup-token` and set {_TOKEN}, which uses the same subscription. "
    "Or log in again with `claude auth login`.",
)


def variants_routing(setup: Setup) -> dict[str, str]:
    """The variant's own choices, which the settings of the user would otherwise override."""
    return matching(setup.variant.env, _VARIABLES)


def _locate(home: PrivateHome) -> dict[str, str]:
    """Keeps the Keychain's entry, whose name is a hash of the folder that the user chose."""
    chosen = home.as_given.get(STORAGE, home.as_given.get("CLAUDE_CONFIG_DIR"))
    # It also says where the login's file is, and we have a copy of that.
    has_copy = CREDENTIALS in home.logins and not MACOS
    return {} if chosen is None or has_copy else {STORAGE: chosen}


def _needs(model: str, variables: Mapping[str, str], home: PrivateHome) -> Sequence[str]:
    cloud = _cloud(variables)
    on_aws = cloud in (_BEDROCK, _MANTLE, _AWS)
    return clouds.AWS_KEYS if on_aws else clouds.AZURE_KEYS if cloud == _FOUNDRY else ()


def _account(setup: Setup) -> Account:
    settings = Json(_settings(setup))
    own = {name: str(value) for name, value in settings["env"].table.items()}
    variables = {**setup.variables, **own, **setup.variant.env}
    if cloud := _cloud(variables):
        hosts = [host for each in _CLOUDS for host in _cloud_hosts(each, variables, setup)]
        return Account(hosts, Billing(kind="cloud", source=cloud), variables=variables)
    address = variables.get(ADDRESS) or "api.anthropic.com"
    saved = Json(setup.home.logins.get(CREDENTIALS))["claudeAiOauth"]
    # A login to the Console leaves an account as well, and with it a key.
    has_account = settings["oauthAccount"] and not settings["primaryApiKey"]
    subscribed = variables.get(_TOKEN) or saved or has_account
    if key := first_set(variables, *_KEYS) or (settings["apiKeyHelper"].text and "apiKeyHelper"):
        # Whoever names a gateway means its key to be used.
        replaced = "your Claude subscription" if subscribed and ADDRESS not in variables else None
        billing = Billing(kind="api-key", source=key, instead_of=replaced)
        return Account([address], billing, variables=variables)
    if settings["primaryApiKey"] and not (saved or variables.get(_TOKEN)):
        billing = Billing(kind="api-key", source="~/.claude.json")
        return Account([address], billing, variables=variables)
    source = _TOKEN if variables.get(_TOKEN) else "Claude"
    return Account(
        [address, "platform.claude.com", "claude.ai"],
        Billing(kind="subscription", source=source) if subscribed else None,
        keyring=_IN_KEYCHAIN if has_account else None,
        variables=variables,
    )


def _settings(setup: Setup) -> Table:
    settings = setup.home.login_settings
    for name in ("settings.json", "settings.local.json"):
        settings = merge(settings, setup.repository_settings(f".claude/{name}"))
    return settings


def _cloud(variables: Mapping[str, str]) -> str | None:
    return next((name for name in _CLOUDS if is_on(variables.get(name))), None)


def _cloud_hosts(cloud: str, variables: Mapping[str, str], setup: Setup) -> list[str]:
    if not is_on(variables.get(cloud)):
        return []
    aws, name = clouds.Aws(variables, setup.home.path), cloud.removeprefix("CLAUDE_CODE_USE_")
    hosts, login, address = aws.bedrock_hosts, aws.login_hosts, f"ANTHROPIC_{name}_BASE_URL"
    if cloud == _MANTLE:
        hosts = [f"bedrock-mantle.{aws.region}.api.aws"]
        address = "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"
    elif cloud == _AWS:
        hosts, address = [f"aws-external-anthropic.{aws.region}.api.aws"], "ANTHROPIC_AWS_BASE_URL"
        login = [] if variables.get("ANTHROPIC_AWS_API_KEY") else login
    elif cloud == _VERTEX:
        regions = [each for key, each in variables.items() if key.startswith("VERTEX_REGION_")]
        regions.append(variables.get("CLOUD_ML_REGION") or "us-east5")
        hosts, login = list(map(clouds.vertex_host, regions)), [clouds.GOOGLE_LOGIN]
    elif cloud == _FOUNDRY:
        hosts = [f"{variables.get('ANTHROPIC_FOUNDRY_RESOURCE', '')}.services.ai.azure.com"]
        has_key = first_set(variables, "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN")
        login = [] if has_key else [clouds.AZURE_LOGIN]
    hosts = [variables[address]] if variables.get(address) else hosts
    return hosts if is_on(variables.get(f"CLAUDE_CODE_SKIP_{name}_AUTH")) else [*hosts, *login]


LOGIN = Login(
    how=f"Run `claude auth login`, or set ANTHROPIC_API_KEY or {_TOKEN}.",
    variables=(*_CLOUDS, *_KEYS, _TOKEN),
    related=_RELATED,
    status=["auth", "status"],
    models=_MODELS,
    needs=_needs,
    account=_account,
    locate=_locate,
)
