"""Where a network cannot be sealed, a sealed run is refused. It never runs open instead."""

import os
from collections.abc import Iterable

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.protocol import Backend
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.network.upstream import check_proxy_variables
from arena_ls.pack.model import Pack
from arena_ls.remedies import Remedy
from arena_ls.settings.user import SandboxMode


class CannotSealError(ArenaError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause, remedy=Remedy("open-network"))
        self.args = (f"The network cannot be sealed here, so no agent was started. {cause}",)
        self.cause = cause

    def __reduce__(self) -> tuple[object, ...]:
        # A cluster's worker sends its errors back pickled.
        return CannotSealError, (self.cause,)


def check_sealable(starter: Backend | Launcher) -> None:
    try:
        with starter.open_network() as network, network.socket():
            check_proxy_variables(os.environ)
    except NoNetworkError as error:
        raise CannotSealError(error.problem) from None
    except OSError as error:
        raise CannotSealError(f"{error}.") from None


def check_sealable_ahead(packs: Iterable[Pack], sandbox: SandboxMode | None) -> None:
    """Before any snapshot is taken. A pack's container is checked once it is there."""
    if sandbox == "off" or any(pack.container is None for pack in packs):
        check_sealable(choose_backend("auto" if sandbox == "require" else sandbox))
