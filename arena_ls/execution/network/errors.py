"""Why a private network cannot be had."""

from typing import Literal

from arena_ls.errors import ArenaError

NoNetworkReason = Literal["unsandboxed", "refused", "no-sockets", "lost"]
"""The backend isolates nothing; the system does not let us make or join a network; the network
works, but this process cannot reach into it; or it was closed, or its holder was killed."""


class NoNetworkError(ArenaError):
    def __init__(self, reason: NoNetworkReason, message: str) -> None:
        super().__init__(message)
        self.reason: NoNetworkReason = reason

    def __reduce__(self) -> tuple[type["NoNetworkError"], tuple[NoNetworkReason, str]]:
        return type(self), (self.reason, self.problem)
