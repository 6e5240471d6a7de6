"""The user's own settings. They loosen guards, so they never come from a repository."""

import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from arena_ls.errors import ArenaError
from arena_ls.pack.dialects.policy import RISKY, CommandPolicy
from arena_ls.system.folders import config_folder
from arena_ls.text.decoding import decode

SandboxMode = Literal["auto", "require", "off"]
EngineKind = Literal["podman", "docker"]

_SIZE = re.compile(r"([1-9]\d{0,6}) ?([mg])(?:i?b)?", re.IGNORECASE)

_EXPECTED = {
    "allow": 'a list of program names, such as ["docker"]',
    "allow_eval": "true or false",
    "sandbox": '"auto", "require" or "off"',
    "container_engine": '"podman" or "docker"',
    "container_memory": 'a size, such as "8g" or "512m"',
    "container_processes": "a number of at least 16",
    "container_disk": 'a size, such as "20g"',
}


class ContainerSettings(NamedTuple):
    """Sizes are in bytes. None leaves the choice to the backend."""

    engine: EngineKind | None
    memory: int | None
    processes: int | None
    disk: int


def settings_file() -> Path:
    return config_folder() / "settings.toml"


def command_policy(*, allow_eval: bool = False, allow: Iterable[str] = ()) -> CommandPolicy:
    """The policy as these flags, the process environment and the user's settings relax it."""
    settings = _read_settings()
    risky = RISKY if _is_switched_on("AGENTARENA_ALLOW_RISKY_COMMANDS_IN_JUDGES") else ()
    return CommandPolicy(
        allow_eval=allow_eval
        or settings.get("allow_eval", False)
        or _is_switched_on("AGENTARENA_ALLOW_EVAL_IN_JUDGES"),
        allow=frozenset([*allow, *settings.get("allow", ()), *risky]),
    )


def sandbox_mode() -> SandboxMode:
    return cast(SandboxMode, _read_settings().get("sandbox", "auto"))


def container_settings() -> ContainerSettings:
    settings = _read_settings()
    memory = settings.get("container_memory")
    return ContainerSettings(
        settings.get("container_engine"),
        _in_bytes(memory) if memory else None,
        settings.get("container_processes"),
        _in_bytes(settings.get("container_disk", "20g")),
    )


def extra_variables() -> list[str]:
    """Names of host variables that the user passes to every command."""
    return os.environ.get("AGENTARENA_EXTRA_ENV", "").replace(",", " ").split()


def _in_bytes(size: str) -> int:
    found = _SIZE.fullmatch(size)
    assert found
    return int(found[1]) << (30 if found[2].lower() == "g" else 20)


def _is_switched_on(variable: str) -> bool:
    return os.environ.get(variable) == "1"


def _read_settings() -> dict[str, Any]:
    path = settings_file()
    try:
        settings = tomllib.loads(decode(path.read_bytes(), "strict"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise ArenaError(f"Cannot read {path}: {error}. Correct the file or delete it.") from error
    for key, value in settings.items():
        if key not in _EXPECTED:
            raise ArenaError(f"{path}: `{key}` is no setting. Use {', '.join(_EXPECTED)}.")
        if not _is_valid(key, value):
            raise ArenaError(f"{path}: `{key}` must be {_EXPECTED[key]}.")
    return settings


def _is_valid(key: str, value: object) -> bool:
    if key == "allow":
        return isinstance(value, list) and all(isinstance(name, str) for name in value)
    if key == "allow_eval":
        return isinstance(value, bool)
    if key == "container_engine":
        return value in ("podman", "docker")
    if key == "container_processes":
        return isinstance(value, int) and value >= 16
    if key in ("container_memory", "container_disk"):
        return isinstance(value, str) and bool(_SIZE.fullmatch(value))
    return value in ("auto", "require", "off")
