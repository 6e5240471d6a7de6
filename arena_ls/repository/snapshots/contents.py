"""Streams the content of a user's files, from disk or from git, into a private store."""

import hashlib
import io
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from arena_ls.errors import ArenaError
from arena_ls.repository.git import (
    PartialCloneError,
    finish_git,
    is_partial_clone,
    read_git,
    start_reading,
)
from arena_ls.repository.listing import SourceFile
from arena_ls.repository.objects import LINK, Blob, ObjectStore
from arena_ls.system.cancellation import Cancellation
from arena_ls.text.decoding import exact_bytes

_CHUNK = 1 << 20
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n")
_LFS_POINTER_LIMIT = 200


class Contents:
    """Reads source files through one `git cat-file` per repository."""

    def __init__(self) -> None:
        self._readers: dict[Path, subprocess.Popen[bytes]] = {}
        self._lfs_folders: dict[Path, Path] = {}

    def close(self) -> None:
        for reader in self._readers.values():
            reader.kill()
            reader.communicate()

    def read(self, path: str, file: SourceFile, limit: int) -> bytes | None:
        """The content, or None if it is longer than the limit."""
        with self.open(path, file) as (size, stream):
            if size <= limit:
                return stream.read(size)
            if file.oid:
                for _ in _chunks(path, size, stream):
                    pass
            return None

    def start(self, path: str, file: SourceFile) -> bytes:
        """What `import_tree` shows to `leave_out`."""
        with self.open(path, file) as (size, stream):
            chunks = _chunks(path, size, stream)
            start = next(chunks, b"")
            for _ in chunks if file.oid else ():
                pass
            return start

    def blob(self, path: str, file: SourceFile) -> Blob:
        """What `import_tree` would store."""
        with self.open(path, file) as (size, stream):
            oid = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
            for chunk in _chunks(path, size, stream):
                oid.update(chunk)
        return Blob(file.mode, oid.hexdigest())

    @contextmanager
    def open(self, path: str, file: SourceFile) -> Iterator[tuple[int, IO[bytes]]]:
        """The size and a stream, from which the caller must take exactly that many bytes."""
        if file.oid is None:
            with _open_on_disk(f"{file.repository}/{path}", file.mode) as opened:
                yield opened
            return
        size, stream = self._request(path, file)
        if size > _LFS_POINTER_LIMIT:
            yield size, stream
        else:
            content = stream.read(size)
            if large := self._lfs_object(file.repository, content):
                with _open_on_disk(str(large), file.mode) as opened:
                    yield opened
            else:
                yield size, io.BytesIO(content)
        stream.read(1)

    def _request(self, path: str, file: SourceFile) -> tuple[int, IO[bytes]]:
        if file.repository not in self._readers:
            self._readers[file.repository] = start_reading(file.repository, "cat-file", "--batch")
        reader = self._readers[file.repository]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{file.oid}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3:
            problem = f"{file.repository} does not hold the content of {path} at that commit."
            if is_partial_clone(file.repository):
                raise PartialCloneError(file.repository, problem)
            raise ArenaError(f"{problem} `git fsck` shows what is damaged.")
        return int(header[2]), reader.stdout

    def _lfs_object(self, repository: Path, content: bytes) -> Path | None:
        """Without a local copy a pointer stays a pointer, as it does in the user's checkout."""
        if not (pointer := _LFS_POINTER.fullmatch(content)):
            return None
        if repository not in self._lfs_folders:
            common = os.fsdecode(read_git(repository, "rev-parse", "--git-common-dir")).strip()
            self._lfs_folders[repository] = repository / common / "lfs" / "objects"
        name = pointer[1].decode()
        large = self._lfs_folders[repository] / name[:2] / name[2:4] / name
        return large if large.is_file() else None


def import_tree(
    store: ObjectStore,
    files: Mapping[str, SourceFile],
    contents: Contents,
    cancellation: Cancellation,
    leave_out: Callable[[bytes], bool] = lambda start: False,
) -> str:
    """Stores the files as one pack, which is far cheaper than an object each. Gives their tree.

    `leave_out` is shown the start of each file here, so that none has to be read twice.
    """
    options = ("--quiet", "--force", "--done", "--depth=0", "--big-file-threshold=8m")
    importer = store.start("fast-import", *options)
    sink = importer.stdin
    assert sink
    try:
        with suppress(BrokenPipeError):
            sink.write(b"commit refs/heads/import\ncommitter arena <> 0 +0000\ndata 0\n")
            for path in sorted(files):
                cancellation.check()
                with contents.open(path, files[path]) as (size, stream):
                    chunks = _chunks(path, size, stream)
                    start = next(chunks, b"")
                    if leave_out(start):
                        for _ in chunks:
                            pass
                        continue
                    mode = files[path].mode.encode()
                    sink.write(b"M %s inline %s\ndata %d\n" % (mode, _quoted(path), size))
                    sink.write(start)
                    sink.writelines(chunks)
            sink.write(b"\ndone\n")
            sink.flush()
    except BaseException:
        importer.kill()
        with suppress(OSError):
            sink.close()
        importer.wait()
        raise
    if importer.poll() is not None:
        with suppress(OSError):
            sink.close()
        importer.stdin = None
    finish_git(importer)
    return store.git("rev-parse", "refs/heads/import^{tree}").decode().strip()


@contextmanager
def _open_on_disk(path: str, mode: str) -> Iterator[tuple[int, IO[bytes]]]:
    # Plain strings: building a Path for each of 50,000 files costs more than reading them.
    try:
        if mode == LINK:
            target = os.fsencode(os.readlink(path))  # noqa: PTH115
            size, stream = len(target), io.BytesIO(target)
            opened: IO[bytes] = stream
        else:
            opened = open(path, "rb")  # noqa: PTH123, SIM115
            size = os.fstat(opened.fileno()).st_size
    except OSError as error:
        raise ArenaError(
            f"Cannot read {path}: {error.strerror}. Make it readable, or ignore it in git."
        ) from None
    with opened:
        yield size, opened


def _chunks(path: str, size: int, stream: IO[bytes]) -> Iterator[bytes]:
    while size:
        chunk = stream.read(min(size, _CHUNK))
        if not chunk:
            raise ArenaError(f"{path} changed while the snapshot was being taken. Try again.")
        size -= len(chunk)
        yield chunk


def _quoted(path: str) -> bytes:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return exact_bytes(f'"{escaped}"')
