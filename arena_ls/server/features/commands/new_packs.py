"""New packs: from a commit, a goal or a template, and a copy of the demo."""

import asyncio
import re
import shutil
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import TASKPACKS, core_packs
from arena_ls.pack.containers.disclosure import container_lines
from arena_ls.pack.containers.problems import ContainerFileError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.load import load_pack
from arena_ls.repository.history import log
from arena_ls.repository.location import DEMO_MARKER, resolve_commit
from arena_ls.repository.snapshots.container_files import current_container
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.scaffold.commits.assistance import Assistance
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.commits.from_commit import pack_from_commit
from arena_ls.scaffold.container import chosen_container, devcontainers
from arena_ls.scaffold.detection import check_test_command
from arena_ls.scaffold.expected_paths import expected_globs
from arena_ls.scaffold.from_goal import pack_from_goal
from arena_ls.scaffold.mining.candidates import candidates
from arena_ls.scaffold.templates import TEMPLATES, pack_from_template
from arena_ls.server.features.commands.agent_choice import DEMO_AGENTS
from arena_ls.server.features.commands.consent import ask_trust
from arena_ls.server.features.commands.proofs.improving import saved_report
from arena_ls.server.jobs import refuse_if_restricted, run_job
from arena_ls.server.messages.base import Arguments
from arena_ls.server.messages.failures import explained, with_short_paths
from arena_ls.server.messages.mining import MineArguments
from arena_ls.server.messages.packs import (
    CheckNewPackArguments,
    CommitInfo,
    CommitList,
    ContainerArguments,
    DemoArguments,
    DemoPack,
    DevcontainerInfo,
    DevcontainerList,
    NewPack,
    NewPackArguments,
    NewPackCheck,
    PlaceArguments,
    TemplateInfo,
    TemplateList,
)
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of, local_path
from arena_ls.server.workspace.packs import runner_options

_DEMO = "failing-test-fix"
_MOST_COMMITS = 100


def list_templates(server: Server, arguments: Arguments) -> TemplateList:
    templates = [TemplateInfo(name=name, description=text) for name, text in TEMPLATES.items()]
    return TemplateList(templates=templates)


def list_commits(server: Server, arguments: PlaceArguments) -> CommitList:
    found = candidates(home_of(server, arguments.uri))[:_MOST_COMMITS]
    return CommitList(
        commits=[CommitInfo(commit=each.commit, subject=each.subject) for each in found]
    )


def list_devcontainers(server: Server, arguments: PlaceArguments) -> DevcontainerList:
    refuse_if_restricted(server)
    home = home_of(server, arguments.uri)

    def problem(path: str) -> str | None:
        try:
            current_container(ContainerSource(devcontainer=path), home, None)
        except ContainerFileError as error:
            return " ".join(each.message for each in error.problems)
        return None

    found = [DevcontainerInfo(path=path, problem=problem(path)) for path in devcontainers(home)]
    return DevcontainerList(devcontainers=found)


def check_new_pack(server: Server, arguments: CheckNewPackArguments) -> NewPackCheck:
    try:
        home = home_of(server, arguments.uri)
        if arguments.commit is not None:
            refuse_if_restricted(server)
            read_change(home, arguments.commit)
        if arguments.test_command is not None:
            check_test_command(arguments.test_command, runner_options(server, None))
        return NewPackCheck(problem=None, expect=expected_globs(home, arguments.expect))
    except ArenaError as error:
        return NewPackCheck(problem=with_short_paths(explained(error), server.folders), expect=[])


async def new_pack(server: Server, arguments: NewPackArguments) -> NewPack:
    sources = [each for each in (arguments.commit, arguments.goal, arguments.template) if each]
    if len(sources) != 1:
        raise ArenaError('arena.newPack needs one of "commit", "goal" and "template".')
    title = f"Making a pack from {arguments.commit[:12]}" if arguments.commit else "Making a pack"
    if arguments.assist is not None and not arguments.commit:
        raise ArenaError('arena.newPack takes "assist" only with "commit".')
    if (arguments.image or arguments.dockerfile or arguments.devcontainer) and not arguments.commit:
        raise ArenaError('arena.newPack takes a container only with "commit".')
    container = await trusted_container(server, arguments)
    assistance = await trusted_assistance(server, arguments)
    return await run_job(
        server, title, partial(_scaffold, server, arguments, container, assistance)
    )


async def trusted_container(server: Server, wanted: ContainerArguments) -> ContainerSource | None:
    if (wanted.image, wanted.dockerfile, wanted.devcontainer) == (None, None, None):
        return None
    refuse_if_restricted(server)
    home = home_of(server, wanted.uri)
    container = await asyncio.to_thread(
        chosen_container,
        home,
        image=wanted.image,
        dockerfile=wanted.dockerfile,
        devcontainer=wanted.devcontainer,
    )
    assert container
    spec = await asyncio.to_thread(current_container, container, home, None)
    earlier = [f"Or {path} as a past commit has it" for path in spec.files]
    lines = [f"Repository: {home}", *container_lines(spec), *earlier]
    await ask_trust(server, f"the container of {home.name}", lines)
    return container


async def trusted_assistance(
    server: Server, wanted: NewPackArguments | MineArguments
) -> Assistance | None:
    """The agent is resolved first, so what runs is what the user agreed to."""
    if (agent := wanted.assist) is None:
        return None
    refuse_if_restricted(server)
    home = home_of(server, wanted.uri)
    options = replace(runner_options(server, None), cwd=home)
    assistance = await asyncio.to_thread(
        Assistance, agent, home, options, wanted.max_cost_usd, setup_only=wanted.setup_only
    )
    await ask_trust(server, f"the agent {agent}", [f"Repository: {home}", *assistance.announcement])
    return assistance


def create_demo(server: Server, arguments: DemoArguments) -> DemoPack:
    return DemoPack(uri=_copy_demo(local_path(arguments.uri)).as_uri(), agents=DEMO_AGENTS)


def _scaffold(
    server: Server,
    wanted: NewPackArguments,
    container: ContainerSource | None,
    assistance: Assistance | None,
    observer: Observer,
) -> NewPack:
    home, tests = home_of(server, wanted.uri), wanted.test_command
    options = replace(runner_options(server, None), cwd=home)
    if wanted.commit:
        output = _free_file(home, _subject(home, wanted.commit))
        with closing(TestbedPool()) as pool:
            made = pack_from_commit(
                home,
                wanted.commit,
                output,
                options,
                observer,
                test_command=tests,
                assistance=assistance,
                pool=pool,
                container=container,
            )
            made = assistance.improve(made, options, observer, pool) if assistance else made
    elif wanted.goal:
        output = _free_file(home, wanted.goal)
        made = pack_from_goal(
            home, wanted.goal, wanted.expect, output, test_command=tests, options=options
        )
    else:
        name = wanted.template or ""
        output = _free_file(home, name)
        made = pack_from_template(home, name, output, test_command=tests, options=options)
    warnings = [with_short_paths(warning, server.folders) for warning in made.warnings]
    return NewPack(
        uri=made.path.as_uri(),
        summary=made.summary,
        warnings=warnings,
        report=saved_report(made.improvement),
    )


def _subject(home: Path, revision: str) -> str:

    commit = resolve_commit(home, revision)
    return log(home, "-1", commit)[0].subject


def _free_file(home: Path, about: str) -> Path:
    stem = "-".join(re.findall(r"[a-z0-9]+", about.lower())[:6])[:48].strip("-") or "task"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.taskpack.yaml" for number in count(1))
    return next(file for name in names if not (file := home / name).exists())


def _copy_demo(folder: Path) -> Path:
    """A copy, so that the user may edit it. Files that are there already are left alone."""

    original = core_packs()[_DEMO]
    repository = load_pack(original).pack.repo_source.removeprefix("builtin://")
    folders = (original.parent / _DEMO, TASKPACKS / "repos" / repository)
    for file in (original, *(file for each in folders for file in each.rglob("*"))):
        copy = folder / file.relative_to(TASKPACKS)
        if file.is_file() and "__pycache__" not in file.parts and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    (folder / DEMO_MARKER).touch()
    return folder / original.relative_to(TASKPACKS)
