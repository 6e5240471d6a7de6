"""Showing the mutants that a pack's judges let through, and saving or dismissing one."""

import asyncio
from pathlib import Path

from lsprotocol import types

from arena_ls.errors import ArenaError
from arena_ls.pack.load import read_pack_text
from arena_ls.pack.model import PackFile
from arena_ls.repository.location import Places
from arena_ls.repository.objects import ObjectStore
from arena_ls.repository.patches.edits import apply_patch, read_patch
from arena_ls.repository.snapshots.freezing import frozen
from arena_ls.results.records.proofs import load_proof, proof_path, stored_survivor
from arena_ls.results.records.strength import Survivor
from arena_ls.results.store.atomic import write_atomically
from arena_ls.scaffold import additions
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.patches import (
    SettleSurvivorArguments,
    ShownSurvivor,
    ShownSurvivors,
    ShowSurvivorsArguments,
)
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import pack_as_shown, places_of, runner_options
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.scratch import scratch_folder


async def show(server: Server, arguments: ShowSurvivorsArguments) -> ShownSurvivors:
    pack, places = await asyncio.to_thread(_located, server, arguments)
    survivors = await asyncio.to_thread(_survivors, pack, places, arguments.id)
    # A plain client drops a command's answer.
    window = server.client_capabilities.window
    if not server.options.run_events and window and window.show_document and survivors:
        file = await asyncio.to_thread(_diff_file, pack, places, survivors)
        server.window_show_document(types.ShowDocumentParams(uri=file.as_uri()))
    return await asyncio.to_thread(_with_both_sides, pack, places, survivors)


def save(server: Server, arguments: SettleSurvivorArguments) -> None:
    additions.add_survivor(*_to_settle(server, arguments))


def dismiss(server: Server, arguments: SettleSurvivorArguments) -> None:
    additions.dismiss_survivor(*_to_settle(server, arguments))


def _located(
    server: Server, arguments: ShowSurvivorsArguments | SettleSurvivorArguments
) -> tuple[PackFile, Places]:
    refuse_if_restricted(server)
    pack = pack_as_shown(server, arguments.uri)
    return pack, places_of(pack, runner_options(server, pack.path, arguments.repo))


def _to_settle(server: Server, arguments: SettleSurvivorArguments) -> tuple[Path, Survivor]:
    pack, places = _located(server, arguments)
    if pack.text.splitlines() != read_pack_text(pack.path).splitlines():
        raise ArenaError(f"Nothing was changed: save or reload {pack.path.name} first.")
    return pack.path, stored_survivor(places.home, pack.pack.id, arguments.id)


def _survivors(pack: PackFile, places: Places, wanted: str | None) -> list[Survivor]:
    if wanted:
        return [stored_survivor(places.home, pack.pack.id, wanted)]
    proof = load_proof(places.home, pack.pack.id)
    return proof.strength.in_view_of(pack.pack).survivors if proof and proof.strength else []


def _diff_file(pack: PackFile, places: Places, survivors: list[Survivor]) -> Path:
    file = proof_path(places.home, pack.pack.id).with_suffix(".diff")
    parts = (f"--- reference/{s.path}\n+++ {s.id}/{s.path}\n{s.diff}\n" for s in survivors)
    write_atomically(file, "".join(parts).encode())
    return file


def _with_both_sides(pack: PackFile, places: Places, survivors: list[Survivor]) -> ShownSurvivors:
    with frozen(pack, places, Cancellation()) as task, scratch_folder() as scratch:
        store = ObjectStore(scratch, [task.objects])
        files = store.files(task.manifest.snapshot)
        reference = read_patch(store, files, task.reference) if task.reference else {}
        shown = []
        for each in survivors:
            before = reference.get(each.path)
            after = apply_patch(store, files, each.patch_bytes).get(each.path, files.get(each.path))
            if before is None or after is None:
                raise ArenaError("The reference solution has changed. Prove the pack again.")
            old, new = (store.read(blob).decode(errors="replace") for blob in (before, after))
            facts = each.model_dump(include={"id", "path", "line", "change"})
            shown.append(ShownSurvivor(**facts, reference=old, mutant=new))
    return ShownSurvivors(survivors=shown)
