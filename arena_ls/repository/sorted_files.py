"""A listing that keeps its paths in order, so that a large one is searched without a copy."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, MutableMapping

from arena_ls.repository.listing import SourceFile


class SortedFiles(MutableMapping[str, SourceFile]):
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._files = dict(files)
        self.paths = sorted(files)

    def __getitem__(self, path: str) -> SourceFile:
        return self._files[path]

    def __contains__(self, path: object) -> bool:
        return path in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    def __setitem__(self, path: str, file: SourceFile) -> None:
        if path not in self._files:
            insort(self.paths, path)
        self._files[path] = file

    def __delitem__(self, path: str) -> None:
        del self._files[path]
        del self.paths[bisect_left(self.paths, path)]
