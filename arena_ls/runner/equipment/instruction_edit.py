"""An edited instruction file and the committed one, as two variants of one agent."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_ls.agents.equipment.editions import Texts, save_edition, texts_to_give
from arena_ls.agents.registry import Choice, available, resolve
from arena_ls.errors import ArenaError
from arena_ls.repository.git import read_git
from arena_ls.repository.history import file_at, has_commit
from arena_ls.repository.location import top_level
from arena_ls.settings.equipment import plain_text
from arena_ls.settings.project import ProjectSettings


@dataclass(frozen=True)
class InstructionEdit:
    home: Path
    path: str
    edited: str
    committed: str | None
    """None for a new file, which is compared with its absence."""

    @classmethod
    def read(cls, home: Path, file: Path, shown: str | None) -> "InstructionEdit":
        """`shown` is the text in the editor, saved or not."""
        # CLAUDE.md is often a link to AGENTS.md, and git keeps the text under the latter name.
        real = file.resolve()
        if top_level(home) is None or not real.is_relative_to(home.resolve()):
            raise ArenaError(
                f"{file.name} is not in a git repository, so it has no committed version."
            )
        path = real.relative_to(home.resolve()).as_posix()
        try:
            edited = plain_text(real.read_bytes() if shown is None else shown.encode())
            is_committed = has_commit(home, "HEAD") and read_git(
                home, "ls-tree", "HEAD", "--", path
            )
            committed = plain_text(file_at(home, "HEAD", path)) if is_committed else None
        except OSError as error:
            raise ArenaError(f"{path} cannot be read: {error.strerror}.") from None
        except UnicodeError:
            raise ArenaError(f"{path} is not UTF-8 or UTF-16 text, here or as committed.") from None
        if edited.strip() == (committed or "").strip():
            state = "is empty" if committed is None else "is the same as the committed one"
            raise ArenaError(f"{path} {state}, so there is nothing to compare. Edit it first.")
        return cls(home, path, edited, committed)

    def readers(self, settings: ProjectSettings) -> list[Choice]:
        """The agents for which the edit could make a difference."""
        found = []
        for choice in available(settings):
            with suppress(ArenaError):
                self._texts(choice.name, settings, self.edited)
                found.append(choice)
        return found

    def variants(self, agent: str, settings: ProjectSettings) -> Sequence[str]:
        """The names of the baseline and of the edited variant. They keep their text for good."""
        before, after = (self._texts(agent, settings, t) for t in (self.committed, self.edited))
        labels = (
            save_edition(self.home, "without" if self.committed is None else "committed", before),
            save_edition(self.home, "edited", after),
        )
        return [f"{agent}@{label}" for label in labels]

    def _texts(self, name: str, settings: ProjectSettings, text: str | None) -> Texts:
        [agent] = resolve([name], settings)
        texts = texts_to_give(agent.placement, self.home, self.path, text)
        if agent.overlay.removed:
            cause = "has `instructions` of its own, in place of"
        elif texts is None:
            cause = "does not read"
        else:
            return texts
        raise ArenaError(
            f"{name} {cause} {self.path}, so both versions would do alike. Choose another agent."
        )
