"""New packs: from a commit, a goal or a template, and a copy of the demo."""

import asyncio
import re
import shutil
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from arena_ls.errors import ArenaError
from arena_ls.server.jobs import refuse_if_restricted, run_job
from arena_ls.server.messages.arguments import Arguments, explained, with_short_paths
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of, local_path
from arena_ls.server.workspace.packs import runner_options

if TYPE_CHECKING:
    from arena_ls.runner.events import Observer

_DEMO = "failing-test-fix"
_DEMO_AGENTS = ["demo-fast", "demo-thorough"]
_MOST_COMMITS = 100


class PlaceArguments(Arguments):
    uri: str | None = None


class CheckArguments(PlaceArguments):
    commit: str | None = None
    expect: list[str] = Field([])
    test_command: str | None = None


class NewArguments(CheckArguments):
    goal: str | None = None
    template: str | None = None


class DemoArguments(Arguments):
    uri: str


def register(server: Server) -> None:
    server.add_command("arena.listTemplates", Arguments, list_templates)
    server.add_command("arena.listCommits", PlaceArguments, list_commits)
    server.add_command("arena.checkNewPack", CheckArguments, check_new_pack)
    server.add_command("arena.newPack", NewArguments, new_pack)
    server.add_command("arena.createDemo", DemoArguments, create_demo)


async def list_templates(server: Server, arguments: Arguments) -> dict[str, Any]:
    def work() -> list[dict[str, str]]:
        from arena_ls.scaffold.templates import TEMPLATES

        return [{"name": name, "description": text} for name, text in TEMPLATES.items()]

    return {"templates": await asyncio.to_thread(work)}


async def list_commits(server: Server, arguments: PlaceArguments) -> dict[str, Any]:
    def work() -> list[dict[str, str]]:
        from arena_ls.scaffold.mining.candidates import candidates

        found = candidates(home_of(server, arguments.uri))[:_MOST_COMMITS]
        return [{"commit": each.commit, "subject": each.subject} for each in found]

    return {"commits": await asyncio.to_thread(work)}


async def check_new_pack(server: Server, arguments: CheckArguments) -> dict[str, Any]:
    """What `arena.newPack` would refuse before it runs anything."""

    def work() -> list[str]:
        from arena_ls.scaffold.commits.changes import read_change
        from arena_ls.scaffold.expected_paths import expected_globs
        from arena_ls.scaffold.projects.detection import check_test_command

        home = home_of(server, arguments.uri)
        if arguments.commit is not None:
            refuse_if_restricted(server)
            read_change(home, arguments.commit)
        if arguments.test_command is not None:
            check_test_command(arguments.test_command, runner_options(server, None))
        return expected_globs(home, arguments.expect)

    try:
        return {"problem": None, "expect": await asyncio.to_thread(work)}
    except ArenaError as error:
        return {"problem": with_short_paths(explained(error), server.folders), "expect": []}


async def new_pack(server: Server, arguments: NewArguments) -> dict[str, Any]:
    sources = [each for each in (arguments.commit, arguments.goal, arguments.template) if each]
    if len(sources) != 1:
        raise ArenaError('arena.newPack needs one of "commit", "goal" and "template".')
    title = f"Making a pack from {arguments.commit[:12]}" if arguments.commit else "Making a pack"
    return await run_job(server, title, lambda observer: _scaffold(server, arguments, observer))


async def create_demo(server: Server, arguments: DemoArguments) -> dict[str, Any]:
    pack = await asyncio.to_thread(_copy_demo, local_path(arguments.uri))
    return {"uri": pack.as_uri(), "agents": _DEMO_AGENTS}


def _scaffold(server: Server, wanted: NewArguments, observer: "Observer") -> dict[str, Any]:
    from dataclasses import replace

    from arena_ls.scaffold.commits.from_commit import pack_from_commit
    from arena_ls.scaffold.from_goal import pack_from_goal
    from arena_ls.scaffold.templates import pack_from_template

    home, tests = home_of(server, wanted.uri), wanted.test_command
    options = replace(runner_options(server, None), cwd=home)
    if wanted.commit:
        output = _free_file(home, _subject(home, wanted.commit))
        made = pack_from_commit(home, wanted.commit, output, options, observer, test_command=tests)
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
    return {"uri": made.path.as_uri(), "summary": made.summary, "warnings": warnings}


def _subject(home: Path, revision: str) -> str:
    from arena_ls.repository.git import read_git
    from arena_ls.repository.location import resolve_commit

    commit = resolve_commit(home, revision)
    return read_git(home, "log", "-1", "--format=%s", commit).decode(errors="replace")


def _free_file(home: Path, about: str) -> Path:
    stem = "-".join(re.findall(r"[a-z0-9]+", about.lower())[:6])[:48].strip("-") or "task"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.taskpack.yaml" for number in count(1))
    return next(file for name in names if not (file := home / name).exists())


def _copy_demo(folder: Path) -> Path:
    """A copy, so that the user may edit it. Files that are there already are left alone."""
    from arena_ls.pack.bundled import TASKPACKS, core_packs
    from arena_ls.pack.load import load_pack
    from arena_ls.repository.location import DEMO_MARKER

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
