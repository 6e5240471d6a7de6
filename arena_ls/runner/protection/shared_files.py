"""Puts the tests' parts back into a file that is otherwise the agent's."""

from arena_ls.ecosystems.inline_tests import tests_in
from arena_ls.ecosystems.roles.build_files import is_build_file, settings_of_tests
from arena_ls.ecosystems.roles.shared_files import joined
from arena_ls.repository.objects import LINK, Blob, ObjectStore


class SharedFiles:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._contents: dict[Blob | None, bytes] = {None: b""}
        self._inline_tests: dict[Blob | None, list[bytes]] = {}

    def joined(
        self,
        path: str,
        blob: Blob,
        other: Blob | None,
        *,
        tests: bool = True,
        doctests: bool = True,
    ) -> Blob:
        if blob.mode == LINK:
            return blob
        content = self._content(blob)
        whole = joined(path, content, self._content(other), tests=tests, doctests=doctests)
        return blob if whole == content else self._store.put(whole, blob.mode)

    def restored(
        self, path: str, blob: Blob | None, original: Blob | None, *, tests: bool, doctests: bool
    ) -> Blob | None:
        if blob is None:
            # A module without its build file is built without its tests.
            return original if settings_of_tests(path, self._content(original)) else None
        if blob.mode == LINK and original and (is_build_file(path) or self._tests(path, original)):
            return original
        return self.joined(path, blob, original, tests=tests, doctests=doctests)

    def differs(
        self, path: str, blob: Blob | None, original: Blob | None, *, doctests: bool
    ) -> bool:
        """Whether this version changes the examples, or else the tests and their settings."""
        if blob == original:
            return False
        if not doctests and not is_build_file(path):
            return self._tests(path, blob) != self._tests(path, original)
        if blob is None:
            return True
        return self.joined(path, blob, original, tests=not doctests, doctests=doctests) != blob

    def only_adds_tests(self, path: str, blob: Blob | None, original: Blob | None) -> bool:
        if is_build_file(path) or self.differs(path, blob, original, doctests=True):
            return False
        return {*self._tests(path, original)} <= {*self._tests(path, blob)}

    def _tests(self, path: str, blob: Blob | None) -> list[bytes]:
        if blob not in self._inline_tests:
            self._inline_tests[blob] = tests_in(path, self._content(blob))
        return self._inline_tests[blob]

    def _content(self, blob: Blob | None) -> bytes:
        if blob and blob not in self._contents:
            self._contents[blob] = self._store.read(blob)
        return self._contents[blob]
