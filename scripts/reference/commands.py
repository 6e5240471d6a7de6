"""The page of commands and flags, from the typer commands."""

import importlib
import pkgutil
from enum import EnumType

import typer

from arena_ls import cli
from arena_ls.cli.main import COMMANDS
from scripts.reference.tables import code, table

INTRODUCTION = """\
# Commands

`arena COMMAND --help` prints the same options. A `PACK` is a file, a folder of packs or
`core:<id>`. A `RUN` is a run's id, its folder or `latest`. Progress goes to standard error.
[JSON output](runs/json.md) describes what `--json` prints.

## Exit statuses

| Status | Meaning |
|---|---|
| 0 | All is well. `validate` may have warnings, and `export` succeeds whatever the run's outcome. |
| 1 | A finding: a trial did not succeed, a proof failed, `validate` found an error, `apply` met a \
conflict, `mine --build` made no pack, `improve` got no usable answer or no proven pack, or an \
agent named to `doctor` cannot run. |
| 2 | The job could not be done. This includes an unscored trial and a run that stopped early. |
| 3 | A run with `--baseline` is undecided. |

With `--baseline`, a run's status follows its [decision](runs/decision.md) alone: 0 if another \
variant is better or as good, 1 if all are shown worse, and 3 if that is undecided."""


def page():
    yield INTRODUCTION
    for heading, group in COMMANDS.items():
        yield f"## {heading}"
        for name in group:
            command = load(name)
            yield f"### arena {name}"
            yield _as_text(command.help)
            yield table(["Argument or option", "Meaning"], map(_row, command.params))


def load(name):
    suffix = "." + name.replace("-", "_")
    modules = pkgutil.walk_packages(cli.__path__, "arena_ls.cli.")
    [module] = (found.name for found in modules if found.name.endswith(suffix))
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command()(importlib.import_module(module).command)
    return typer.main.get_command(app)


def _row(parameter):
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        usage = value
    else:
        usage = ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {value}")
    meaning = _as_text(parameter.help or "")
    if isinstance(kind := parameter.type_descriptor.annotation, EnumType):
        meaning = f"One of {', '.join(code(choice.value) for choice in kind)}. {meaning}"
    if parameter.required:
        meaning += " Required."
    elif parameter.default and "default" not in meaning.lower():
        meaning += f" Default: {code(str(parameter.default))}."
    return code(usage), meaning


def _as_text(help_text):
    return help_text.replace("<", "&lt;")
