"""What a user agrees to by running a pack."""

from collections.abc import Mapping, Sequence

from arena_ls.agents.registry import disclosure
from arena_ls.execution.toolchains.selection import titled
from arena_ls.pack.containers.disclosure import container_lines
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.pack.fields import CommandSettings
from arena_ls.pack.judges import AnyJudge, CompilationJudge, RunningJudge, command_line
from arena_ls.pack.model import Pack, PackFile
from arena_ls.repository.snapshots.container_files import current_container
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import places_of
from arena_ls.text.phrases import listed

StoredContainers = Mapping[str, ContainerSpec | None]
"""By the pack's id. A stored task runs in these, whatever the repository has now."""


def involved(
    packs: Sequence[PackFile],
    agents: Sequence[str],
    options: Options,
    stored: StoredContainers | None = None,
) -> list[str]:
    """Containers, commands, custom agents, provider addresses and host variables, a line each."""
    lines: list[str] = []
    for each in packs:
        container = stored[each.pack.id] if stored else container_of(each, options)
        lines += [*(container_lines(container) if container else ()), *_pack_lines(each.pack)]
    if packs and agents:
        settings = options.settings(places_of(packs[0], options).home)
        lines += [line for name in agents for line in disclosure(name, settings)]
    return list(dict.fromkeys(lines))


def network_lines(options: Options) -> list[str]:
    if options.seal is None:
        return []
    reached = listed(["each agent's model", *options.seal.hosts])
    return [f"Network: sealed, but for {reached}"]


def judge_commands(pack: Pack) -> list[str]:
    running = (judge for judge in pack.judges if isinstance(judge, RunningJudge))
    return [_described(judge, _judge_command(judge)) for judge in running]


def container_of(pack_file: PackFile, options: Options) -> ContainerSpec | None:
    pack = pack_file.pack
    if pack.container is None:
        return None
    return current_container(pack.container, places_of(pack_file, options).source, pack.base_commit)


def _pack_lines(pack: Pack) -> list[str]:
    running = [judge for judge in pack.judges if isinstance(judge, RunningJudge)]
    lines = [
        *(
            f"Toolchain: {each}, downloaded if it is not installed"
            for each in titled({} if pack.container else pack.toolchain)
        ),
        *(f"Setup: {_described(step, step.command)}" for step in pack.setup_commands),
        *(
            f"Service {service.id}, on port {service.port}: {_described(service, command)}"
            for service in pack.services
            for command in service.commands
        ),
        *(f"Judge: {command}" for command in judge_commands(pack)),
        *(f"Teardown: {_described(step, step.command)}" for step in pack.teardown_commands),
    ]
    commands = [*pack.setup_commands, *pack.services, *running, *pack.teardown_commands]
    names = {*pack.env_allow_list, *(name for each in commands for name in each.env_allow_list)}
    return [*lines, f"Host variables: {', '.join(sorted(names))}"] if names else lines


def _judge_command(judge: AnyJudge) -> str:
    if isinstance(judge, CompilationJudge):
        return " ".join([judge.command or f"the project's build ({judge.tool})", *judge.build_args])
    return command_line(judge) or ""


def _described(settings: CommandSettings, command: str) -> str:
    """Variables and the folder change what a command does, so they are part of the consent."""
    words = [*(f"{name}={value}" for name, value in settings.env.items()), command.strip()]
    if settings.cwd:
        words.append(f"(in {settings.cwd})")
    if isinstance(settings, RunningJudge) and settings.network:
        words.append("(with the network)")
    return " ".join(words)
