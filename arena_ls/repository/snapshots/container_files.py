"""Finds a pack's Dockerfile or devcontainer among the files of its snapshot."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from arena_ls.pack.containers.problems import (
    INVALID_CONTAINER_FILE,
    MISSING_CONTAINER_FILE,
    REACHES_HOST,
    container_error,
)
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.containers.spec import ContainerSpec, ImageBuild
from arena_ls.pack.findings import shown
from arena_ls.repository.listing import SourceFile, list_files
from arena_ls.repository.objects import LINK
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.text.decoding import decode

Listing = Mapping[str, SourceFile]

USUAL_PLACES = (".devcontainer/devcontainer.json", ".devcontainer.json")
_FOLDER = re.compile(r"(.*/)?\.devcontainer/")
_ROOTED = re.compile(r"/|[A-Za-z]:")
_MOST_LINKS = 40
_LARGEST_FILE = 1 << 18


class FoundContainer(NamedTuple):
    spec: ContainerSpec
    added: Listing
    """The working tree's files that the snapshot needs for it."""


def find_container(
    named: ContainerSource,
    project: str,
    snapshot: Listing,
    working_tree: Callable[[], Listing],
    contents: Contents,
) -> FoundContainer:
    """A commit can be older than the team's container, so what it lacks of that is today's."""
    if named.image is not None:
        return FoundContainer(ContainerSpec(image=named.image), {})
    finder = _ContainerFinder(snapshot, cache(working_tree), contents)
    if named.dockerfile is not None:
        dockerfile = named.dockerfile.replace("\\", "/")
        build = finder.build(dockerfile, named.context or posixpath.dirname(dockerfile))
        update = {"args": named.args, "target": named.target}
        return FoundContainer(ContainerSpec(build=build.model_copy(update=update)), finder.added)
    # Imported here, since few packs need the JSON5 parser.
    from arena_ls.pack.containers.devcontainer import read_devcontainer

    path = finder.devcontainer(named.devcontainer or "")
    is_pinned = path in snapshot and snapshot[path].oid is not None
    spec = read_devcontainer(path, finder.text(path), project, finder.build, is_pinned=is_pinned)
    return FoundContainer(spec, finder.added)


def current_container(named: ContainerSource, source: Path, commit: str | None) -> ContainerSpec:
    """What freezing the repository at that commit would find, with no snapshot taken."""
    files = list_files(source, commit) if named.image is None else {}
    with closing(Contents()) as contents:
        working_tree = partial(list_files, source, None)
        return find_container(named, source.name, files, working_tree, contents).spec


def lendable_paths(spec: ContainerSpec) -> list[str]:
    """The files and folders that the working tree may have added to a snapshot."""
    named = ((path, f"{path}.dockerignore", devcontainer_folder(path)) for path in spec.files)
    return sorted({name.rstrip("/") for names in named for name in names if name})


def devcontainer_folder(path: str) -> str:
    """The `.devcontainer/` that holds a file, and with it the scripts that it runs. Or nothing."""
    found = _FOLDER.match(path)
    return found[0] if found else ""


class _ContainerFinder:
    def __init__(
        self, snapshot: Listing, working_tree: Callable[[], Listing], contents: Contents
    ) -> None:
        self._snapshot = snapshot
        self._working_tree = working_tree
        self._contents = contents
        self.added: dict[str, SourceFile] = {}

    def devcontainer(self, written: str) -> str:
        """A folder stands for the file in it."""
        path = _inside(written)
        inner = (posixpath.join(path, name) for name in ("devcontainer.json", *USUAL_PLACES))
        options = [path, *inner]
        found = next((each for each in options if each in self._snapshot), None)
        return found or next((each for each in options if each in self._working_tree()), path)

    def build(self, dockerfile: str, context: str) -> ImageBuild:
        path, text = _inside(dockerfile), self.text(dockerfile)
        if not re.search(r"(?im)^\s*FROM\s", text):
            message = f"{shown(path, 120)} is no Dockerfile: it has no `FROM`."
            raise container_error(INVALID_CONTAINER_FILE, message)
        folder = self._resolved(context)
        if folder and not any(p.startswith(f"{folder}/") for p in (*self._snapshot, *self.added)):
            message = f"There is no folder {shown(folder, 120)} to be the build context."
            raise container_error(MISSING_CONTAINER_FILE, message)
        return ImageBuild(dockerfile=path, text=text, context=folder)

    def text(self, written: str) -> str:
        path = self._resolved(written)
        if path not in self._snapshot and path in self._working_tree():
            folder, ignore_file = devcontainer_folder(path), f"{path}.dockerignore"
            self.added |= {
                name: file
                for name, file in self._working_tree().items()
                if name in (path, ignore_file) or (folder and name.startswith(folder))
                if name not in self._snapshot
            }
        file = self._snapshot.get(path) or self.added.get(path)
        if file is None:
            raise container_error(
                MISSING_CONTAINER_FILE,
                f"The repository has no file {shown(path or '.', 120)}, or git ignores it.",
            )
        content = self._contents.read(path, file, _LARGEST_FILE)
        if content is None:
            message = f"{shown(path, 120)} is over {_LARGEST_FILE >> 10} KiB."
            raise container_error(INVALID_CONTAINER_FILE, message)
        return decode(content).replace("\r\n", "\n")

    def _resolved(self, written: str) -> str:
        """Links are followed in the listing, never on the disk."""
        path = _inside(written)
        for _ in range(_MOST_LINKS):
            link = self._first_link(path)
            if link is None:
                return path
            name, file = link
            target = os.fsdecode(self._contents.read(name, file, _LARGEST_FILE) or b"")
            joined = posixpath.join(posixpath.dirname(name), target) + path.removeprefix(name)
            path = _inside(joined, f"The link {shown(name, 120)}")
        raise container_error(MISSING_CONTAINER_FILE, f"{shown(written, 120)} is a loop of links.")

    def _first_link(self, path: str) -> tuple[str, SourceFile] | None:
        steps = path.split("/")
        names = ["/".join(steps[:count]) for count in range(1, len(steps) + 1)]
        is_old = any(name in self._snapshot for name in names)
        if not is_old and any(name.startswith(f"{path}/") for name in self._snapshot):
            return None
        files = self._snapshot if is_old or not path else self._working_tree()
        return next(((n, files[n]) for n in names if n in files and files[n].mode == LINK), None)


def _inside(written: str, subject: str = "") -> str:
    """The path in its plain form, which is empty for the root."""
    path = posixpath.normpath(written.replace("\\", "/"))
    if _ROOTED.match(path) or path.partition("/")[0] == "..":
        subject = subject or f"The path {shown(path, 120)}"
        raise container_error(REACHES_HOST, f"{subject} leaves the repository.")
    return "" if path == "." else path
