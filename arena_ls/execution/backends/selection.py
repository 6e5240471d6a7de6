"""Chooses the backend that the sandbox setting asks for."""

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.bubblewrap import find_bubblewrap
from arena_ls.execution.backends.host import HostBackend
from arena_ls.execution.backends.protocol import Backend
from arena_ls.remedies import Remedy
from arena_ls.settings.user import SandboxMode, sandbox_mode


def choose_backend(mode: SandboxMode | None = None) -> Backend:
    """None leaves the mode to the user's own settings."""
    mode = mode or sandbox_mode()
    if mode == "off":
        return HostBackend()
    backend = find_bubblewrap()
    if mode == "require" and not backend.isolates:
        raise ArenaError(backend.note, remedy=Remedy("relax-sandbox"))
    return backend
