"""The packs of the workspace and their judges, for pickers and test explorers."""

import asyncio
from pathlib import Path

from arena_ls.authoring.run_feedback.matching import Matched
from arena_ls.authoring.run_feedback.results import PackResults
from arena_ls.errors import ArenaError
from arena_ls.pack.identity import judge_fingerprint
from arena_ls.pack.load import find_packs
from arena_ls.pack.recognition import is_pack
from arena_ls.results.store.runs import opened_files_folder
from arena_ls.server.documents import Document
from arena_ls.server.messages.failures import explained, with_short_paths
from arena_ls.server.messages.packs import (
    FindJudgeArguments,
    JudgeInfo,
    JudgeLocation,
    ListPacksArguments,
    PackInfo,
    PackList,
    StaleJudges,
    TextRange,
)
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import local_path, stored_run


async def list_packs(server: Server, arguments: ListPacksArguments) -> PackList:
    def work() -> list[PackInfo]:
        paths = [local_path(arguments.uri)] if arguments.uri else _candidates(server)
        return [pack for path in paths if (pack := _described(server, path))]

    return PackList(packs=[_with_results(server, pack) for pack in await asyncio.to_thread(work)])


def find_judge(server: Server, arguments: FindJudgeArguments) -> JudgeLocation:

    run = stored_run(server, arguments.run).load()
    task = next((each for each in run.tasks if each.task == arguments.task), None)
    if task is None:
        raise ArenaError(f"The run {run.run_id} has no task {arguments.task}.")
    document = _pack_of(server, task.task, Path(run.repository, task.pack_path))
    match = Matched(document.analysis, PackResults()).find(task.baseline).get(arguments.id)
    if match is None:
        raise ArenaError(f"{document.name} no longer has this judge.")
    head = match.current.head
    return JudgeLocation(
        uri=document.uri, range=TextRange.of(document.lines.range(head.start, head.end))
    )


def _pack_of(server: Server, task: str, recorded: Path) -> Document:
    if recorded.is_file():
        return _document(server, recorded)
    for path in _candidates(server):
        if (pack := _described(server, path)) and pack.id == task:
            return _document(server, path)
    raise ArenaError(f"{recorded.name} is gone, and no pack in this window has the id {task}.")


def _with_results(server: Server, pack: PackInfo) -> PackInfo:
    document = server.results.document_at(local_path(pack.uri))
    if document is None or server.results.of(document).is_empty:
        return pack
    matched = server.results.matched(document)
    last, proof = matched.results.last_run, matched.results.last_proof
    stale = {
        "run": [match for match in matched.in_run.values() if match.stale],
        "prove": matched.in_proof.values() if proof and matched.proof_is_stale else [],
        "judge": [match for match in matched.in_working_tree.values() if match.stale],
    }
    ids = {kind: [each.current.id for each in found] for kind, found in stale.items()}
    last_run = last.run.run_id if last else None
    return pack.model_copy(update={"last_run": last_run, "stale": StaleJudges(**ids)})


def _document(server: Server, path: Path) -> Document:
    return server.documents.at(path) or server.documents.on_disk(path)


def _candidates(server: Server) -> list[Path]:

    found = [path for folder in server.folders if folder.is_dir() for path in find_packs(folder)]
    opened = (document.path for document in server.documents if document.path)
    return sorted({*found, *opened, *list(server.results.closed_packs)})


def _described(server: Server, path: Path) -> PackInfo | None:

    if not path.is_file() or path.is_relative_to(opened_files_folder()):
        return None
    try:
        document = _document(server, path)
    except ArenaError as error:
        problem = with_short_paths(explained(error), server.folders)
        unreadable = PackInfo(uri=path.as_uri(), title=path.name, problem=problem)
        return unreadable if is_pack(path.name, "") else None
    if document.kind != "pack":
        return None

    analysis = document.analysis
    errors = (finding.message for finding in analysis.findings if finding.severity == "error")
    named = {key: entry.value.text for key, entry in analysis.keys.items()}
    # A duplicate id is an error of the pack, and the first judge keeps the name.
    first = {judge.id: judge for judge in reversed(analysis.judges)}
    return PackInfo(
        uri=document.uri,
        id=named.get("id") or None,
        title=named.get("title") or path.name,
        problem=None if analysis.pack else next(errors, "The pack is not valid."),
        judges=[
            JudgeInfo(
                id=judge.id,
                label=judge.label or judge.id,
                type=judge.type,
                range=TextRange.of(document.lines.range(judge.start, judge.end)),
                fingerprint=judge_fingerprint(judge.model) if judge.model else None,
            )
            for judge in analysis.judges
            if first[judge.id] is judge
        ],
    )
