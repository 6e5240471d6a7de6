"""A pack with the drafts that were kept: its new text, and the files that go beside it."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.drafts import marked_as_draft
from arena_ls.pack.judges import PatchValidationJudge
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import Pack, PackFile
from arena_ls.pack.syntax.values import Address, with_appended, with_text
from arena_ls.repository.objects import EXECUTABLE, REGULAR
from arena_ls.repository.patches.versions import FileVersion
from arena_ls.results.records.improvement import Go
from arena_ls.scaffold.writing import literal_glob, slug

TO_PASS, STILL_PASS = "failToPassTests", "passToPassTests"

# The dot keeps pytest, Go and Node's own runner from collecting the tests in the user's checkout.
_TESTS_FOLDER = ".drafted-tests"


@dataclass(frozen=True)
class PackRevision:
    original: PackFile
    agent: str
    wording: tuple[str, str] | None = None
    """The title and the prompt."""
    tests: Mapping[str, FileVersion] = field(default_factory=dict)
    """Hidden files, whole, by their path in the workspace."""
    lenders: Sequence[str] = ()
    """Those of them that must newly lend only their tests."""
    listed: Sequence[tuple[str, str, str]] = ()
    """For each test to list: its judge's id, the list's key, and its own id."""
    wrong: Sequence[tuple[str, bytes]] = ()
    """The name and the patch of each new wrong solution."""

    def pack_file(self) -> PackFile:
        """Its text keeps the original's comments and layout."""
        path, text, pack = self.original.path, self.original.text, self.original.pack
        if self.wording:
            for key, value in zip(("title", "prompt"), self.wording, strict=True):
                text = with_text(text, path.name, key, value)
        note = f"Drafted by {json.dumps(self.agent)[1:-1]}."
        for address, item in self._additions():
            text = with_appended(text, path.name, address, item, note)
        revised = load_pack(path, text) if text != self.original.text else self.original
        return marked_as_draft(revised) if revised.pack.prompt != pack.prompt else revised

    def check_editable(self, goes: Collection[Go]) -> None:
        """Raises if the pack's text could not take what these goes draft, as with some aliases."""
        if "prompt" in goes:
            replace(self, wording=("A title", "A prompt\n")).pack_file()
        if "tests" in goes:
            judges = judges_with_lists(self.original.pack)
            listed = [(judge, key, "a test") for judge in judges for key in (TO_PASS, STILL_PASS)]
            tests = {"a test": FileVersion(REGULAR, b"")}
            replace(self, tests=tests, listed=listed, wrong=[("one", b"")]).pack_file()

    @contextmanager
    def files_written(self) -> Iterator[list[Path]]:
        """Every file is a new one. Empty the list to keep them; otherwise they go again."""
        folder, written = self._folder, []
        files = {folder / self._tests_name / path: file for path, file in self.tests.items()}
        files |= {folder / name: FileVersion("", patch) for name, patch in self.patches().items()}
        try:
            for path, file in files.items():
                written += [each for each in reversed(path.parents) if not each.exists()]
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as output:
                    written.append(path)
                    output.write(file.content)
                if file.mode == EXECUTABLE:
                    path.chmod(0o755)
        except OSError as error:
            _remove(written)
            raise ArenaError(f"{error.filename} cannot be written: {error.strerror}.") from None
        try:
            yield written
        finally:
            _remove(written)

    def patches(self) -> dict[str, bytes]:
        """By the name of a file that is not there yet."""
        named: dict[str, bytes] = {}
        for name, patch in self.wrong:
            stem = f"{self.original.pack.id}.wrong-drafted-{slug(name, 'answer')}"
            named[self._unused(stem, ".patch", named)] = patch
        return named

    @property
    def _folder(self) -> Path:
        return self.original.path.resolve().parent

    @property
    def _tests_name(self) -> str:
        return self._unused(f"{_TESTS_FOLDER}/{self.original.pack.id}", "", {})

    def _unused(self, stem: str, suffix: str, taken: Mapping[str, bytes]) -> str:
        names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
        free = (name for name in names if name not in taken)
        return next(name for name in free if not _is_there(self._folder / name))

    def _additions(self) -> Iterator[tuple[Address, object]]:
        pack = self.original.pack
        if self.lenders:
            # Only a commit's entry can say `testsOnly`. The folder then gives the content.
            paths = list(map(literal_glob, self.lenders))
            entry = {"commit": pack.base_commit or "HEAD", "testsOnly": True, "paths": paths}
            yield ("hiddenFiles",), entry
        if self.tests:
            yield ("hiddenFiles",), {"directory": self._tests_name}
        numbers = {judge.id: number for number, judge in enumerate(pack.judges)}
        for judge, key, test in self.listed:
            yield ("judges", numbers[judge], key), test
        for name in self.patches():
            yield ("wrongSolutions",), {"patch": name}


def judges_with_lists(pack: Pack) -> list[str]:
    """A new test decides nothing there until it is listed. Other judges answer for every test."""
    return [
        judge.id
        for judge in pack.judges
        if isinstance(judge, PatchValidationJudge) and judge.critical
        if judge.fail_to_pass_tests or judge.pass_to_pass_tests
    ]


def _is_there(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _remove(paths: Sequence[Path]) -> None:
    for path in reversed(paths):
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()
