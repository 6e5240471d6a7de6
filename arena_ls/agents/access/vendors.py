"""The providers that a model's prefix names, in CLIs that can use many."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from arena_ls.agents.access import clouds


class Vendor(NamedTuple):
    address: str
    variables: Sequence[str] = ()
    """Its keys and settings, which only a variant that uses it gets."""


_BEDROCK = Vendor("", (*clouds.AWS_KEYS, *clouds.AWS_VARIABLES))
_VERTEX = Vendor("", (*clouds.GOOGLE_VARIABLES, "GOOGLE_VERTEX_*", "VERTEX_*", "VERTEXAI_*"))
_AZURE = Vendor("", ("AZURE_API_*", "AZURE_RESOURCE_NAME"))
_BY_NAMES = {
    "anthropic": Vendor("api.anthropic.com", ["ANTHROPIC_BASE_URL"]),
    "openai": Vendor("api.openai.com", ["OPENAI_BASE_URL"]),
    "google gemini": Vendor("generativelanguage.googleapis.com", ["GOOGLE_API_KEY"]),
    "openrouter": Vendor("openrouter.ai"),
    "deepseek": Vendor("api.deepseek.com"),
    "xai": Vendor("api.x.ai"),
    "groq": Vendor("api.groq.com"),
    "mistral": Vendor("api.mistral.ai"),
    "cerebras": Vendor("api.cerebras.ai", ["CEREBRAS_API_KEY"]),
    "togetherai together_ai": Vendor("api.together.xyz", ["TOGETHER*_API_KEY"]),
    "fireworks-ai fireworks_ai": Vendor("api.fireworks.ai", ["FIREWORKS*_API_KEY"]),
    "moonshotai moonshot": Vendor("api.moonshot.ai", ["MOONSHOT_API_KEY"]),
    "zai zai-coding-plan": Vendor("api.z.ai", ["ZHIPU_API_KEY", "ZAI_API_KEY"]),
    "opencode opencode-go": Vendor("opencode.ai"),
    "kilo": Vendor("api.kilo.ai"),
    "github-copilot": Vendor("api.githubcopilot.com"),
    "ollama-cloud": Vendor("ollama.com", ["OLLAMA_API_KEY"]),
    "ollama ollama_chat": Vendor("http://localhost:11434"),
    "lmstudio lm_studio": Vendor("http://127.0.0.1:1234"),
    "amazon-bedrock bedrock bedrock_converse": _BEDROCK,
    "google-vertex google-vertex-anthropic vertex_ai": _VERTEX,
    "azure": _AZURE,
}
_VENDORS = {name: vendor for names, vendor in _BY_NAMES.items() for name in names.split()}
_REGIONS = "GOOGLE_VERTEX_LOCATION VERTEXAI_LOCATION GOOGLE_CLOUD_LOCATION VERTEX_LOCATION"


def vendor_variables(name: str) -> Sequence[str]:
    return _VENDORS.get(name, Vendor("")).variables


def vendor_addresses(name: str, variables: Mapping[str, str], home: Path) -> list[str]:
    """Empty where they are not known."""
    vendor = _VENDORS.get(name, Vendor(""))
    if vendor is _BEDROCK:
        aws = clouds.Aws(variables, home)
        return [*aws.bedrock_hosts, *aws.login_hosts]
    if vendor is _VERTEX:
        named = list(filter(None, map(variables.get, _REGIONS.split())))
        # With none named, the default depends on the CLI and the model.
        return [*map(clouds.vertex_host, named or ["global", "us-central1"]), clouds.GOOGLE_LOGIN]
    if vendor is _AZURE and (resource := variables.get("AZURE_RESOURCE_NAME")):
        return [f"{resource}.openai.azure.com"]
    return [vendor.address] if vendor.address else []
