"""Checking the Dockerfile or the devcontainer that a pack names."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from arena_ls.authoring.rules.repository.named_paths import normal
from arena_ls.authoring.rules.repository.near_paths import KnownFiles, likeliest
from arena_ls.pack.checks.structure import Structure, Value
from arena_ls.pack.containers.problems import MISSING_CONTAINER_FILE, ContainerFileError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.findings import Finding, shown
from arena_ls.pack.syntax.editing import retyping
from arena_ls.repository.listing import SourceFile
from arena_ls.repository.snapshots.container_files import Listing, find_container
from arena_ls.repository.snapshots.contents import Contents


class _WatchedContents(Contents):
    """Which files matter shows only as they are read: a devcontainer names its Dockerfile."""

    def __init__(self, watched: set[Path]) -> None:
        super().__init__()
        self._watched = watched

    def read(self, path: str, file: SourceFile, limit: int) -> bytes | None:
        if file.oid is None:
            self._watched.add(file.repository / path)
        return super().read(path, file, limit)


def check_container(
    pack: Structure,
    folder: Path,
    source: Path,
    files: Listing,
    working_tree: Callable[[], Listing],
    watched: set[Path],
) -> Iterator[Finding]:
    """`folder` is the pack's."""
    key = next((key for key in ("dockerfile", "devcontainer") if pack.valid("container", key)), "")
    if not key:
        return
    file, context = pack.values["container", key], pack.valid("container", "context")
    named = {key: file.node.text, "context": context and context.node.text}
    try:
        with closing(_WatchedContents(watched)) as contents:
            container = ContainerSource.model_validate(named)
            find_container(container, source.name, files, working_tree, contents)
    except ContainerFileError as error:
        for rule, message in error.problems:
            if rule is not MISSING_CONTAINER_FILE:
                yield rule.at(file.token, message)
                continue
            known = KnownFiles({*files, *working_tree()})
            missing = context if context and normal(file.node.text) in known else file
            meant = _meant(missing, os.path.relpath(folder, source), known)
            if meant:
                message += f" Did you mean {shown(meant, 120)}?"
            yield rule.at(missing.token, message, retyping(missing.node, meant) if meant else None)


def _meant(value: Value, pack_folder: str, known: KnownFiles) -> str | None:
    """The path may be written from the pack's folder, or be mistyped."""
    path = normal(value.node.text)
    if path in known or known.has_folder(path):
        return None
    beside = normal(posixpath.join(pack_folder, path))
    if beside in known or known.has_folder(beside):
        return beside
    return known.misspelt_as(path, likeliest) or known.misplaced_as(path)
