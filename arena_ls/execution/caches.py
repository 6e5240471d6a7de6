"""Where package managers write, so that no trial can leave anything for the next.

In the sandbox the user's own caches are read-only. What merely saves time goes to the temporary
folder. What setup installs for later commands goes into the workspace, like `node_modules`, and
so is put back with the rest of the prepared state.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.ecosystems.toolchain import Store
from arena_ls.system.files import remove_tree

CACHE = ".cache"
INSTALLED = Path(".arena", "installed")
INSTALLED_PROGRAMS = tuple(
    INSTALLED / folder for each in TOOLCHAINS for folder in each.installed_programs
)


def installer_settings(*, network: bool) -> dict[str, str]:
    """The variables that hold with or without the sandbox."""
    settings = (each.installer_settings(network) for each in TOOLCHAINS if each.installer_settings)
    return {name: value for each in settings for name, value in each.items()}


def hooks_that_write() -> list[Path]:
    return [
        path for each in TOOLCHAINS if each.hooks_that_write for path in each.hooks_that_write()
    ]


def keep_only_build_caches(temp: Path) -> bool:
    """Removes all else from the temporary folder. False if it has none."""
    names = {name for each in TOOLCHAINS for name in each.build_caches}
    for folder, kept in ((temp, {CACHE}), (temp / CACHE, names)):
        if folder.is_symlink() or not folder.is_dir():
            return False
        folder.chmod(0o700)
        for path in list(folder.iterdir()):
            if path.name not in kept or path.is_symlink():
                remove_tree(path)
    # An ecosystem's settings may make its folder for any project, with only links in it.
    files = (Path(folder, name) for folder, _, names in os.walk(temp) for name in names)
    return any(not file.is_symlink() for file in files)


class SandboxCaches:
    """The `CacheFolders` of one command."""

    def __init__(self, root: Path, temp: Path, host: Mapping[str, str], *, network: bool) -> None:
        self.root, self._temp, self.host, self.network = root, temp, host, network
        self.cache, self.installed = temp / CACHE, root / INSTALLED
        self.home = Path(host.get("HOME") or Path.home())

    def variables(self) -> dict[str, str]:
        """Also makes the few links that these variables rely on."""
        variables = {"XDG_CACHE_HOME": str(self.cache)}
        for toolchain in TOOLCHAINS:
            variables |= {store.variable: str(self._place_of(store)) for store in toolchain.stores}
            if toolchain.sandbox_settings:
                variables.update(toolchain.sandbox_settings(self))
        return variables

    def _place_of(self, store: Store) -> Path:
        users = Path(self.host.get(store.variable) or self.home / store.default)
        ours = self.installed / store.name
        if not self.network:
            return ours if any(os.access(ours / sign, os.F_OK) for sign in store.signs) else users
        for pattern in store.borrowed:
            for path in users.glob(pattern):
                self.link(ours / path.relative_to(users), path)
        return ours

    def link(self, link: Path, target: Path) -> None:
        if self.make_folder(link.parent):
            with suppress(OSError):
                link.symlink_to(target)

    def create(self, file: Path, content: bytes) -> None:
        if self.make_folder(file.parent):
            # Exclusive creation follows no link that a command may have left here.
            with suppress(OSError), file.open("xb") as opened:
                opened.write(content)

    def make_folder(self, folder: Path) -> bool:
        """We are outside the sandbox, so a link left by a command must not lead us anywhere."""
        base = self._temp if folder.is_relative_to(self._temp) else self.root
        with suppress(OSError):
            if Path(os.path.realpath(folder)) == base.resolve() / folder.relative_to(base):
                folder.mkdir(parents=True, exist_ok=True)
                return True
        return False
