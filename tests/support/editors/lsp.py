"""An editor, played by pytest-lsp, with the real server on the other end of its stdio.

Import the `start_editor` fixture into a test module or a conftest.py.
"""

import asyncio
import re
import time
from contextlib import suppress
from textwrap import dedent

import pytest_asyncio
from lsprotocol import types
from pygls.protocol import default_converter
from pygls.protocol.json_rpc import JsonRPCNotification
from pytest_lsp import LanguageClient, client_capabilities
from pytest_lsp.client import register_lsp_features

from tests.support.repositories import BIN, arena_environment

PATIENCE_SECONDS = 90
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@pytest_asyncio.fixture
async def start_editor():
    """`await start_editor(folder, ...)` takes the arguments of `Editor.start`."""
    editors = []

    async def start(*arguments, **settings):
        editors.append(Editor())
        await editors[-1].start(*arguments, **settings)
        return editors[-1]

    yield start
    for editor in editors:
        await editor.quit()


class Editor(LanguageClient):
    def __init__(self):
        converter = default_converter()
        converter.register_structure_hook(JsonRPCNotification, lambda data, cls: cls(**data))
        super().__init__(converter_factory=lambda: converter)
        self.texts = {}
        self.versions = {}
        self.published_versions = {}
        self.questions = []
        self.answers = []
        """Titles, or functions that give one; None dismisses. After them: the first action."""
        self.events = []
        self.changed_results = []
        self.registrations = []
        self.lens_refreshes = []
        self.log = ""
        self.expects_bugs = False

        register_lsp_features(self)
        self.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._published
        self.protocol.fm.features.update(
            {
                types.WINDOW_SHOW_MESSAGE_REQUEST: self._answer,
                types.CLIENT_REGISTER_CAPABILITY: self.registrations.append,
                types.WORKSPACE_CODE_LENS_REFRESH: self.lens_refreshes.append,
                "arena/runEvent": self.events.append,
                "arena/resultsChanged": self.changed_results.append,
            }
        )

    async def start(
        self,
        folder,
        *,
        encoding="utf-16",
        options=None,
        watching=True,
        env=None,
        command=None,
        process_id=None,
    ):
        self.encoding = encoding
        command = command or [BIN / "arena-ls"]
        # pytest-lsp's own `start_io` forwards stderr. We keep it, to check that no bug was logged.
        await super(LanguageClient, self).start_io(
            *map(str, command), env=arena_environment(**(env or {}))
        )
        self.process = self._server
        self._logging = asyncio.create_task(self._keep_log())
        capabilities = client_capabilities("neovim")
        capabilities.general.position_encodings = [encoding]
        capabilities.workspace.code_lens = types.CodeLensWorkspaceClientCapabilities(True)
        capabilities.workspace.did_change_watched_files.dynamic_registration = watching
        capabilities.text_document.publish_diagnostics.related_information = True
        self.initialization = await self.initialize_session(
            types.InitializeParams(
                capabilities=capabilities,
                process_id=process_id,
                workspace_folders=[types.WorkspaceFolder(uri=folder.as_uri(), name=folder.name)],
                initialization_options=options,
            )
        )

    async def quit(self):
        """Fails if the server logged a bug, unless the test set `expects_bugs`."""
        if self.process.returncode is None:
            with suppress(RuntimeError, ConnectionError):
                await asyncio.wait_for(self.shutdown_session(), PATIENCE_SECONDS)
        await self.stop()
        self._logging.cancel()
        assert self.expects_bugs or "Traceback" not in self.log, self.log

    def open(self, path, text=None, *, exact=False):
        """Opens the file, or shows this text, dedented, in its place. Returns the URI."""
        uri = path if isinstance(path, str) else path.as_uri()
        text = path.read_bytes().decode() if text is None else text
        self.texts[uri] = text if exact else dedent(text)
        self.versions[uri] = self.versions.get(uri, 0) + 1
        language = {"json": "json", "toml": "toml"}.get(uri.rsplit(".")[-1], "yaml")
        item = types.TextDocumentItem(uri, language, self.versions[uri], self.texts[uri])
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def close(self, uri):
        self.text_document_did_close(types.DidCloseTextDocumentParams(self.identify(uri)))

    def edit(self, uri, start, end, new):
        where = types.Range(self.position(uri, start), self.position(uri, end))
        self.texts[uri] = self.texts[uri][:start] + new + self.texts[uri][end:]
        self.versions[uri] += 1
        self.text_document_did_change(
            types.DidChangeTextDocumentParams(
                text_document=types.VersionedTextDocumentIdentifier(self.versions[uri], uri),
                content_changes=[types.TextDocumentContentChangePartial(range=where, text=new)],
            )
        )

    def replace(self, uri, old, new):
        start = self.texts[uri].index(old)
        self.edit(uri, start, start + len(old), new)

    def apply(self, uri, edits):
        spans = [(*self.span(uri, edit.range), edit.new_text) for edit in edits]
        for start, end, new in sorted(spans, reverse=True):
            self.edit(uri, start, end, new)

    def report_change(self, path, kind=types.FileChangeType.Changed):
        """Does what an editor's file watcher would."""
        change = types.FileEvent(uri=path.as_uri(), type=kind)
        self.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([change]))

    def identify(self, uri):
        return types.TextDocumentIdentifier(uri=uri)

    def position(self, uri, offset):
        *above, line = re.split(r"\r\n|\r|\n", self.texts[uri][:offset])
        codec, unit = _UNITS[self.encoding]
        return types.Position(line=len(above), character=len(line.encode(codec)) // unit)

    def span(self, uri, where):
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", self.texts[uri])
        codec, unit = _UNITS[self.encoding]
        return tuple(
            sum(map(len, lines[: at.line]))
            + len(lines[at.line].encode(codec)[: at.character * unit].decode(codec))
            for at in (where.start, where.end)
        )

    def text_at(self, uri, where):
        start, end = self.span(uri, where)
        return self.texts[uri][start:end]

    async def problems(self, uri):
        """The diagnostics of the text as it is now."""
        await self.until(lambda: self.published_versions.get(uri) == self.versions[uri])
        return list(self.diagnostics[uri])

    async def lenses(self, uri):
        params = types.CodeLensParams(text_document=self.identify(uri))
        return await self.text_document_code_lens_async(params) or []

    def coded(self, uri, code):
        return [each for each in self.diagnostics.get(uri, ()) if each.code == code]

    def line_of(self, uri, text):
        return self.position(uri, self.texts[uri].index(text)).line

    async def titles(self, uri, line):
        lenses = await self.lenses(uri)
        return [lens.command.title for lens in lenses if lens.range.start.line == line]

    async def click(self, uri, title, line=0):
        lenses = [lens for lens in await self.lenses(uri) if lens.range.start.line == line]
        [command] = [lens.command for lens in lenses if lens.command.title == title]
        return await self.execute(command.command, *command.arguments)

    async def execute(self, command, argument=None, **keys):
        params = types.ExecuteCommandParams(command=command, arguments=[argument or keys])
        return await asyncio.wait_for(self.workspace_execute_command_async(params), 600)

    async def until(self, condition):
        """Waits for the condition, plain or async, to give something true, and returns that."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            value = condition()
            if value := (await value if asyncio.iscoroutine(value) else value):
                return value
            assert time.monotonic() < deadline, f"Gave up.\n{self.diagnostics}\n{self.log}"
            await asyncio.sleep(0.01)

    def _published(self, params):
        self.diagnostics[params.uri] = params.diagnostics
        self.published_versions[params.uri] = params.version

    def _answer(self, params):
        self.questions.append(params)
        title = self.answers.pop(0) if self.answers else params.actions[0].title
        title = title() if callable(title) else title
        return title and types.MessageActionItem(title=title)

    async def _keep_log(self):
        while chunk := await self.process.stderr.read(65536):
            self.log += chunk.decode(errors="replace")
