"""A private git object store. It keeps exact bytes: no filter, no line-ending conversion."""

import io
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from arena_ls.ecosystems.files import GENERATED, INSTALL_FOLDERS
from arena_ls.repository.git import NO_FILE, finish_git, join_names, split_names, start_git
from arena_ls.system.platform import WINDOWS

REGULAR, EXECUTABLE, LINK = "100644", "100755", "120000"

# Dependencies and caches are never part of a snapshot or a patch unless they are tracked, whether
# or not the repository remembers to ignore them.
ALWAYS_IGNORED = (*INSTALL_FOLDERS, *GENERATED, ".agentarena", ".arena")

_CONFIG = f"""\
[core]
\trepositoryformatversion = 0
\tautocrlf = false
\tfsmonitor = false
\tquotePath = false
\tlongpaths = true
\tcompression = 1
\thooksPath = .git/hooks
\texcludesFile = {NO_FILE}
\tattributesFile = {NO_FILE}
[user]
\tname = arena
\temail = arena@localhost
[commit]
\tgpgSign = false
[gc]
\tauto = 0
[fastimport]
\tunpackLimit = 0
"""
# `git init` finds this out for itself. Without it, every script would show as changed.
_WITHOUT_MODES = "[core]\n\tfileMode = false\n\tsymlinks = false\n"


class Blob(NamedTuple):
    mode: str
    oid: str


Files = Mapping[str, Blob]
Edits = Mapping[str, Blob | None]
"""New content by path; None deletes."""


def make_git_folder(folder: Path, ignored: Sequence[str] = ()) -> None:
    """What `git init` would make, without the user's templates, hooks and filters."""
    for name in ("objects/pack", "objects/info", "refs/heads", "info"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    (folder / "config").write_bytes((_CONFIG + (_WITHOUT_MODES if WINDOWS else "")).encode())
    (folder / "info/exclude").write_bytes("\n".join((*ignored, *ALWAYS_IGNORED, "")).encode())
    (folder / "info/attributes").write_bytes(
        b"* -text -eol -filter -ident -working-tree-encoding !diff\n"
    )


class ObjectStore:
    """Each operation builds an index of just the files concerned, so its cost follows the edit."""

    def __init__(
        self, folder: Path, borrowed: Sequence[Path] = (), ignored: Sequence[str] = ()
    ) -> None:
        self.folder = folder
        self.ignored = ignored
        make_git_folder(folder, ignored)
        self.borrow(borrowed)

    def borrow(self, borrowed: Sequence[Path]) -> None:
        """Reads from these folders of objects too, in place of any earlier ones."""
        alternates = "".join(f"{objects}\n" for objects in borrowed)
        (self.folder / "objects/info/alternates").write_bytes(os.fsencode(alternates))

    def start(
        self,
        *arguments: str,
        index: Path | None = None,
        work_tree: Path | None = None,
        stdout: IO[bytes] | int = subprocess.PIPE,
    ) -> "subprocess.Popen[bytes]":
        variables = {
            "GIT_DIR": str(self.folder),
            "GIT_WORK_TREE": str(work_tree or self.folder / "refs"),
            "GIT_INDEX_FILE": str(index or self.folder / "index"),
            "GIT_CONFIG_GLOBAL": NO_FILE,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_AUTHOR_DATE": "2000-01-01T00:00:00Z",
            "GIT_COMMITTER_DATE": "2000-01-01T00:00:00Z",
        }
        return start_git(arguments, Path(variables["GIT_WORK_TREE"]), variables, stdout)

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        index: Path | None = None,
        work_tree: Path | None = None,
    ) -> bytes:
        return finish_git(self.start(*arguments, index=index, work_tree=work_tree), stdin)

    def read(self, blob: Blob) -> bytes:
        return self.git("cat-file", "blob", blob.oid)

    def read_many(self, blobs: Sequence[Blob], limit: int) -> dict[Blob, bytes]:
        """The content of those that are no longer than the limit."""
        if not blobs:
            return {}
        sizes = self.git("cat-file", "--batch-check=%(objectsize)", stdin=_oid_lines(blobs)).split()
        small = {blob: int(size) for blob, size in zip(blobs, sizes, strict=True)}
        small = {blob: size for blob, size in small.items() if size <= limit}
        output = io.BytesIO(self.git("cat-file", "--batch", stdin=_oid_lines(list(small))))
        contents = {}
        for blob, size in small.items():
            output.readline()
            contents[blob] = output.read(size + 1)[:size]
        return contents

    def put(self, content: bytes, mode: str = REGULAR) -> Blob:
        return Blob(mode, self.git("hash-object", "-w", "--stdin", stdin=content).decode().strip())

    def files(self, tree: str) -> dict[str, Blob]:
        return _parse_listing(self.git("ls-tree", "-r", "-z", tree), oid_column=2)

    def add(self, root: Path, paths: Sequence[str], before: Files | None = None) -> dict[str, Blob]:
        """Stores these files of a folder. Windows has no modes, so they keep those of `before`."""
        if not paths:
            return {}
        known = {path: before[path] for path in paths if path in before} if before else {}
        with self.index(known if WINDOWS else {}) as index:
            update = ("update-index", "--add", "-z", "--stdin")
            self.git(*update, stdin=join_names(paths), index=index, work_tree=root)
            return self.indexed(index)

    def check_out(self, files: Files, root: Path) -> None:
        """Writes the files, replacing whatever is in their way, without following links."""
        if files:
            with self.index(files) as index:
                self.git("checkout-index", "--all", "--force", index=index, work_tree=root)

    def tree(self, files: Files) -> str:
        with self.index(files) as index:
            return self.git("write-tree", index=index).decode().strip()

    @contextmanager
    def index(self, files: Files) -> Iterator[Path]:
        index = self.folder / f"index-{os.urandom(6).hex()}"
        try:
            self.update_index(index, files)
            yield index
        finally:
            index.unlink(missing_ok=True)

    def update_index(self, index: Path, edits: Edits) -> None:
        entries = [
            f"{blob.mode} {blob.oid}\t{path}" if blob else f"0 {'0' * 40}\t{path}"
            for path, blob in edits.items()
        ]
        if entries:
            self.git("update-index", "-z", "--index-info", stdin=join_names(entries), index=index)

    def indexed(self, index: Path) -> dict[str, Blob]:
        return _parse_listing(self.git("ls-files", "--stage", "-z", index=index), oid_column=1)


def _oid_lines(blobs: Sequence[Blob]) -> bytes:
    return "".join(f"{blob.oid}\n" for blob in blobs).encode()


def _parse_listing(listing: bytes, *, oid_column: int) -> dict[str, Blob]:
    files = {}
    for entry in split_names(listing):
        facts, path = entry.split("\t", 1)
        columns = facts.split()
        files[path] = Blob(sys.intern(columns[0]), columns[oid_column])
    return files
