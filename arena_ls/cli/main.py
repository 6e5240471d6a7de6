"""The `arena` program. It imports only the command that was asked for."""

import importlib
import io
import json
import os
import sys
from difflib import get_close_matches

from arena_ls import __version__
from arena_ls.errors import ArenaError, CancelledError, printable
from arena_ls.system.platform import WINDOWS
from arena_ls.text.ci_commands import inert_json, inert_text

COMMANDS = {
    "Write packs": {
        "init-taskpack": "Make a pack from a commit, a goal or a template.",
        "mine": "Find the commits that would make good packs.",
        "validate": "Check packs without running anything.",
        "judge": "Run a pack's judges on a copy of the working tree.",
        "prove": "Show that the judges tell right answers from wrong ones.",
        "improve": "Have an agent draft a better prompt and more hidden tests.",
        "list-packs": "List the bundled packs.",
    },
    "Compare agents": {
        "run": "Run a comparison.",
        "rerun": "Repeat a run from its stored pack and snapshot.",
        "rejudge": "Judge a run's patches with the pack as it is now.",
        "doctor": "Check which agents are installed and logged in.",
        "list-adapters": "List the agents that can be driven.",
        "init-ci": "Write a GitHub workflow that runs a comparison.",
    },
    "Read results": {
        "show": "Show a run.",
        "apply": "Apply an agent's patch to the working tree.",
        "mark": "Say that an agent's answer is right or wrong.",
        "compare": "Show what changed between two runs.",
        "history": "Sum up the runs so far.",
        "ui": "Serve the reports to your browser.",
        "export": "Write a run or a pack in another format.",
        "clean": "Free space, and keep the history.",
    },
}
_NAMES = [name for group in COMMANDS.values() for name in group]
_PACKAGES = {"Write packs": "packs", "Compare agents": "comparisons", "Read results": "results"}
_ERROR_STATUS = 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Into a file or a pipe, Windows would write a code page that lacks most characters.
            stream.reconfigure(errors="replace", encoding="utf-8" if WINDOWS else None)
    name, *arguments = sys.argv[1:] or ["--help"]
    try:
        if name in ("--help", "-h", "help"):
            print(_overview())
        elif name in ("--version", "-V"):
            print(f"arena {__version__}")
        else:
            _run_command(name, arguments)
    except (CancelledError, KeyboardInterrupt):
        _fail("Cancelled.", arguments)
    except ArenaError as error:
        _fail(str(error), arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; the interpreter must not flush to it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}", arguments)


def _run_command(name: str, arguments: list[str]) -> None:
    if name not in _NAMES:
        guess = "".join(f" Did you mean `{near}`?" for near in get_close_matches(name, _NAMES, 1))
        raise ArenaError(f"There is no command `{name}`.{guess} `arena --help` lists them.")
    # `arena --help` and `--version` would take several times as long with this at the top.
    import typer

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    [package] = (_PACKAGES[heading] for heading, group in COMMANDS.items() if name in group)
    module = importlib.import_module(f"arena_ls.cli.{package}.{name.replace('-', '_')}")
    app.command(context_settings={"help_option_names": ["-h", "--help"]})(module.command)
    program = typer.main.get_command(app)
    try:
        status = program(arguments, prog_name=f"arena {name}", standalone_mode=False)
    except typer.TyperException as error:
        cause = getattr(error, "format_message", error.__str__)()
        cause += "" if cause.endswith((".", "?", ")")) else "."
        raise ArenaError(f"{cause} See `arena {name} --help`.") from None
    except typer.Abort:
        raise CancelledError from None
    sys.exit(status)


def _overview() -> str:
    lines = ["Usage: arena COMMAND [OPTIONS]", "", "Compare coding agents on your own repository."]
    for heading, group in COMMANDS.items():
        lines += ["", f"{heading}:", *(f"  {name:<15}{text}" for name, text in group.items())]
    example = "arena run --task core:failing-test-fix --agents demo-fast,demo-thorough"
    return "\n".join([*lines, "", "`arena COMMAND --help` has the options. Try:", f"  {example}"])


def _fail(message: str, arguments: list[str]) -> None:
    if "--json" in arguments:
        print(inert_json(json.dumps({"error": message})))
    print(f"arena: {inert_text(printable(message))}", file=sys.stderr)
    sys.exit(_ERROR_STATUS)
