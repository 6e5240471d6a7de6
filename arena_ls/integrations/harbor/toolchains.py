"""Which programs the images need, going by the pack's commands and the scripts that they start."""

import sys
from dataclasses import dataclass
from importlib.metadata import version

from arena_ls.ecosystems.commands.wrappers import ALLOWED
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.judges.types.compilation import build_argv
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.judges import CompilationJudge, command_line
from arena_ls.repository.objects import Files, ObjectStore
from arena_ls.repository.task import Task
from arena_ls.runner.protection.invocations import Invocations
from arena_ls.system.scratch import scratch_folder

_PARTS = [part for each in TOOLCHAINS for part in each.image]
_IN_THE_BASE_IMAGE = """
    python pip pytest unittest make git sh bash grep find ls cat echo printf printenv test diff cmp
    wc head tail sort uniq tr cut env type which date tar gzip gunzip unzip mkdir cp touch true
    false sleep curl wget sed awk tee
"""


@dataclass(frozen=True)
class Toolchains:
    lines: list[str]
    """What the Dockerfiles need beyond the base image."""
    lacking: list[str]
    """Programs that we do not know how to install."""
    python: str = f"{sys.version_info.major}.{sys.version_info.minor}"
    """Ours, since the verifier's packages are pinned to the versions that run here."""
    pytest: str = version("pytest")


def toolchains_of(
    task: Task, store: ObjectStore, files: Files, policy: CommandPolicy
) -> Toolchains:
    invocations = _invocations(task, store, files)
    programs = invocations.programs | invocations.outside_modules
    lines = [
        line
        for part in _PARTS
        if part.marker in files
        or programs.intersection(f"{part.programs} {part.needed_by}".split())
        for line in part.lines
    ]
    offered = [_IN_THE_BASE_IMAGE, *(part.programs for part in _PARTS)]
    if task.pack.setup_commands:
        offered += [each.installable_programs for each in TOOLCHAINS]
    lacking = (programs & (ALLOWED | policy.allow)).difference(*map(str.split, offered))
    return Toolchains(lines, sorted(lacking))


def _invocations(task: Task, store: ObjectStore, files: Files) -> Invocations:
    pack = task.pack
    judged = {path: blob for path, blob in {**files, **task.manifest.hidden}.items() if blob}
    invocations = Invocations(
        set(judged), lambda path: store.read(judged[path]) if path in judged else b""
    )
    for step in (*pack.setup_commands, *pack.teardown_commands):
        invocations.follow(split_command(step.command), step.cwd or "")
    for judge in pack.judges:
        if isinstance(judge, CompilationJudge):
            invocations.follow(_build_command(judge, store, judged), judge.cwd or "")
        elif line := command_line(judge):
            invocations.follow(split_command(line), getattr(judge, "cwd", None) or "")
    return invocations


def _build_command(judge: CompilationJudge, store: ObjectStore, files: Files) -> list[str]:
    """Only the files at the root decide the build tool."""
    with scratch_folder() as root:
        store.check_out({path: blob for path, blob in files.items() if "/" not in path}, root)
        return build_argv(judge, root) or []
