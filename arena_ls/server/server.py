"""The language server: the state that features share, and the events that they listen to."""

import asyncio
import importlib
import logging
import pkgutil
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from arena_ls import __version__
from arena_ls.errors import ArenaError
from arena_ls.server import features
from arena_ls.server.diagnostics import Diagnostics
from arena_ls.server.documents import Document, Documents, path_of
from arena_ls.server.features import editing, results
from arena_ls.server.messages.base import Outgoing
from arena_ls.server.messages.options import ClientOptions, parse_options
from arena_ls.server.results.tracking import Results
from arena_ls.server.signals import Signal, contained
from arena_ls.server.transport.protocol import Protocol

if TYPE_CHECKING:
    from arena_ls.server.jobs import Job


_log = logging.getLogger(__name__)


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("arena-ls", __version__, protocol_cls=Protocol)
        self.options = ClientOptions()
        self.documents = Documents()
        self.jobs: list[Job] = []
        self.exit_status = 0
        self.stopping = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

        self.ready: Signal[None] = Signal()
        self.document_changed: Signal[Document] = Signal()
        """On opening too."""
        self.document_closed: Signal[Document] = Signal()
        self.files_changed: Signal[list[Path]] = Signal()
        """Files were saved, made or deleted. An empty list means that any may have been."""
        self.jobs_changed: Signal[Job] = Signal()
        """A job started or ended."""
        self.diagnostics = Diagnostics(self)
        self.results = Results(self)

        self.feature(types.INITIALIZE)(lambda params: self._initialize(params))
        self.feature(types.INITIALIZED)(lambda params: self.ready.send(None))

    def load_features(self) -> None:
        names = [f"{features.__name__}.commands"]
        for package in (editing, results):
            modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
            names += [module.name for module in modules]
        for name in names:
            with contained(name):
                if register := getattr(importlib.import_module(name), "register", None):
                    register(self)

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Runs in the background, where a failure is logged."""

        async def guarded() -> None:
            with contained(work):
                await work

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())

    def announce(self, method: str, params: Outgoing) -> None:
        """Sends one of our own notifications, to a client that asked for them."""
        if self.options.run_events:
            self.protocol.notify(method, params.to_json())

    @property
    def folders(self) -> list[Path]:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        return [path for uri in uris or [self.workspace.root_uri or ""] if (path := path_of(uri))]

    @property
    def folders_in_view(self) -> list[Path]:
        """The workspace's, and those of open files from outside it, such as the demo."""
        paths = (document.path for document in self.documents if document.path)
        return [*self.folders, *(path.parent for path in paths if not self.folder_of(path))]

    def folder_of(self, path: Path) -> Path | None:
        """The innermost workspace folder that holds the file."""
        holders = (folder for folder in self.folders if path.is_relative_to(folder))
        return max(holders, key=lambda folder: len(folder.parts), default=None)

    def stop(self, exit_status: int = 0) -> None:
        if not self.stopping.is_set():
            self.exit_status = exit_status
            self.stopping.set()

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show a message for every keystroke that meets a bug."""
        refusal = isinstance(error, JsonRpcException) and not isinstance(
            error, JsonRpcInternalError
        )
        if not refusal:
            _log.exception("A handler failed")

    def _initialize(self, params: types.InitializeParams) -> None:
        try:
            self.options = parse_options(params.initialization_options)
        except ArenaError as error:
            self.options = ClientOptions(restricted=True)
            raise JsonRpcInvalidParams(str(error)) from None
        agreed = self.workspace.position_encoding or "utf-16"
        self.documents.encoding = types.PositionEncodingKind(agreed).value
