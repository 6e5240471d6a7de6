"""The devcontainer settings that trials refuse. Any other that we do not read is an editor's."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from arena_ls.pack.containers.problems import REACHES_HOST, UNSUPPORTED_SETTING, ContainerProblem
from arena_ls.pack.findings import shown

_ANOTHER_FILE = "Name a copy of the file without it."
_REACH_THE_HOST = {
    "initializeCommand": "runs a command on this machine",
    "mounts": "gives the container this machine's folders or volumes",
    "workspaceMount": "gives the container a folder or a volume of this machine",
    "runArgs": "passes any option to the container engine",
    "privileged": "gives the container this machine's devices",
    "capAdd": "adds privileges over this machine's kernel",
    "securityOpt": "loosens the container's confinement",
    "appPort": "opens ports on this machine",
    "build.options": "passes any option to the image's builder",
    "hostRequirements.gpu": "gives the container this machine's GPU",
}
_UNSUPPORTED = {
    "features": "are not installed. Install those tools in a Dockerfile, or build the image with "
    "`devcontainer build --image-name NAME` and name it as the pack's `image`.",
    "dockerComposeFile": "is not run. Name the main service's `image` or `dockerfile` in the "
    "pack, and list the other services under its `services`.",
}
_UNSET: tuple[Any, ...] = (None, False, "", [], {}, "optional")
_HOST_VARIABLE = re.compile(r"\$\{(?:(?:localEnv|env):[^}]*|localWorkspaceFolder)\}")


def refused_settings(settings: Mapping[str, Any]) -> Iterator[ContainerProblem]:
    """One that is empty or switched off asks for nothing."""
    for name, effect in _REACH_THE_HOST.items():
        if setting(settings, name) not in _UNSET:
            yield ContainerProblem(REACHES_HOST, f"`{name}` {effect}. {_ANOTHER_FILE}")
    for name, way_out in _UNSUPPORTED.items():
        if settings.get(name):
            yield ContainerProblem(UNSUPPORTED_SETTING, f"`{name}` {way_out}")
    if settings.get("overrideCommand") is False and not settings.get("dockerComposeFile"):
        yield ContainerProblem(
            UNSUPPORTED_SETTING,
            "`overrideCommand` is false, but the image's own command is not run. Name a copy of "
            "the file without it, and list what that command starts under the pack's `services`.",
        )


def refused_variables(name: str, text: str) -> Iterator[ContainerProblem]:
    for variable in _HOST_VARIABLE.findall(text):
        yield ContainerProblem(
            REACHES_HOST,
            f"{shown(variable)} in {shown(name)} reads from this machine. {_ANOTHER_FILE} "
            "A pack passes variables on with `envAllowList`.",
        )


def setting(settings: Mapping[str, Any], name: str) -> Any:
    """By a name such as `build.args`. None if it is not set."""
    value: Any = settings
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
