"""What a pack says about files that are not in the repository yet."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from arena_ls.authoring.rules.repository.named_paths import SOURCE_FILE
from arena_ls.authoring.rules.repository.near_paths import KnownFiles, in_other_case, slip_for

_MENTION = re.compile(r"[\w.+@/-]+")
_INSTALLS = frozenset({"install", "ci", "sync", "venv", "download", "fetch", "restore"})


@dataclass(frozen=True)
class ExpectedFiles:
    """The workspace as one judge or step will find it."""

    known: KnownFiles
    request: str = ""
    """The title and the prompt, where only they tell what the agent will create."""
    is_settled: bool = False
    """Whether the agent's files are known: from a reference solution, or since it has not run."""
    arguments: frozenset[str] = frozenset()
    """Those of the commands that run first, which may write the files that they name."""
    has_run: bool = False
    has_built: bool = False
    """Whether an earlier command does more than install or test, and so may write anywhere."""

    def after(self, argv: Sequence[str], *, may_build: bool = True) -> "ExpectedFiles":
        later = replace(
            self,
            arguments=self.arguments.union(argv[1:]),
            has_run=True,
            has_built=self.has_built or (may_build and _INSTALLS.isdisjoint(argv)),
        )
        # Reusing an equal instance keeps its cached properties.
        return self if later == self else later

    def is_announced(self, path: str) -> bool:
        """Whether the prompt or an earlier command names the path."""
        return path in self._mentioned.paths or self._mentioned.has_folder(path)

    def may_be_generated(self, path: str) -> bool:
        """Installing and testing leave lock files, reports and new folders, but no source."""
        folder, _, name = path.rpartition("/")
        is_source = bool(folder and SOURCE_FILE.search(name)) and self.known.has_folder(folder)
        return self.has_built or (self.has_run and not is_source)

    def choose(self, name: str, names: Collection[str]) -> str | None:
        """A name that the prompt or an earlier command uses is not taken for a typo."""
        return (in_other_case if name in self._names else slip_for)(name, names)

    def announced_as(self, path: str) -> str | None:
        """The path in the prompt or an earlier command of which this one is a misspelling."""
        return self._mentioned.misspelt_as(path, self.choose)

    @cached_property
    def _mentioned(self) -> KnownFiles:
        """Plain words of the prompt are left out: "add a test" names no folder `test`."""
        commands = " ".join(self.arguments)
        asked = [
            found[0]
            for found in _MENTION.finditer(self.request)
            if re.search(r"\.\w|/", found[0]) or self.request.endswith("`", 0, found.start())
        ]
        words = (*asked, *_MENTION.findall(commands))
        return KnownFiles(word.rstrip("./").removeprefix("./") for word in words)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(name for path in self._mentioned.paths for name in path.split("/"))
