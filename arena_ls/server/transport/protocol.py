"""Where we replace pygls' own handling of documents, commands and the exit."""

import logging
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcRequestCancelled
from pygls.protocol import LanguageServerProtocol, lsp_method

from arena_ls.errors import ArenaError, CancelledError
from arena_ls.server.messages.failures import NotRunError, command_failed, request_failed

if TYPE_CHECKING:
    from arena_ls.server.server import Server

current_command: ContextVar[types.ExecuteCommandParams] = ContextVar("current_command")

_log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    _server: "Server"

    @property
    def is_shutting_down(self) -> bool:
        """pygls then cancels every request, as if the user had."""
        return self._shutdown

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.document_changed.send(self._server.documents.open(params.text_document))

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._server.documents.change(params):
            self._server.document_changed.send(document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._server.documents.close(params.text_document.uri):
            self._server.document_closed.send(document)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: types.ExecuteCommandParams
    ) -> Any:
        """A task of its own, so that `$/cancelRequest` reaches the command."""
        commands = self.fm.commands
        if params.command not in commands:
            known = ", ".join(sorted(commands))
            raise JsonRpcInvalidParams(f"There is no command {params.command}. Try: {known}.")
        current_command.set(params)
        try:
            return await commands[params.command](list(params.arguments or []))
        except JsonRpcException:
            raise
        except CancelledError:
            raise JsonRpcRequestCancelled("Cancelled.") from None
        except NotRunError as error:
            raise request_failed(str(error), error.reason) from None
        except (ArenaError, OSError) as error:
            raise command_failed(error, self._server.folders_in_view) from None
        except Exception as error:
            _log.exception("%s failed", params.command)
            message = f"{params.command} hit a bug in arena-ls: {error!r}. See the server's log."
            raise request_failed(message, "bug") from None

    @lsp_method(types.EXIT)
    def lsp_exit(self, *args: Any) -> None:  # type: ignore[override]
        self._server.stop(0 if self._shutdown else 1)
