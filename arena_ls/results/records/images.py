"""The image in which a task ran."""

from typing import Literal

from arena_ls.results.records.evidence import Record
from arena_ls.text.phrases import listed


class ImageRecord(Record):
    """The image of a pack that has a `container`, and the limits that were in force there."""

    name: str
    """As the pack names it, or the path of its Dockerfile."""
    id: str
    """The engine's image ID, a digest of every layer and setting."""
    digest: str | None = None
    """That of its manifest, by which a registry knows it."""
    recipe: str | None = None
    """For an image built from a Dockerfile, a hash of all that it was built from."""
    engine: Literal["podman", "docker"]
    memory_bytes: int | None = None
    processes: int | None = None
    disk_bytes: int | None = None
    """Outside the workspace. Like the two before it, None where it could not be limited."""

    @property
    def key(self) -> str:
        """The same on every machine, although each builds a Dockerfile for itself."""
        return self.recipe or self.id

    @property
    def short_id(self) -> str:
        return short_digest(self.id)

    @property
    def limits(self) -> str:
        """What is limited, and what could not be."""
        each = {
            "memory": self.memory_bytes and f"{_size(self.memory_bytes)} of memory",
            "processes": self.processes and f"{self.processes} processes",
            "disk use": self.disk_bytes and f"{_size(self.disk_bytes)} of disk",
        }
        held = [phrase for phrase in each.values() if phrase]
        free = [name for name, phrase in each.items() if not phrase]
        sentences = [f"Limited to {listed(held)}."] if held else []
        sentences += [f"{self.engine.title()} cannot limit {listed(free)} here."] if free else []
        return " ".join(sentences)


def image_change(
    task: str, before: ImageRecord | None, now: ImageRecord | None, *, across_machines: bool = False
) -> str | None:
    """As a clause. None if the task has the image that it had."""
    old, new = (each and (each.key if across_machines else each.id) for each in (before, now))
    if old == new:
        return None
    was, is_now = (f"{e.name} ({e.short_id})" if e else "none" for e in (before, now))
    return f"the image of {task} was {was}, and is now {is_now}"


def short_digest(digest: str) -> str:
    return digest.removeprefix("sha256:")[:12]


def _size(count: int) -> str:
    return f"{count / (1 << 30):.3g} GiB" if count >= 1 << 30 else f"{count >> 20} MiB"
