"""All that a backend needs to know of a pack's container, whichever way the pack named it."""

import re
import shlex
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from arena_ls.pack.containers.source import IMAGE_NAME, WORD
from arena_ls.pack.model import Step

LifecycleKey = Literal[
    "onCreateCommand", "updateContentCommand", "postCreateCommand", "postStartCommand"
]

_LATE_VARIABLE = re.compile(r"\$\{(?:containerWorkspaceFolder|containerEnv:([^:}]*)(?::(.*?))?)\}")
_LIFECYCLE_TIMEOUT_MS = 30 * 60 * 1000


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class ImageBuild(_Frozen):
    dockerfile: str
    """Its path from the repository's root, for messages."""
    text: str
    context: str
    """A folder of the snapshot. Empty for its root."""
    args: dict[str, str] = {}
    target: str | None = Field(None, pattern=WORD)


class LifecycleCommand(_Frozen):
    key: LifecycleKey
    name: str = ""
    """Its key, where the setting is an object of several commands."""
    argv: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.key} ({self.name})" if self.name else self.key


class ContainerSpec(_Frozen):
    """It has `image` or `build`."""

    image: str | None = Field(None, pattern=IMAGE_NAME)
    build: ImageBuild | None = None
    devcontainer: str | None = None
    """The file's path from the repository's root."""
    container_env: dict[str, str] = {}
    remote_env: dict[str, str | None] = {}
    """None takes a variable away."""
    user: str | None = Field(None, pattern=WORD)
    """None for the image's own."""
    workspace_mount: str | None = None
    """Where the devcontainer's scripts expect to find the repository."""
    workspace_subfolder: str = ""
    """The folder of the repository that the devcontainer opens."""
    lifecycle: tuple[LifecycleCommand, ...] = ()
    """In the order to run them, before the pack's own setup."""

    @property
    def files(self) -> list[str]:
        """The repository's files that this was read from."""
        dockerfile = self.build.dockerfile if self.build else None
        return [path for path in (self.devcontainer, dockerfile) if path]

    def variables(self, workspace: str, image: Mapping[str, str]) -> dict[str, str]:
        """The image's variables with the devcontainer's. `workspace` is its path inside."""
        container = {
            **image,
            **{k: self._expanded(v, workspace, image) for k, v in self.container_env.items()},
        }
        return {
            name: self._expanded(value, workspace, container) if name in self.remote_env else value
            for name, value in {**container, **self.remote_env}.items()
            if value is not None
        }

    def step(self, command: LifecycleCommand, workspace: str, variables: Mapping[str, str]) -> Step:
        return Step(
            label=command.label,
            command=shlex.join(self._expanded(word, workspace, variables) for word in command.argv),
            cwd=self.workspace_subfolder or None,
            timeout_ms=_LIFECYCLE_TIMEOUT_MS,
        )

    def _expanded(self, text: str, workspace: str, variables: Mapping[str, str]) -> str:
        folder = "/".join(filter(None, [workspace, self.workspace_subfolder]))
        return _LATE_VARIABLE.sub(
            lambda found: folder if found[1] is None else variables.get(found[1], found[2] or ""),
            text,
        )
