"""Where package managers write, so that no trial can leave anything for the next.

In the sandbox the user's own caches are read-only. What merely saves time goes to the temporary
folder. What setup installs for later commands goes into the workspace, like `node_modules`, and
so is put back with the rest of the prepared state.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

INSTALLED = Path(".arena", "installed")
INSTALLED_PROGRAMS = (INSTALLED / "python" / "bin", INSTALLED / "cargo" / "bin")


class _Store(NamedTuple):
    variable: str
    name: str
    default: str
    """The user's own store, from the home folder."""
    borrowed: tuple[str, ...] = ()
    """Globs of what the workspace's store links to in the user's own."""
    signs: tuple[str, ...] = ("",)
    """What shows that setup has filled the workspace's store."""


_STORES = (
    _Store("CARGO_HOME", "cargo", ".cargo", ("config*", "credentials*"), ("registry", "git")),
    _Store("COREPACK_HOME", "corepack", ".cache/node/corepack", ("v1/*/*",)),
    _Store("GRADLE_USER_HOME", "gradle", ".gradle", ("gradle.properties", "init.d")),
    _Store("PLAYWRIGHT_BROWSERS_PATH", "playwright", ".cache/ms-playwright", ("*-*",)),
    _Store("UV_PYTHON_INSTALL_DIR", "uv-python", ".local/share/uv/python", ("*-*",)),
)


def installer_settings(*, network: bool) -> dict[str, str]:
    """What holds with or without the sandbox."""
    # An edit to a hard-linked file would reach the store, and every later install from it.
    copying = _for_pnpm("package_import_method", "clone-or-copy") if network else {}
    return copying | {
        "UV_LINK_MODE": "copy",
        # An environment elsewhere would be no part of the prepared state.
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
        "PIPENV_VENV_IN_PROJECT": "1",
    }


def hooks_that_write() -> list[Path]:
    """After `pip install`, pyenv rewrites its shims, and fails the command if it cannot."""
    return [Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv", "pyenv.d", "exec")]


class SandboxCaches:
    def __init__(self, root: Path, temp: Path, host: Mapping[str, str], *, network: bool) -> None:
        self._root, self._temp, self._host, self._network = root, temp, host, network
        self._cache, self._installed = temp / ".cache", root / INSTALLED
        self._home = Path(host.get("HOME") or Path.home())

    def variables(self) -> dict[str, str]:
        """Also lays out the few links that these variables rely on."""
        variables = {
            "XDG_CACHE_HOME": str(self._cache),
            "npm_config_cache": str(self._cache / "npm"),
            "UV_TOOL_DIR": str(self._cache / "uv-tools"),
            "YARN_GLOBAL_FOLDER": str(self._installed / "yarn"),
        }
        if self._network:
            variables |= _for_pnpm("store_dir", str(self._cache / "pnpm"))
        elif os.access(self._root / ".venv", os.F_OK):
            # Setup made the environment; `uv run` could only fail at refreshing it.
            variables["UV_NO_SYNC"] = "1"
        stores = {store.variable: str(self._place_of(store)) for store in _STORES}
        return variables | stores | self._pip() | self._go()

    def _place_of(self, store: _Store) -> Path:
        users = Path(self._host.get(store.variable) or self._home / store.default)
        ours = self._installed / store.name
        if not self._network:
            return ours if any(os.access(ours / sign, os.F_OK) for sign in store.signs) else users
        for pattern in store.borrowed:
            for path in users.glob(pattern):
                self._link(ours / path.relative_to(users), path)
        return ours

    def _pip(self) -> dict[str, str]:
        """Outside a virtual environment, pip falls back to the user's site, which we move."""
        ours, users = self._installed / "python", self._home / ".local"
        if not self._network and not os.access(ours, os.F_OK):
            return {}
        for site in users.glob("lib/python*/site-packages"):
            if self._make_folder(folder := ours / site.relative_to(users)):
                # Exclusive creation follows no link that a command may have left here.
                with suppress(OSError), (folder / "users-own.pth").open("xb") as file:
                    file.write(f"import site; site.addsitedir({str(site)!a})\n".encode())
        return {"PYTHONUSERBASE": str(ours)}

    def _go(self) -> dict[str, str]:
        """Only the archives stay in the workspace: `gofmt -l .` would walk unpacked modules."""
        modules, archives = self._cache / "go-modules", self._installed / "go"
        is_go = any(self._root.glob("go.mod")) or any(self._root.glob("*/go.mod"))
        if is_go and self._make_folder(archives):
            self._link(modules / "cache", archives)
        variables = {"GOMODCACHE": str(modules)}
        go_path = Path(self._host.get("GOPATH", "").partition(os.pathsep)[0] or self._home / "go")
        users = Path(self._host.get("GOMODCACHE") or go_path / "pkg" / "mod") / "cache" / "download"
        if not self._network and users.is_absolute():
            variables["GOPROXY"] = f"{users.as_uri()},off"
        return variables

    def _link(self, link: Path, target: Path) -> None:
        if self._make_folder(link.parent):
            with suppress(OSError):
                link.symlink_to(target)

    def _make_folder(self, folder: Path) -> bool:
        """We are outside the sandbox, so a link left by a command must not lead us anywhere."""
        base = self._temp if folder.is_relative_to(self._temp) else self._root
        with suppress(OSError):
            if Path(os.path.realpath(folder)) == base.resolve() / folder.relative_to(base):
                folder.mkdir(parents=True, exist_ok=True)
                return True
        return False


def _for_pnpm(setting: str, value: str) -> dict[str, str]:
    """pnpm changed its prefix in version 11."""
    return {f"{prefix}_config_{setting}": value for prefix in ("npm", "pnpm")}
