"""The states of a testbed's container: the team's image, and what setup has added to it."""

from dataclasses import dataclass, field

from arena_ls.execution.backends.container import janitor
from arena_ls.execution.backends.container.engine import Engine


@dataclass
class Layer:
    image: str
    tags: tuple[str, ...] = ()
    """Of the images that we made on the way here, oldest first."""
    written: frozenset[str] = frozenset()
    """The paths that differ from the team's image."""
    programs: dict[str, list[str]] = field(default_factory=dict)
    """By folder, as far as it has been asked."""
    present: dict[str, bool] = field(default_factory=dict)


class Layers:
    """Between a testbed's uses, `current` is the prepared state."""

    def __init__(self, engine: Engine, image: str) -> None:
        self.base = self.after_setup = self._prepared = self.current = Layer(image)
        self._engine = engine
        self._made: list[str] = []

    def add(self, container: str) -> None:
        """Later commands get the files of this stopped container, which is removed."""
        image = f"{janitor.SETUP_IMAGES}:{container}"
        self._made.append(container)
        try:
            changes = self._engine.call("diff", container, seconds=None).splitlines()
            self._engine.call("commit", container, image, seconds=None)
        finally:
            self._engine.remove(container)
        written = self.current.written | {line[2:] for line in changes}
        self.current = Layer(image, (*self.current.tags, container), written)

    def include_setup(self) -> None:
        self.after_setup = self._prepared = self.current

    def include_warm_up(self) -> None:
        self._prepared = self.current

    def drop_warm_up(self) -> None:
        self._prepared = self.after_setup
        self.restore()

    def undo_setup(self) -> None:
        """Until the next `restore`."""
        self.current = self.base

    def restore(self) -> None:
        self.current, kept = self._prepared, self._prepared.tags
        janitor.remove_images(self._engine.argv, [tag for tag in self._made if tag not in kept])
        self._made = list(kept)

    def close(self) -> None:
        self.after_setup = self.base
        self.drop_warm_up()
