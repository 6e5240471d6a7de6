"""What a user agrees to by running a pack."""

from collections.abc import Sequence

from arena_ls.agents.registry import disclosure
from arena_ls.execution.toolchains.selection import titled
from arena_ls.pack.judges import AnyJudge, CompilationJudge, RunningJudge, command_line
from arena_ls.pack.model import Pack, PackFile, Step
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import places_of


def involved(packs: Sequence[PackFile], agents: Sequence[str], options: Options) -> list[str]:
    """The commands, custom agents, provider addresses and host variables, a line each."""
    lines = [line for pack_file in packs for line in _pack_lines(pack_file.pack)]
    if packs and agents:
        settings = options.settings(places_of(packs[0], options).home)
        lines += [line for name in agents for line in disclosure(name, settings)]
    return list(dict.fromkeys(lines))


def judge_commands(pack: Pack) -> list[str]:
    running = (judge for judge in pack.judges if isinstance(judge, RunningJudge))
    return [_described(judge, _judge_command(judge)) for judge in running]


def _pack_lines(pack: Pack) -> list[str]:
    running = [judge for judge in pack.judges if isinstance(judge, RunningJudge)]
    lines = [
        *(
            f"Toolchain: {each}, downloaded if it is not installed"
            for each in titled(pack.toolchain)
        ),
        *(f"Setup: {_described(step, step.command)}" for step in pack.setup_commands),
        *(f"Judge: {command}" for command in judge_commands(pack)),
        *(f"Teardown: {_described(step, step.command)}" for step in pack.teardown_commands),
    ]
    commands = [*pack.setup_commands, *running, *pack.teardown_commands]
    names = {*pack.env_allow_list, *(name for each in commands for name in each.env_allow_list)}
    return [*lines, f"Host variables: {', '.join(sorted(names))}"] if names else lines


def _judge_command(judge: AnyJudge) -> str:
    if isinstance(judge, CompilationJudge):
        return " ".join([judge.command or f"the project's build ({judge.tool})", *judge.build_args])
    return command_line(judge) or ""


def _described(settings: Step | RunningJudge, command: str) -> str:
    """Variables and the folder change what a command does, so they are part of the consent."""
    words = [*(f"{name}={value}" for name, value in settings.env.items()), command.strip()]
    if settings.cwd:
        words.append(f"(in {settings.cwd})")
    if isinstance(settings, RunningJudge) and settings.network:
        words.append("(with the network)")
    return " ".join(words)
