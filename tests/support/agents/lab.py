"""Real agent CLIs with the mock model: a network of only loopback, no variables, a fresh home."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.agents.mock_model import HOST, PORT
from tests.support.repositories import PROJECT
from tests.support.tools import TOOLS, missing, require

AGENTS = TOOLS / "agents" / "bin"
KEY = "sk-mock-0123456789abcdef"
MODELS = {
    "codex": "gpt-5.5",
    "claude-code": "claude-sonnet-5-6",
    "gemini-cli": "gemini-2.5-pro",
    "aider": "gpt-4o",
    "opencode": "mock-model",
    "qwen-code": "qwen3-coder-plus",
    "copilot": "gpt-4.1",
    "kilo-cli": "mock-model",
}
_SYSTEM_PATH = "/usr/bin:/bin"
_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "KILO_DISABLE_MODELS_FETCH": "1",
    "KILO_TELEMETRY_LEVEL": "off",
    "QWEN_USAGE_STATISTICS_ENABLED": "false",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_NEVER_RUN = ("cursor-agent", "agent", "auggie")


def base_url(adapter, mode="ok"):
    version = "" if adapter in ("claude-code", "gemini-cli") else "/v1"
    return f"http://127.0.0.1:{PORT}/{mode}{version}"


def mock_variant(name, adapter, mode="ok", extra=""):
    """The arena.toml text of a variant that talks to the mock model."""
    return (
        f'[agents.{name}]\nadapter = "{adapter}"\nmodel = "{MODELS[adapter]}"\n'
        f'provider = "{name}"\n{extra}\n'
        f'[providers.{name}]\nbase_url = "{base_url(adapter, mode)}"\napi_key_env = "MOCK_KEY"\n'
    )


def over_tls(settings, folder):
    """Moves the mock to a name that only the lab's proxy knows.

    Returns the arena.toml text, the variables that trust it, and the mock's certificate.
    """
    folder.mkdir()
    new = [require("openssl"), "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec"]
    new += ["-pkeyopt", "ec_paramgen_curve:P-256"]
    authority = ["-subj", "/CN=lab", "-addext", "keyUsage=keyCertSign"]
    authority += ["-keyout", "ca.key", "-out", "ca.pem"]
    own = ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=DNS:{HOST}"]
    own += ["-addext", "basicConstraints=CA:FALSE", "-CA", "ca.pem", "-CAkey", "ca.key"]
    for arguments in (authority, [*own, "-keyout", "mock.pem", "-out", "mock.pem"]):
        subprocess.run([*new, *arguments], cwd=folder, check=True, capture_output=True)
    trust = dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), folder / "ca.pem")
    moved = settings.replace(f"http://127.0.0.1:{PORT}", f"https://{HOST}")
    return moved, trust, folder / "mock.pem"


def logged_out_variant(name, adapter):
    """A variant with no key at all. A CLI that calls anyway is sent to the mock, which refuses."""
    url = base_url(adapter, "401")
    rest = {
        "codex": f"""command = ["codex", "-c", 'openai_base_url="{url}"']""",
        "claude-code": f'env = {{ ANTHROPIC_BASE_URL = "{url}" }}',
        "aider": f'env = {{ OPENAI_API_BASE = "{url}" }}',
    }
    model = "openai/gpt-5.4" if MODELS[adapter] == "mock-model" else MODELS[adapter]
    return f'[agents.{name}]\nadapter = "{adapter}"\nmodel = "{model}"\n{rest.get(adapter, "")}\n'


def attempts(folder, settings, names, *, env=None, **script):
    """Lets the named variants of this arena.toml text work, and returns what came of each."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "arena.toml").write_text(settings, encoding="utf-8")
    command = [sys.executable, "-m", "tests.support.agents.trials", folder, *names]
    argv = in_lab(command, folder / "home", env=env, log=folder / "requests.jsonl", **script)
    result = subprocess.run(argv, cwd=PROJECT, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def requests_in(log):
    """What the mock was asked: the path, the key and the body of each call."""
    return [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]


def in_lab(command, home, *, env=None, **script):
    """The command line that runs `command` beside the mock model, on the same stdin and stdout.

    `script` holds the mock's options: file, content, shell, log and certificate.
    """
    if not (AGENTS.parent / "installed").exists() or not AGENTS.exists():
        missing("The pinned set of agent CLIs (.ci/install-agents)")
    if found := [name for name in _NEVER_RUN if shutil.which(name, path=_SYSTEM_PATH)]:
        missing(f"A system PATH without {found[0]}")
    Path(home).mkdir(parents=True, exist_ok=True)
    _spare_aider_a_download(Path(home))
    bubblewrap = require("bwrap")
    variables = {
        "HOME": home,
        "PATH": os.pathsep.join([str(AGENTS), _SYSTEM_PATH]),
        "LANG": "C.UTF-8",
        "MOCK_KEY": KEY,
        "ARENA_TEST_TOOLS": TOOLS,
        **_OFFLINE,
        "AGENTARENA_EXTRA_ENV": ",".join(_OFFLINE),
        # Whatever else a CLI wants to fetch, it asks the mock, which refuses.
        **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"http://127.0.0.1:{PORT}"),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        "npm_config_registry": f"http://127.0.0.1:{PORT}/registry",
        **(env or {}),
    }
    argv = [
        *(bubblewrap, "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--clearenv"),
        *(part for name, value in variables.items() for part in ("--setenv", name, value)),
        *(sys.executable, Path(__file__).with_name("mock_model.py")),
        *(f"--{name}={value}" for name, value in script.items()),
        *("--", *command),
    ]
    return [str(part) for part in argv]


def _spare_aider_a_download(home):
    cache = home / ".aider" / "caches" / "model_prices_and_context_window.json"
    cache.parent.mkdir(parents=True, exist_ok=True)
    for bundled in AGENTS.parent.glob("aider/lib/*/site-packages/litellm/model_prices_*.json"):
        shutil.copyfile(bundled, cache)
