"""Whether a file that a patch touches belongs to the tests."""

from collections.abc import Sequence
from functools import cache

from arena_ls.ecosystems.files import ecosystem_of, holds_tests, is_test_file, may_be_source
from arena_ls.ecosystems.roles.definitions import defined_tests, files_of_tests
from arena_ls.ecosystems.roles.usage import Usage
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import JudgeResult


class FileRoles:
    """An existing file goes by the snapshot, so that no patch can free a test by importing it."""

    def __init__(self, workspace: Workspace) -> None:
        self._files = workspace.files
        self._content = cache(workspace.store.read)
        self._search = cache(workspace.files_with_text)
        self._edits: Edits = {}
        self._reported: dict[str, str] = {}
        self._collected: set[str] = set()
        self._before: Usage | None = None
        self._after: Usage | None = None

    def learn_from(self, baseline: Sequence[JudgeResult]) -> None:
        reported = {test: file for each in baseline for test, file in each.test_files.items()}
        if reported != self._reported:
            self._reported, self._before = reported, None
            self._collected = files_of_tests(reported, self._read)

    def look_at(self, edits: Edits) -> None:
        self._edits, self._after = edits, None

    def runs_doctests_of(self, path: str) -> bool:
        ecosystem = ecosystem_of(path)
        return bool(ecosystem and ecosystem.runs_doctests) or path in self._reported.values()

    def is_test(self, path: str) -> bool:
        if path in self._collected:
            return True
        if path not in self._files:
            return self._is_new_test(path)
        if self._before is None:
            self._before = Usage(self._files, self._read, self._search, self._collected)
        if not is_test_file(path):
            return self._before.is_fixture(path)
        if not self._is_test_by_content(path, self._read(path)):
            return False
        # With no report to show otherwise, what is written as a test is one.
        is_unseen = not self._reported and bool(defined_tests(path, self._read(path)))
        return is_unseen or self._before.of(path) != "product"

    def _is_new_test(self, path: str) -> bool:
        if not is_test_file(path) or self._edits.get(path) is None:
            return is_test_file(path)
        if not self._is_test_by_content(path, self._read_edited(path)):
            return False
        if self._after is None:
            paths = {path for path, blob in {**self._files, **self._edits}.items() if blob}
            self._after = Usage(
                paths,
                self._read_edited,
                lambda text: {*self._search(text), *self._edits},
                self._collected,
            )
        return self._after.of(path) != "product"

    def _is_test_by_content(self, path: str, content: bytes) -> bool:
        return not may_be_source(path) or holds_tests(content)

    def _read(self, path: str) -> bytes:
        return self._content(self._files[path]) if path in self._files else b""

    def _read_edited(self, path: str) -> bytes:
        blob = self._edits.get(path)
        return self._content(blob) if blob else self._read(path)
