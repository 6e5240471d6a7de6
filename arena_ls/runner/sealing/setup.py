"""Setup that a patch calls for in a sealed run, once it has failed behind the gateway.

It runs the patch's code, so it never gets the network. But most setups need some to install even
what was there before. So the untouched snapshot is set up again with the network, and the patch's
setup is lent what that downloaded. Where installers cannot work from their caches, the steps that
need the network are left out, and what they installed stays.
"""

import os
from collections.abc import Collection, Sequence

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network.gateway import Gateway
from arena_ls.pack.model import Step
from arena_ls.repository.objects import Edits
from arena_ls.repository.saved_folder import SavedFolder
from arena_ls.results.caveats.network import refused_names
from arena_ls.runner.sealing.seal import OfflineSetup, Seal
from arena_ls.runner.trial.fresh_setup import (
    UnjudgeableError,
    failed_setup,
    set_up_afresh,
    undo_setup,
    write_edits,
)
from arena_ls.runner.trial.steps import StepFailure, changes_dependencies, run_setup
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.text.phrases import listed


def recover_or_blame(
    testbed: Testbed,
    seal: Seal,
    edits: Edits,
    stale: Collection[str],
    failure: StepFailure,
    when: str,
) -> None:
    """Returns with the workspace set up for the edits. Raises UnjudgeableError otherwise."""
    if seal.offline is None:
        launcher, _ = _watched(testbed, seal)
        if not set_up_afresh(testbed, {}, launcher):
            raise _blame(testbed, seal, edits, failure, when)
        if set_up_afresh(testbed, {}, seal.open_launcher):
            raise failed_setup("error", "even without the patch", failure)
        seal.offline = _try_offline(testbed, seal)
    control = seal.offline
    launcher, gateway = _watched(testbed, seal)
    own = _set_up_offline(testbed, edits, control.downloads, launcher)
    if own is None:
        # It did without them, so they were only the installers' usual questions.
        seal.gateway.refused.clear()
        return
    steps = _offline(testbed.setup_steps)
    if (
        control.failure is None
        or steps.index(own.step) < steps.index(control.failure.step)
        or (own.step == control.failure.step and control.was_refused and not gateway.refused)
    ):
        raise _blame(testbed, seal, edits, own, when)
    # An earlier step that cannot be repeated, such as `uv venv`, is not the seal's doing.
    later = steps[steps.index(control.failure.step) :]
    skipped = [step.label for step in later if step not in control.repeatable]
    _repeat_what_can_be(testbed, seal, control.repeatable, skipped, edits, stale, when)


def _repeat_what_can_be(
    testbed: Testbed,
    seal: Seal,
    steps: Sequence[Step],
    skipped: Sequence[str],
    edits: Edits,
    stale: Collection[str],
    when: str,
) -> None:
    testbed.restore()
    write_edits(testbed, {**edits, **dict.fromkeys(stale)})
    if failure := run_setup(steps, testbed.launcher):
        raise _blame(testbed, seal, edits, failure, when)
    is_unmade = stale and not any(os.path.lexists(testbed.workspace.root / path) for path in stale)
    # In a container we cannot see whether the steps that did run have renewed a copy.
    if is_unmade or (skipped and testbed.setup_outputs.is_stale_outside(edits, {})):
        raise UnjudgeableError(
            "error",
            f"The patched code must be built again, but the network is sealed{_refusals(seal)}, "
            f"and {listed([f'“{label}”' for label in skipped]) or 'setup'} cannot do without it. "
            "Allow the hosts that it needs, or download in one step and build in the next.",
        )
    seal.skipped += skipped


def _try_offline(testbed: Testbed, seal: Seal) -> OfflineSetup:
    """Call it when the untouched snapshot has just been set up with the network."""
    downloads = SavedFolder(testbed.temp, testbed.private / "downloads")
    launcher, gateway = _watched(testbed, seal)
    failure = _set_up_offline(testbed, {}, downloads, launcher)
    was_refused = bool(gateway.refused)
    repeatable = []
    for step in _offline(testbed.setup_steps) if failure else ():
        testbed.restore()
        if not run_setup([step], launcher):
            repeatable.append(step)
    return OfflineSetup(downloads, failure, was_refused, repeatable)


def _set_up_offline(
    testbed: Testbed, edits: Edits, downloads: SavedFolder, launcher: Launcher
) -> StepFailure | None:
    undo_setup(testbed, edits)
    downloads.restore()
    return run_setup(_offline(testbed.setup_steps), launcher)


def _offline(steps: Sequence[Step]) -> list[Step]:
    variables = dict(pair for each in TOOLCHAINS for pair in each.offline_settings)
    return [step.model_copy(update={"env": variables | step.env}) for step in steps]


def _watched(testbed: Testbed, seal: Seal) -> tuple[Launcher, Gateway]:
    """A sealed launcher whose refusals are kept apart from the trial's."""
    gateway = Gateway(seal.gateway.allowlist)
    return testbed.launcher.behind(gateway), gateway


def _blame(
    testbed: Testbed, seal: Seal, edits: Edits, failure: StepFailure, when: str
) -> UnjudgeableError:
    files = testbed.workspace.files
    may_need_more = changes_dependencies(p for p, blob in edits.items() if blob != files.get(p))
    note = f" (the network is sealed{_refusals(seal)}, so nothing new can be downloaded)"
    if seal.gateway.allowlist.rules:
        note = f" (the network is sealed but for the allowed hosts{_refusals(seal)})"
    is_relevant = may_need_more or seal.gateway.refused
    return failed_setup("failed", when, failure, note if is_relevant else "")


def _refusals(seal: Seal) -> str:
    refused = list(map(str, seal.gateway.refused))
    return f" and refused {refused_names(refused)}" if refused else ""
