"""Reads a devcontainer.json (containers.dev), as far as it concerns a container with no editor."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any, Protocol, get_args

import json5

from arena_ls.errors import printable
from arena_ls.pack.containers.problems import (
    INVALID_CONTAINER_FILE,
    ContainerFileError,
    ContainerProblem,
    container_error,
)
from arena_ls.pack.containers.refusals import refused_settings, refused_variables, setting
from arena_ls.pack.containers.source import VARIABLE_NAME, WORD, is_image_name
from arena_ls.pack.containers.spec import ContainerSpec, ImageBuild, LifecycleCommand, LifecycleKey
from arena_ls.pack.findings import shown
from arena_ls.text.lines import LineIndex

_MOUNTS = "/workspaces"


class BuildReader(Protocol):
    def __call__(self, dockerfile: str, context: str) -> ImageBuild:
        """Both paths start from the repository's root, and may not leave it."""


def read_devcontainer(
    path: str, text: str, project: str, build: BuildReader, *, is_pinned: bool = False
) -> ContainerSpec:
    """`project` is the name of the repository's folder. The error lists every problem."""
    # Or the user would mend the working tree's file, and wonder why the problem stays.
    name = f"{shown(path, 120)}{' at `baseCommit`' if is_pinned else ''}"
    reader = _SettingsReader(_parsed(name, text), project)
    spec = reader.spec(path, build)
    if spec is None:
        problems = dict.fromkeys(reader.problems)
        raise ContainerFileError(
            *(ContainerProblem(rule, f"In {name}: {words}") for rule, words in problems)
        )
    return spec


def _parsed(name: str, text: str) -> dict[str, Any]:
    try:
        # A number is only ever a variable's value, which is text.
        settings, error, offset = json5.parse(
            text, parse_int=str, parse_float=str, parse_constant=str
        )
    except RecursionError:
        settings, error = None, None
    if error and text.strip():
        line, column = LineIndex(text).position(min(offset, len(text)))
        found = shown(text[offset:].split("\n")[0], 20) if text[offset:].strip() else "the end"
        raise container_error(
            INVALID_CONTAINER_FILE,
            f"{name} is not JSON: line {line + 1}, column {column + 1}, at {found}.",
        )
    if not isinstance(settings, dict):
        message = f"{name} does not hold a JSON object of settings."
        raise container_error(INVALID_CONTAINER_FILE, message)
    return settings


class _SettingsReader:
    """Notes each problem and reads on."""

    def __init__(self, settings: dict[str, Any], project: str) -> None:
        self._settings = settings
        self.problems = list(refused_settings(settings))
        # It becomes a mount point, which cannot hold every character.
        project = re.sub(r"[^\w .-]", "-", project) or "repository"
        self._known = {"localWorkspaceFolderBasename": project, "devcontainerId": "arena"}
        default = f"{_MOUNTS}/{project}"
        self._folder = posixpath.normpath(self._text("workspaceFolder") or default)
        self._known["containerWorkspaceFolderBasename"] = posixpath.basename(self._folder)

    def spec(self, path: str, read_build: BuildReader) -> ContainerSpec | None:
        build = self._build(posixpath.dirname(path), read_build)
        image = None if build else self._checked("image", is_image_name, "an image's name")
        sources = ("image", "build.dockerfile", "dockerFile", "dockerComposeFile")
        if not any(setting(self._settings, name) for name in sources):
            self._invalid("There is neither an `image` nor a `build.dockerfile`.")
        mount, subfolder = self._workspace()
        container_env = self._variables("containerEnv")
        spec = ContainerSpec(
            image=image,
            build=build,
            devcontainer=path,
            container_env={k: v for k, v in container_env.items() if v is not None},
            remote_env=self._variables("remoteEnv"),
            user=self._word("remoteUser", "a user") or self._word("containerUser", "a user"),
            workspace_mount=mount,
            workspace_subfolder=subfolder,
            lifecycle=tuple(each for key in get_args(LifecycleKey) for each in self._commands(key)),
        )
        return None if self.problems else spec

    def _build(self, folder: str, read_build: BuildReader) -> ImageBuild | None:
        if not isinstance(self._settings.get("build"), dict | None):
            self._invalid("`build` must be an object.")
        dockerfile = self._text("build.dockerfile") or self._text("dockerFile")
        if not dockerfile:
            return None
        context = self._text("build.context") or self._text("context")
        args = {
            name: value.replace("${containerWorkspaceFolder}", self._folder)
            for name, value in self._variables("build.args").items()
            if value is not None
        }
        target = self._word("build.target", "a stage's name")
        file = posixpath.join(folder, dockerfile.replace("\\", "/"))
        # As the reference tool does, though the specification says the devcontainer's folder.
        context = posixpath.join(folder, context) if context else posixpath.dirname(file)
        try:
            return read_build(file, context).model_copy(update={"args": args, "target": target})
        except ContainerFileError as error:
            self.problems += error.problems
            return None

    def _workspace(self) -> tuple[str, str]:
        """Without `workspaceMount`, a repository is in /workspaces, and the rest is a subfolder."""
        if not re.fullmatch(r"(/[^/:,\n$]+)+", self._folder):
            if not self._settings.get("workspaceMount") and not self.problems:
                self._invalid("`workspaceFolder` must be an absolute path below `/`.")
        elif self._folder.startswith(f"{_MOUNTS}/"):
            name, _, subfolder = self._folder.removeprefix(f"{_MOUNTS}/").partition("/")
            return f"{_MOUNTS}/{name}", subfolder
        return self._folder, ""

    def _commands(self, key: LifecycleKey) -> Iterator[LifecycleCommand]:
        value = self._settings.get(key)
        for name, command in value.items() if isinstance(value, dict) else [("", value)]:
            name = printable(name)
            place = f"{key}.{name}" if name else key
            if not command:
                continue
            words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
            if isinstance(words, list) and words[0] and all(isinstance(w, str) for w in words):
                argv = tuple(self._substituted(place, word) for word in words)
                yield LifecycleCommand(key=key, name=name, argv=argv)
            else:
                self._invalid(f"{shown(place)} must be a command, as text or as a list of words.")

    def _variables(self, key: str) -> dict[str, str | None]:
        values = setting(self._settings, key) or {}
        if not isinstance(values, dict):
            self._invalid(f"`{key}` must be an object of names and values.")
            return {}
        found: dict[str, str | None] = {}
        for name, value in values.items():
            place = f"{key}.{name}"
            is_name = re.fullmatch(VARIABLE_NAME, name) and name.isprintable()
            if not is_name or isinstance(value, dict | list):
                self._invalid(f"{shown(place)} must be a variable's name, with text for its value.")
            elif isinstance(value, bool):
                found[name] = str(value).lower()
            else:
                found[name] = value and self._substituted(place, value)
        return found

    def _word(self, name: str, what: str) -> str | None:
        return self._checked(name, lambda text: bool(re.fullmatch(WORD, text)), what)

    def _checked(self, name: str, is_valid: Callable[[str], bool], what: str) -> str | None:
        text = self._text(name)
        if text and is_valid(text):
            return text
        if text and not any(refused_variables(name, text)):
            self._invalid(f"`{name}` must be {what}, not {shown(text)}.")
        return None

    def _text(self, name: str) -> str:
        value = setting(self._settings, name)
        if not isinstance(value, str | None):
            self._invalid(f"`{name}` must be text.")
            return ""
        return self._substituted(name, value or "")

    def _substituted(self, name: str, text: str) -> str:
        """What only the running container knows stays, and so does a shell's `${NAME}`."""
        self.problems += refused_variables(name, text)
        if re.search("[\0\ud800-\udfff]", text):
            self._invalid(f"{shown(name)} holds a NUL or half a character.")
            return ""
        return re.sub(r"\$\{(\w+)\}", lambda found: self._known.get(found[1], found[0]), text)

    def _invalid(self, message: str) -> None:
        self.problems.append(ContainerProblem(INVALID_CONTAINER_FILE, message))
