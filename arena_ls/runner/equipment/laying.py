"""Lays a variant's files over the workspace, and keeps them out of its patch."""

import os
import tempfile
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from arena_ls.agents.equipment.placement import Overlay
from arena_ls.agents.home.instructions import matching_paths
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.objects import EXECUTABLE, LINK, REGULAR, Blob, Edits
from arena_ls.repository.patches.merging import merged_text


class LaidOverlay:
    """Restoring the workspace takes it away again, so no judge and no other variant meets it."""

    def __init__(self, workspace: Workspace, overlay: Overlay) -> None:
        self._workspace = workspace
        self._laid: Edits = {}
        self._instructions: Collection[str] = ()
        if overlay:
            self._instructions = self._files_matching(overlay)
            edits = dict.fromkeys(self._instructions) | self._stored(overlay)
            self._laid = workspace.amend(edits)

    def with_overlay(self, edits: Edits) -> Edits:
        """An earlier attempt's edits, as they must be written over the overlay."""
        files = self._workspace.files
        return {
            path: self._merged(blob, files.get(path), self._laid[path]) or blob
            if path in self._laid
            else blob
            for path, blob in edits.items()
        }

    def without_overlay(self, edits: Edits) -> tuple[Edits, list[str]]:
        """The agent's own edits, and the overlay's files in which some had to be left out.

        Where the overlay changes a file of the repository, the agent may still need to edit it.
        Those of its lines that stand apart from the overlay's are kept.
        """
        own = {path: blob for path, blob in edits.items() if path not in self._laid}
        lost = []
        for path, laid in self._laid.items():
            if path not in edits or edits[path] == laid:
                continue
            original = self._workspace.files.get(path)
            if path in self._instructions:
                lost.append(path)
            elif laid == original:
                own[path] = edits[path]
            elif merged := self._merged(edits[path], laid, original):
                own[path] = merged
            else:
                lost.append(path)
        return own, sorted(lost)

    def _merged(self, edited: Blob | None, base: Blob | None, other: Blob | None) -> Blob | None:
        """`other`, with the change from `base` to `edited`. None if that cannot be made."""
        if not (edited and base and other) or LINK in (edited.mode, base.mode, other.mode):
            return None
        store = self._workspace.store
        texts = [store.read(blob) for blob in (other, base, edited)]
        content = None if any(b"\0" in text for text in texts) else merged_text(store, *texts)
        return None if content is None else store.put(content, other.mode)

    def _files_matching(self, overlay: Overlay) -> set[str]:
        root, files = self._workspace.root, set()
        for path in matching_paths(root, overlay.removed):
            is_folder = path.is_dir() and not path.is_symlink()
            inside = path.rglob("*") if is_folder else [path]
            files |= {
                self._reached(each.relative_to(root).as_posix())
                for each in inside
                if each.is_symlink() or each.is_file()
            }
        return files

    def _stored(self, overlay: Overlay) -> dict[str, Blob | None]:
        store, files = self._workspace.store, list(overlay.files.items())
        with tempfile.TemporaryDirectory(dir=store.folder) as folder:
            for number, (_, file) in enumerate(files):
                Path(folder, str(number)).write_bytes(file.content if file else b"")
            blobs = store.add(Path(folder), list(map(str, range(len(files)))))
        return {
            self._reached(path): file
            and Blob(EXECUTABLE if file.executable else REGULAR, blobs[str(number)].oid)
            for number, (path, file) in enumerate(files)
        }

    def _reached(self, path: str) -> str:
        """A folder such as `.claude/skills` is often a link, which must go on working."""
        root, name = self._workspace.root.resolve(), PurePosixPath(path)
        folder = Path(os.path.realpath(root / name.parent))
        is_inside = folder.is_relative_to(root) and ".git" not in folder.relative_to(root).parts
        return (folder.relative_to(root) / name.name).as_posix() if is_inside else path
