"""`arena validate`: the editor's findings, for terminals and CI."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.prompt import DRAFT_PROMPT
from arena_ls.authoring.rules.repository.checking import check_repository
from arena_ls.authoring.rules.settings import check_settings
from arena_ls.cli import options
from arena_ls.cli.packs.validate_output import (
    CheckedFile,
    as_json,
    print_annotations,
    print_excerpts,
)
from arena_ls.ecosystems.code.parser import HAS_PARSER, UNCHECKED
from arena_ls.errors import ArenaError, printable
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.findings import in_order
from arena_ls.pack.load import UnreadableTextError, find_packs, read_pack_text
from arena_ls.settings.user import command_policy

_SETTINGS_FILE = "arena.toml"


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PACK...",
            help="Pack files, folders, core:<id> or arena.toml. Default: this folder.",
        ),
    ] = None,
    repo: options.Repo = None,
    config: Annotated[
        Path | None, typer.Option("--config", help="A settings file to check as well.")
    ] = None,
    allow_eval: options.AllowEval = False,
    allow: options.Allow = None,
    github: Annotated[
        bool, typer.Option("--github", help="Print annotations for GitHub Actions.")
    ] = False,
    accept: Annotated[
        bool,
        typer.Option(
            "--accept-prompt", help="First accept the packs' drafted prompts as they are."
        ),
    ] = False,
    json: options.JsonOption = False,
) -> None:
    """Check packs without running anything. Exits with 1 if there is an error."""
    if github and json:
        raise ArenaError("--github and --json both say how to print. Choose one.")
    if repo is not None and not repo.is_dir():
        raise ArenaError(f"The repository {repo} is not a folder. Check the path in --repo.")
    policy = command_policy(allow_eval=allow_eval, allow=allow or ())
    paths = [path for name in names or ["."] for path in _files_named(name)]
    if accept:
        _accept(paths)
    paths += [config] if config else []
    checked = [
        _check(path, policy, repo, is_settings=path == config or path.suffix.lower() == ".toml")
        for path in {os.path.realpath(path): path for path in paths}.values()
    ]
    if not HAS_PARSER:
        print(UNCHECKED, file=sys.stderr)
    if json:
        options.print_json(as_json(checked))
    elif github:
        print_annotations(checked)
    else:
        print_excerpts(checked)
        if any(each.code == DRAFT_PROMPT.code for file in checked for each in file.findings):
            print("To accept a drafted prompt as it is, add --accept-prompt.")
    if any(finding.severity == "error" for file in checked for finding in file.findings):
        raise typer.Exit(1)


def _accept(paths: list[Path]) -> None:
    from arena_ls.scaffold.additions import accept_prompt

    for path in paths:
        if path.suffix.lower() != ".toml" and accept_prompt(path):
            print(f"Accepted the prompt of {printable(str(path))}.", file=sys.stderr)


def _files_named(name: str) -> list[Path]:
    path = pack_path(name)
    if not path.is_dir():
        return [path]
    settings = [file for file in path.iterdir() if file.name.lower() == _SETTINGS_FILE]
    if found := [*find_packs(path), *settings]:
        return found
    raise ArenaError(
        f"There is no pack in {path.resolve()}. A pack is named *.taskpack.yaml, or has top-level "
        "`prompt` and `judges`; `arena init-taskpack` writes one."
    )


def _check(
    path: Path, policy: CommandPolicy, repo: Path | None, *, is_settings: bool
) -> CheckedFile:
    if is_settings and not path.is_file():
        raise ArenaError(f"There is no settings file at {path}. Check the path.")
    try:
        text = read_pack_text(path)
    except UnreadableTextError as error:
        return CheckedFile(path, error.text, [error.finding])
    if is_settings:
        return CheckedFile(path, text, check_settings(text, path.parent))
    analysis = analyse(text, path.name, policy=policy)
    in_repository = check_repository(analysis, path, repo=repo).findings
    return CheckedFile(path, text, in_order([*analysis.findings, *in_repository]))
