"""A run whose packs have different containers, or only some of which have one."""

from collections.abc import Iterable

from arena_ls.repository.task import Task
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.variants import Preflight, VariantRecord

_CAN_RUN = ("ready", "unverified")


def one_of_each_environment(
    first: Task, tasks: Iterable[tuple[Task, ImageRecord | None]]
) -> list[Task]:
    """Of the tasks, each with its image, those where an agent may differ from `first`'s."""
    chosen: dict[object, Task] = {}
    for task, image in sorted(tasks, key=lambda pair: pair[0] is not first):
        spec = task.manifest.container
        chosen.setdefault(spec and (image and image.id, spec.model_dump_json()), task)
    return [task for task in chosen.values() if task is not first]


def also_checked_on(
    variant: VariantRecord, first: str, other: VariantRecord, task: str
) -> VariantRecord:
    """A variant's results are pooled over the tasks, so it must be one agent on all of them."""
    if variant.preflight.state not in _CAN_RUN:
        return variant
    if other.preflight.state not in _CAN_RUN:
        message = f"For {task}: {other.preflight.message}"
        preflight = other.preflight.model_copy(update={"message": message})
    elif other.lock.version != variant.lock.version:
        preflight = Preflight(
            state="blocked",
            message=f"Its version is {variant.lock.version} for {first}, but "
            f"{other.lock.version} for {task}.",
            next_step="Give each pack's image the same version, or run the packs apart.",
            version=variant.preflight.version,
        )
    else:
        return variant
    return variant.model_copy(update={"preflight": preflight})
