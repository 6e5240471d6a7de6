"""What lies outside a pack's text: its folder, its repository and its last run."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena_ls.authoring.assist.lookups import Lookups
from arena_ls.authoring.assist.structure.sketch import SketchNode
from arena_ls.ecosystems.ecosystem import PackageScript


@dataclass(frozen=True)
class Surroundings:
    path: Path | None = None
    """None for a pack that has never been saved."""
    cwd: Path = Path()
    lookups: Lookups = field(default_factory=Lookups)
    test_ids: Sequence[str] = ()
    """The tests that the last baseline saw."""
    repo: Path | None = None
    """The repository that the pack's last command named, if it named one."""

    def source(self, place: SketchNode) -> Path | None:
        """The repository of the pack that holds this place."""
        return self.named_source(place.lineage()[0].value_of("repoSource"))

    def named_source(self, repo_source: str) -> Path | None:
        if self.path is None:
            return None
        return self.lookups.source(self.path, repo_source or "user", self.repo, self.cwd)

    def files(self, place: SketchNode) -> list[str] | None:
        """The files that a path at this place can name. None if they cannot be listed."""
        source = self.source(place)
        return self.lookups.files(source, commit_in_force(place)) if source else None

    def working_files(self, place: SketchNode) -> list[str]:
        source = self.source(place)
        return (self.lookups.files(source, None) if source else None) or []

    def scripts(self, place: SketchNode) -> list[PackageScript]:
        """What the command at this place can start, from its own `cwd`."""
        source = self.source(place)
        folder = posixpath.normpath(place.parent.value_of("cwd")) if place.parent else "."
        return self.lookups.scripts(source, commit_in_force(place), folder) if source else []


NOWHERE = Surroundings()


def commit_in_force(place: SketchNode) -> str | None:
    """Hidden files come from the commit beside them, and all else from `baseCommit`."""
    root, *inner = place.lineage()
    beside = (commit for holder in inner if (commit := holder.value_of("commit")))
    return next(beside, root.value_of("baseCommit")) or None
