"""Asking before a pack's commands first run."""

import asyncio
from collections.abc import Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from arena_ls.agents.registry import disclosure
from arena_ls.pack.model import PackFile
from arena_ls.results.records.forecast import Forecast
from arena_ls.runner.consent import StoredContainers, involved
from arena_ls.runner.request import Options
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.failures import NotRunError
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import places_of
from arena_ls.settings import trust
from arena_ls.text.phrases import some_of

_RUN = "Run"
_START = "Start"
_START_SEALED = "Start sealed"


async def ask_to_run(
    server: Server,
    packs: Sequence[PackFile],
    agents: Sequence[str],
    options: Options,
    stored: StoredContainers | None = None,
) -> None:
    """Returns once the user trusts these packs and agents. Raises otherwise."""
    agreed = None
    # arena.toml may change while the question waits for its answer.
    while agreed != (
        parts := await asyncio.to_thread(_to_agree_to, packs, agents, options, stored)
    ):
        await ask_trust(server, some_of([pack.path.name for pack in packs]), *parts)
        agreed = parts


def _to_agree_to(
    packs: Sequence[PackFile],
    agents: Sequence[str],
    options: Options,
    stored: StoredContainers | None,
) -> list[list[str]]:
    """A list for each pack and agent, so that another mix of known ones needs no question."""

    # The repository counts, since the same `pytest` runs other code in another one.
    parts = [
        [f"Repository: {places_of(pack, options).source}", *involved([pack], [], options, stored)]
        for pack in packs
    ]
    if agents:
        home = places_of(packs[0], options).home
        settings = options.settings(home)
        disclosures = filter(None, (disclosure(name, settings) for name in agents))
        parts += [[f"Repository: {home}", *lines] for lines in disclosures]
    return parts


async def ask_trust(server: Server, subject: str, *parts: list[str]) -> None:
    """Returns once the user has agreed to each list of lines, now or earlier. Raises otherwise."""

    refuse_if_restricted(server)
    if all(map(trust.is_trusted, parts)):
        return
    involved = dict.fromkeys(line for part in parts for line in part)
    question = f"Run {subject}? This runs code, so agree only if you trust it."
    listed = "".join(f"\n• {_visible(line)}" for line in involved)
    message = f"{question} It involves:{listed}" if involved else question
    if await ask(server, message, [_RUN, "Cancel"], types.MessageType.Warning) != _RUN:
        raise NotRunError(
            "declined", f'Nothing was run, because {subject} is not trusted. Choose "Run" to agree.'
        )
    for part in parts:
        trust.remember(part)


async def ask_to_spend(
    server: Server, question: str, forecast: Forecast, risk: str | None = None
) -> bool:
    """For a plan that the server chose. Raises unless the user agrees to its forecast.

    Given the risk of an open network, it offers to seal it, and returns whether to.
    """
    message = " ".join([question, forecast.plan, forecast.summary, *forecast.warnings])
    starts = [_START, _START_SEALED] if risk else [_START]
    answer = await ask(server, f"{message} {risk}" if risk else message, [*starts, "Cancel"])
    if answer not in starts:
        raise NotRunError("declined", "Nothing was run.")
    return answer == _START_SEALED


async def ask(
    server: Server,
    message: str,
    answers: list[str],
    kind: types.MessageType = types.MessageType.Info,
) -> str | None:
    """The user's answer, or None if they dismissed the question."""
    actions = [types.MessageActionItem(title=answer) for answer in answers]
    question = types.ShowMessageRequestParams(type=kind, message=message, actions=actions)
    try:
        chosen = await server.window_show_message_request_async(question)
    except JsonRpcException as error:
        raise NotRunError(
            "declined",
            f"Nothing was run, because this editor cannot ask you first ({error.message}). "
            "Use `arena` in a terminal.",
        ) from None
    return chosen.title if chosen else None


def _visible(line: str) -> str:
    """Control characters could hide a part of a command from the person who approves it."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
