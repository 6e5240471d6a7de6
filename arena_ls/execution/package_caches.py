"""Downloads that outlast a workspace. Only the setup of an untouched snapshot is lent them."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.execution.backends.protocol import Backend, BackendWrapper, Launch
from arena_ls.execution.caches import CACHE, INSTALLED, SandboxCaches
from arena_ls.execution.process.command import Completed
from arena_ls.system.files import remove_tree
from arena_ls.system.folders import packages_folder

_IN_USE = "in-use"
"""Left behind by a setup that was killed, whose half-written files a tool might trust."""


class PackageCache:
    """Has one user at a time, since not every package manager can share its cache."""

    def __init__(self, folder: Path, root: Path, temp: Path) -> None:
        self.may_be_damaged = False
        self._caches = folder / "caches"
        self._downloads = folder / "downloads"
        self._folders = SandboxCaches(root, temp, {}, network=True)
        self._links = [temp / CACHE / name for each in TOOLCHAINS for name in each.package_caches]

    def attach(self) -> None:
        """Links keep each cache's path the same with and without us, which pnpm insists on."""
        self._caches.mkdir(parents=True, exist_ok=True)
        for link in self._links:
            target = self._caches / "-".join(link.relative_to(self._folders.cache).parts)
            with suppress(OSError):
                target.mkdir(exist_ok=True)
                self._folders.link(link, target)

    def shown_by(self, backend: Backend) -> Backend:
        return _BackendWithCache(backend, self._caches)

    def lend_downloads(self) -> None:
        for kept, installed, wanted in self._stores():
            for file, copy in _outdated(kept, installed, wanted):
                if self._folders.make_folder(copy.parent) and not os.path.lexists(copy):
                    shutil.copy2(file, copy)

    def keep_downloads(self) -> None:
        try:
            for kept, installed, wanted in self._stores():
                for file, copy in _outdated(installed, kept, wanted):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.unlink(missing_ok=True)
                    shutil.copy2(file, copy)
        except OSError:
            self.may_be_damaged = True

    def _stores(self) -> Iterator[tuple[Path, Path, Callable[[str], bool]]]:
        root = self._folders.root
        for downloads in (downloads for each in TOOLCHAINS for downloads in each.downloads):
            kept, installed = (
                base / downloads.folder for base in (self._downloads, root / INSTALLED)
            )
            # We are outside the sandbox, so a link that setup left must not lead us anywhere.
            is_direct = (
                Path(os.path.realpath(installed)) == root.resolve() / INSTALLED / downloads.folder
            )
            if is_direct and (kept.is_dir() or installed.is_dir()):
                yield kept, installed, downloads.wanted(root)


class _BackendWithCache(BackendWrapper):
    def __init__(self, backend: Backend, folder: Path) -> None:
        super().__init__(backend)
        self._folder = folder

    def run(self, launch: Launch) -> Completed:
        mounts = replace(launch.mounts, writable=(*launch.mounts.writable, self._folder))
        return self._backend.run(replace(launch, mounts=mounts))


@contextmanager
def package_cache(scope: str, root: Path, temp: Path) -> Iterator[PackageCache | None]:
    """The scope's first cache that no other setup is using. None if we cannot write one."""
    with ExitStack() as lock:
        try:
            folder = _take_free_folder(scope, lock)
            cache = PackageCache(folder, root, temp)
        except OSError:
            yield None
            return
        cache.attach()
        yield cache
        if not cache.may_be_damaged:
            (folder / _IN_USE).unlink(missing_ok=True)


def idle_package_caches() -> Iterator[Path]:
    """Each stays locked until the next is asked for, so that it can be removed."""
    for folder in sorted(packages_folder().glob("*/*[0-9]")):
        with suppress(Timeout), _lock_of(folder):
            yield folder


def _take_free_folder(scope: str, locks: ExitStack) -> Path:
    # Packages from a private registry are not for the machine's other users.
    packages_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    (packages_folder() / scope).mkdir(exist_ok=True)
    for number in count():
        folder = packages_folder() / scope / str(number)
        with suppress(Timeout):
            locks.enter_context(_lock_of(folder))
            break
    if (folder / _IN_USE).exists():
        remove_tree(folder)
    folder.mkdir(exist_ok=True)
    (folder / _IN_USE).touch()
    return folder


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)


def _outdated(
    source: Path, target: Path, wanted: Callable[[str], bool]
) -> Iterator[tuple[Path, Path]]:
    """Each wanted regular file that the target lacks or has in another version, and its place."""
    for folder, _, names in os.walk(source):
        prefix = Path(folder).relative_to(source)
        for path in (prefix / name for name in names):
            if wanted(path.as_posix()):
                version = _version(source / path)
                if version and version != _version(target / path):
                    yield source / path, target / path


def _version(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.lstat()
        if stat.S_ISREG(status.st_mode):
            return status.st_size, status.st_mtime_ns
    return None
