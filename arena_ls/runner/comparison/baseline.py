"""The judges' word on the untouched snapshot, which decides whether a task can run at all."""

import re
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from arena_ls import __version__
from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.files import ecosystem_of
from arena_ls.ecosystems.registry import ECOSYSTEMS
from arena_ls.execution.process.command import DEFAULT_TIMEOUT_MS, Command
from arena_ls.judges.recording import Recording
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.identity import digest
from arena_ls.pack.judges import RunningJudge
from arena_ls.pack.model import CHANGE_POLICY_ID
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import JudgeResult, Record
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.comparison.feasibility import (
    point_out_doubts,
    point_out_protected_findings,
    refuse_unworkable,
)
from arena_ls.runner.control import with_reference
from arena_ls.runner.events import Notice, Observer, Stage
from arena_ls.runner.services.running import check_services
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.runner.trial.toolchain import checked_import_folders, copies_in_image, tool_stamps
from arena_ls.system.folders import baselines_folder

_CACHE_FORMAT = 2
_PASSING = re.compile(r"\.(pyc|log)$|/\.cache/|^/tmp/")


class Baseline(Record):
    judges: list[JudgeResult]
    reference: list[JudgeResult] = []
    """On the reference solution, on this machine: what fails there, no agent can be blamed for."""
    image: ImageRecord | None = None

    @property
    def red_on_reference(self) -> list[str]:
        red = [result.id for result in self.reference if result.verdict == "failed"]
        return [judge for judge in red if judge != CHANGE_POLICY_ID]


def establish_baseline(
    testbed: Testbed,
    observer: Observer,
    *,
    fresh: bool = False,
    recordings: Sequence[Recording] = (),
) -> Baseline:
    """Raises if the task cannot work here, so that nothing is spent on it.

    `recordings` are of the untouched snapshot and of the reference.
    """
    if image := testbed.guards.image_record(testbed.task, observer):
        where = f"{testbed.task.pack.id} runs in {image.name} ({image.short_id}). {image.limits}"
        # Few machines can limit the disk, so that alone is not worth keeping in view.
        observer.tell(Stage(where) if image.memory_bytes and image.processes else Notice(where))
    reference = testbed.read_reference()
    point_out_doubts(testbed, observer)
    check_services(testbed, observer)
    baseline = _judged(testbed, reference, observer, recordings, fresh=fresh)
    if reference is None or baseline.red_on_reference:
        point_out_protected_findings(testbed, baseline.judges, observer)
        for copy in copies_in_image(testbed)[:1]:
            observer.tell(
                Notice(
                    f"The image of {testbed.task.pack.id} has its own copy of the project "
                    f"({copy}). A test that imports that copy does not see the agent's work. "
                    "Add a setup step that installs the workspace in its place."
                )
            )
    return baseline.model_copy(update={"image": image})


def _judged(
    testbed: Testbed,
    reference: Edits | None,
    observer: Observer,
    recordings: Sequence[Recording],
    *,
    fresh: bool,
) -> Baseline:
    cached = baselines_folder() / f"{_cache_key(testbed, checked_import_folders(testbed))}.json"
    if not fresh:
        with suppress(OSError, ValidationError):
            return _relabelled(testbed, Baseline.model_validate_json(cached.read_bytes()))
    name = testbed.task.pack.id
    before, after = recordings or (None, None)
    observer.tell(Stage(f"Judging the untouched snapshot of {name}"))
    untouched = judge_edits(testbed, {}, recording=before).judges
    refuse_unworkable(testbed, untouched, observer)
    on_reference: list[JudgeResult] = []
    if reference is not None:
        observer.tell(Stage(f"Judging the reference solution of {name}"))
        untouched, on_reference = with_reference(testbed, reference, untouched, after)
    baseline = Baseline(judges=untouched, reference=on_reference)
    testbed.has_passed_control = True
    if _is_worth_keeping(testbed, baseline):
        # A cache that cannot be written only costs time.
        with suppress(OSError):
            write_atomically(cached, baseline.model_dump_json().encode())
    return baseline


def _cache_key(testbed: Testbed, python: list[Path]) -> str:
    """The task's content, what setup made of it, and the tools and variables that judges get."""
    pack, launcher = testbed.task.pack, testbed.launcher
    servers = {split_command(service.command)[0] for service in pack.services}
    programs = testbed.protection.invocations.programs | servers
    commands = (*pack.judges, *pack.services)
    passed = [name for each in commands for name in getattr(each, "env_allow_list", ())]
    used = _ecosystems_in_use(testbed, programs)
    for each in used:
        programs |= {*each.toolchain.program.split(), *each.programs.interpreters}
    # PATH differs from shell to shell, so it counts by the programs that are found on it.
    others = " ".join(each.toolchain.variables for each in ECOSYSTEMS if each not in used)
    left_out = {"PATH", *others.split()}.difference(passed)
    variables = {
        name: value.replace(str(launcher.root.parent), "").replace(str(launcher.temp), "")
        for name, value in launcher.environment(Command([], pass_env=passed)).items()
        if name not in left_out
    }
    return digest(
        [
            __version__,
            _CACHE_FORMAT,
            testbed.task.judging_key,
            testbed.task.manifest.tags,
            launcher.sandboxed,
            testbed.guards.seal and testbed.guards.seal.hosts,
            variables,
            tool_stamps(launcher, programs, python),
            testbed.workspace.setup_outcome(),
            *_container_key(testbed),
        ]
    )


def _ecosystems_in_use(testbed: Testbed, programs: Set[str]) -> list[Ecosystem]:
    """A test may start the tools of any language that the repository has."""
    with_files = set(map(ecosystem_of, testbed.workspace.files))
    return [each for each in ECOSYSTEMS if each in with_files or programs & each.programs.allowed]


def _container_key(testbed: Testbed) -> list[object]:
    if testbed.container is None:
        return []
    image = testbed.container.image
    lasting = sorted(path for path in testbed.installed_outside if not _PASSING.search(path))
    return [image.id, image.user.uid, dict(image.limits), lasting]


def _is_worth_keeping(testbed: Testbed, baseline: Baseline) -> bool:
    """A result that may owe something to a busy or broken machine is judged anew next time."""
    limits = {
        judge.id: judge.timeout_ms or DEFAULT_TIMEOUT_MS
        for judge in testbed.task.pack.judges
        if isinstance(judge, RunningJudge)
    }
    return not baseline.red_on_reference and not any(
        result.verdict == "error"
        or result.remedy
        or result.duration_ms >= limits.get(result.id, DEFAULT_TIMEOUT_MS)
        for result in baseline.judges
    )


def _relabelled(testbed: Testbed, baseline: Baseline) -> Baseline:
    """Labels are not part of the key, so they may have changed."""
    labels = {judge.id: judge.label for judge in testbed.task.pack.judges}
    judges = [
        result.model_copy(update={"label": labels.get(result.id, result.label)})
        for result in baseline.judges
    ]
    return baseline.model_copy(update={"judges": judges})
