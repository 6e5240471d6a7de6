"""The former home of these names, which the transport and the workspace still import."""

from arena_ls.server.messages.base import Arguments
from arena_ls.server.messages.failures import NotRunError, command_failed, request_failed

__all__ = ["Arguments", "NotRunError", "command_failed", "request_failed"]
