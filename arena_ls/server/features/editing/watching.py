"""Learns that files changed: from the editor where it can tell, and otherwise by asking again."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from arena_ls.ecosystems.files import GENERATED, INSTALL_FOLDERS
from arena_ls.server.documents import path_of
from arena_ls.server.server import Server
from arena_ls.server.workspace.working_files import catch_up_all, note_changes

_SETTLE_SECONDS = 0.2
_UNWATCHED_SECONDS = 3
# Without a watcher, looking again may take this share of one core, and git a third as much again.
_UNWATCHED_SHARE = 0.0035
_SECONDS_FOR_A_PACK = 0.0005
# A watcher can miss changes: editors exclude folders from it, and drop events in a burst.
_WATCHED_SECONDS = 120
_NOISE = frozenset({".arena", *INSTALL_FOLDERS, *GENERATED})
_ANY_FILE = types.FileOperationRegistrationOptions(
    filters=[types.FileOperationFilter(types.FileOperationPattern(glob="**/*"), scheme="file")]
)


def register(server: Server) -> None:
    changes = _Changes(server)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def watched(params: types.DidChangeWatchedFilesParams) -> None:
        changes.add([change.uri for change in params.changes])

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        changes.add([params.text_document.uri])

    @server.feature(types.WORKSPACE_DID_DELETE_FILES, _ANY_FILE)
    def deleted(params: types.DeleteFilesParams) -> None:
        changes.add([file.uri for file in params.files])

    @server.feature(types.WORKSPACE_DID_RENAME_FILES, _ANY_FILE)
    def renamed(params: types.RenameFilesParams) -> None:
        changes.add([uri for file in params.files for uri in (file.old_uri, file.new_uri)])

    server.ready.connect(lambda _: server.spawn(_watch(server)))


class _Changes:
    """Gathers a burst of changes, such as a checkout's, into one."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._paths: set[Path] = set()

    def add(self, uris: list[str]) -> None:
        paths = {path for uri in uris if (path := path_of(uri)) and self._matters(path)}
        if paths and not self._paths:
            asyncio.get_running_loop().call_later(_SETTLE_SECONDS, self._send)
        self._paths |= paths

    def _matters(self, path: Path) -> bool:
        parts = path.relative_to(self._server.folder_of(path) or path.parent).parts
        if ".git" in parts:
            # Editors run `git status` all the time, which rewrites the index.
            return path.suffix != ".lock" and bool({"HEAD", "refs", "packed-refs"} & {*parts})
        return _NOISE.isdisjoint(parts)

    def _send(self) -> None:
        paths, self._paths = self._paths, set()
        for document in self._server.documents:
            # An editor keeps a deleted or renamed file open for a while, unseen.
            if document.path and not paths.isdisjoint([document.path, *document.path.parents]):
                if document.path.exists():
                    self._server.diagnostics.restore(document)
                else:
                    self._server.diagnostics.withdraw(document)
        note_changes(paths)
        self._server.files_changed.send(sorted(paths))


async def _watch(server: Server) -> None:
    watching = await _ask_editor_to_watch(server)
    looked, cost = time.monotonic(), 0.0
    while True:
        await asyncio.sleep(_UNWATCHED_SECONDS)
        packs = [each.path for each in server.documents if each.path and each.kind == "pack"]
        packs += server.results.closed_packs
        places = {*packs, *filter(None, map(server.results.source_of, packs))}
        # An editor watches only its workspace folders.
        watched = server.folders if watching else []
        watched += [folder.resolve() for folder in watched]
        is_watched = all(any(map(place.is_relative_to, watched)) for place in places)
        pause = max(cost / _UNWATCHED_SHARE, _WATCHED_SECONDS if is_watched else 0)
        if places and time.monotonic() - looked >= pause:
            cost = await asyncio.to_thread(_look_again) + len(packs) * _SECONDS_FOR_A_PACK
            server.files_changed.send([])
            looked = time.monotonic()


def _look_again() -> float:
    """Gives the CPU time that it took, less that of git."""
    began = time.thread_time()
    note_changes([])
    catch_up_all()
    return time.thread_time() - began


async def _ask_editor_to_watch(server: Server) -> bool:
    workspace = server.client_capabilities.workspace
    able = workspace and workspace.did_change_watched_files
    if able and able.dynamic_registration:
        registration = types.Registration(
            id="arena-files",
            method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            register_options={"watchers": [{"globPattern": "**/*"}]},
        )
        with suppress(JsonRpcException):
            await server.client_register_capability_async(types.RegistrationParams([registration]))
            return True
    return False
