"""Puts the instruction files of every pack of a suite into each variant's lock."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arena_ls.agents.home.instructions import repository_instructions
from arena_ls.agents.protocol import Agent
from arena_ls.repository.objects import ObjectStore
from arena_ls.repository.task import Task
from arena_ls.results.records.variants import VariantRecord
from arena_ls.system.scratch import scratch_folder

Hashes = dict[str, str]


def lock_suite(
    variants: Sequence[VariantRecord],
    agents: Sequence[Agent],
    first: tuple[str, Path],
    others: Sequence[Task],
) -> list[VariantRecord]:
    """`first` is the task and the workspace in which the variants were checked."""
    steered = [
        agent
        for agent, variant in zip(agents, variants, strict=True)
        if agent.instructions and variant.preflight.state != "missing"
    ]
    if not others or not steered:
        return list(variants)
    name, root = first
    snapshots = {task.manifest.snapshot: task for task in others}
    found = {snapshot: _in_snapshot(task, steered) for snapshot, task in snapshots.items()}
    by_task = {name: _in_folder(root, steered)}
    by_task |= {task.pack.id: found[task.manifest.snapshot] for task in others}
    return [
        _relocked(variant, name, {task: each[variant.agent] for task, each in by_task.items()})
        if variant.agent in by_task[name]
        else variant
        for variant in variants
    ]


def _in_snapshot(task: Task, agents: Sequence[Agent]) -> dict[str, Hashes]:
    """A bare checkout, because a prepared workspace would cost every pack's setup again."""
    with scratch_folder() as folder:
        (root := folder / "files").mkdir()
        store = ObjectStore(folder / "store", [task.objects])
        store.check_out(store.files(task.manifest.snapshot), root)
        return _in_folder(root, agents)


def _in_folder(root: Path, agents: Sequence[Agent]) -> dict[str, Hashes]:
    return {agent.name: repository_instructions(root, agent.instructions) for agent in agents}


def _relocked(variant: VariantRecord, first: str, by_task: Mapping[str, Hashes]) -> VariantRecord:
    """A file that is the same in all packs is keyed by its path, and any other by `PACK:PATH`."""
    hashes = {}
    for task, files in by_task.items():
        for path, digest in files.items():
            is_shared = all(other.get(path) == digest for other in by_task.values())
            hashes[path if is_shared else f"{task}:{path}"] = digest
    hashes |= {
        name: digest
        for name, digest in variant.lock.instructions.items()
        if name not in by_task[first]
    }
    lock = variant.lock.model_copy(update={"instructions": hashes})
    return variant.model_copy(update={"lock": lock})
