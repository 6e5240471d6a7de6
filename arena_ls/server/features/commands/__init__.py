"""The handlers of the commands in `messages.catalogue`.

An async handler runs on the event loop, and a plain one in a thread. Each answers with its model
or raises `ArenaError`. Their modules import the runner and the reports, which would slow the
server's start, so each is imported at first use.
"""

import asyncio
import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

from arena_ls.server.messages.base import Arguments, parse_arguments
from arena_ls.server.server import Server

HANDLERS = {
    "arena.run": "running:run",
    "arena.compareInstructions": "instructions:compare_instructions",
    "arena.planInstructions": "instructions:plan_instructions",
    "arena.forecast": "running:forecast",
    "arena.checkInstructions": "running:check_instructions",
    "arena.checkNetwork": "running:check_network",
    "arena.prove": "running:prove",
    "arena.improve": "proofs.improving:improve",
    "arena.planImprovement": "proofs.improving:plan",
    "arena.showSurvivors": "proofs.survivors:show",
    "arena.saveSurvivor": "proofs.survivors:save",
    "arena.dismissSurvivor": "proofs.survivors:dismiss",
    "arena.judge": "running:judge",
    "arena.resume": "replaying:resume",
    "arena.extend": "replaying:extend",
    "arena.forecastExtension": "replaying:forecast_extension",
    "arena.forecastResume": "replaying:forecast_resume",
    "arena.forecastRerun": "replaying:forecast_rerun",
    "arena.rerun": "replaying:rerun",
    "arena.rejudge": "replaying:rejudge",
    "arena.cancel": "running:cancel",
    "arena.clearResults": "last_results:clear_results",
    "arena.listPacks": "pack_list:list_packs",
    "arena.findJudge": "pack_list:find_judge",
    "arena.listTemplates": "new_packs:list_templates",
    "arena.listCommits": "new_packs:list_commits",
    "arena.listDevcontainers": "new_packs:list_devcontainers",
    "arena.checkNewPack": "new_packs:check_new_pack",
    "arena.newPack": "new_packs:new_pack",
    "arena.mine": "mining:mine",
    "arena.createDemo": "new_packs:create_demo",
    "arena.listAgents": "variants:list_agents",
    "arena.checkVariant": "variants:check_variant",
    "arena.addVariant": "variants:add_variant",
    "arena.listRuns": "stored_runs:list_runs",
    "arena.getRun": "stored_runs:get_run",
    "arena.lastResults": "last_results:last_results",
    "arena.trialFiles": "stored_runs:trial_files",
    "arena.reportPage": "pages:report_page",
    "arena.historyPage": "pages:history_page",
    "arena.compare": "stored_runs:compare",
    "arena.comparePage": "pages:compare_page",
    "arena.export": "pages:export",
    "arena.previewPatch": "patching:preview_patch",
    "arena.applyPatch": "patching:apply_patch",
    "arena.markTrial": "marking:mark_trial",
}

_loaded: dict[str, tuple[type[Arguments], Callable[..., Any]]] = {}


def register(server: Server) -> None:
    for name in HANDLERS:
        _add(server, name)


def _add(server: Server, name: str) -> None:
    async def execute(given: list[Any]) -> object:
        if name not in _loaded:
            # In a thread, so that the import does not hold up typing.
            _loaded[name] = await asyncio.to_thread(_load, name)
        model, handler = _loaded[name]
        arguments = parse_arguments(name, model, given)
        if inspect.iscoroutinefunction(handler):
            answer = await handler(server, arguments)
        else:
            answer = await asyncio.to_thread(handler, server, arguments)
        return None if answer is None else answer.model_dump(mode="json")

    server.command(name)(execute)


def _load(name: str) -> tuple[type[Arguments], Callable[..., Any]]:
    from arena_ls.server.messages.catalogue import COMMANDS

    return COMMANDS[name].arguments, pkgutil.resolve_name(f"{__name__}.{HANDLERS[name]}")
