"""Improve Pack: an agent drafts a prompt and hidden tests, and tries the task."""

import asyncio
from functools import partial
from pathlib import Path

from lsprotocol import types

from arena_ls.agents.registry import available
from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack, read_pack_text
from arena_ls.pack.model import PackFile
from arena_ls.reports.view.improvement import improvement_text
from arena_ls.results.records.improvement import Improvement, ImprovementPlan
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.assistant import Assistant
from arena_ls.runner.request import Options
from arena_ls.scaffold.improvement.improving import improve as improve_pack
from arena_ls.scaffold.improvement.planning import plan_improvement
from arena_ls.server.features.commands.consent import ask, ask_to_run
from arena_ls.server.jobs import refuse_if_busy, refuse_if_restricted, run_job
from arena_ls.server.messages.failures import NotRunError
from arena_ls.server.messages.jobs import ImproveArguments, ImprovedPack
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import pack_as_shown, places_of, runner_options

_START = "Start"


def plan(server: Server, arguments: ImproveArguments) -> ImprovementPlan:
    if arguments.assist is None:
        raise ArenaError('arena.planImprovement needs an agent: give it as "assist".')
    return _plan(*_saved_pack(server, arguments), arguments.assist, arguments)


async def improve(server: Server, arguments: ImproveArguments) -> ImprovedPack:
    refuse_if_busy(server, [arguments.uri])
    pack, options = await asyncio.to_thread(_saved_pack, server, arguments)
    agent = arguments.assist or await _ask_for_agent(server, pack, options)
    planned = await asyncio.to_thread(_plan, pack, options, agent, arguments)
    if arguments.assist is None:
        question = " ".join([f"Improve {pack.pack.id}?", planned.summary, *planned.notes])
        if await ask(server, question, [_START, "Cancel"]) != _START:
            raise NotRunError("declined", "Nothing was run.")
    await ask_to_run(server, [pack], [agent], options)
    settings = options.settings(places_of(pack, options).home)
    assistant = await asyncio.to_thread(Assistant, agent, settings, arguments.max_cost_usd)
    server.results.use_repo(pack.path, options.repo)
    work = partial(
        improve_pack, pack, assistant, planned.goes, options, most_mutants=arguments.max_mutants
    )
    improvement = await run_job(server, f"Improving {pack.pack.id}", work, uris=[arguments.uri])
    await server.results.refresh()
    report = await asyncio.to_thread(saved_report, improvement)
    # A plain client drops a command's answer.
    if not server.options.run_events:
        said = types.ShowMessageParams(type=types.MessageType.Info, message=improvement.summary)
        server.window_show_message(said)
        window = server.client_capabilities.window
        if report and window and window.show_document:
            server.window_show_document(types.ShowDocumentParams(uri=report))
    return ImprovedPack(improvement=improvement, report=report)


def saved_report(improvement: Improvement | None) -> str | None:
    """The URI of a file with what was kept and dropped, and the diff."""
    if improvement is None or improvement.answers is None:
        return None
    file = Path(improvement.answers, "report.diff")
    write_atomically(file, improvement_text(improvement).encode(errors="replace"))
    return file.as_uri()


def _saved_pack(server: Server, arguments: ImproveArguments) -> tuple[PackFile, Options]:
    refuse_if_restricted(server)
    pack = pack_as_shown(server, arguments.uri)
    if pack.text.splitlines() != (saved := read_pack_text(pack.path)).splitlines():
        raise ArenaError(f"Nothing was run: save or reload {pack.path.name} first.")
    # An editor may show other line endings than the file has.
    return load_pack(pack.path, saved), runner_options(server, pack.path, arguments.repo)


def _plan(
    pack: PackFile, options: Options, agent: str, arguments: ImproveArguments
) -> ImprovementPlan:
    wishes = arguments.model_dump(include={"only", "rewrite_prompt", "max_cost_usd"})
    return plan_improvement(pack, agent, options, **wishes)


async def _ask_for_agent(server: Server, pack: PackFile, options: Options) -> str:
    choices = await asyncio.to_thread(available, options.settings(places_of(pack, options).home))
    names = [each.name for each in choices if each.tier not in ("blocked", "scripted")]
    agent = await ask(server, f"Which agent should improve {pack.pack.id}?", names)
    if agent is None or agent not in names:
        raise NotRunError("declined", "Nothing was run, because no agent was chosen.")
    return agent
