"""`environment/`: the agent's image, which must hold no judge, hidden file or solution."""

import os
from pathlib import Path

from arena_ls.ecosystems.node.toolchain import MANAGERS_FOLDER
from arena_ls.execution.caches import installer_settings
from arena_ls.integrations.harbor.rendering import write_template
from arena_ls.integrations.harbor.toolchains import Toolchains
from arena_ls.integrations.harbor.work import STARTING_POINT
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.model import Pack, Step
from arena_ls.repository.objects import ALWAYS_IGNORED, LINK, Files, ObjectStore


def write_environment(
    pack: Pack, store: ObjectStore, files: Files, toolchains: Toolchains, folder: Path
) -> None:
    repository = folder / "repo"
    repository.mkdir(parents=True)
    store.check_out(files, repository)
    write_template("agent.Dockerfile", folder / "Dockerfile", toolchains=toolchains)
    write_template(
        "prepare.sh",
        folder / "prepare.sh",
        links=_take_out_loose_links(repository, files),
        steps=[(step.label, step.cwd or ".", _argv(step)) for step in pack.setup_commands],
        managers=MANAGERS_FOLDER,
        always_ignored=ALWAYS_IGNORED,
        starting_point=STARTING_POINT,
    )


def _argv(step: Step) -> list[str]:
    variables = {**installer_settings(network=True), **step.env}
    settings = [f"{name}={value}" for name, value in variables.items()]
    return ["env", "--", *settings, *split_command(step.command)]


def _take_out_loose_links(repository: Path, files: Files) -> dict[str, str]:
    """Harbor refuses a link that dangles, loops or leaves the task, so prepare.sh makes those."""
    links = [path for path, blob in files.items() if blob.mode == LINK]
    taken: dict[str, str] = {}
    # Taking one out can leave another dangling.
    while loose := [path for path in links if _is_loose(repository / path, repository)]:
        for path in loose:
            taken[path] = os.readlink(repository / path)  # noqa: PTH115
            (repository / path).unlink()
    return taken


def _is_loose(link: Path, repository: Path) -> bool:
    if not link.is_symlink():
        return False
    target = Path(os.path.realpath(link))
    return not link.exists() or not target.is_relative_to(repository) or target in link.parents
