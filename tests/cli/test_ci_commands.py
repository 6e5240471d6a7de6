"""What an agent, a judge or a pack wrote never reaches a CI log as a command."""

import csv
import html
import io
import json
import re
from xml.etree import ElementTree

import pytest
from rich.console import Console

from arena_ls.cli.options import print_json
from arena_ls.cli.results import export
from arena_ls.reports.terminal.text import Screen
from tests.support.repositories import arena
from tests.support.samples import report_runs
from tests.support.samples.projects import HAS_FIX

COMMANDS = (
    "x\n::error::a\n \t::add-mask::b\r::stop-commands::c\n\u00a0::warning file=x::d\n"
    "see ##[error]e ##vso[task.complete]f"
)


def obeyed(log):
    """The lines that a runner would act on."""
    lines = re.split(r"[\r\n]", log)
    return [line for line in lines if re.search(r"^\s*::.*::|##(vso)?\[", line)]


@pytest.mark.slow
def test_a_run_and_its_errors_print_no_command(project):
    project.write({"shout.py": f"print({COMMANDS!r}); exit(1)"})
    shout = {"id": "shout", "label": "::error::label", "command": "python shout.py"}
    project.pack(shout, title="##[group]title")
    agent = project.agent("a", f"write('::error::file', {COMMANDS!r}); sys.exit({COMMANDS!r})")
    run = ["run", *project.flags("--task", project.pack_path, "--agents", agent)]
    results = [arena(*words, cwd=project.root) for words in (run, ["show", "latest", "--all"])]
    project.pack(HAS_FIX, setupCommands=[shout])
    results.append(arena(*run, "--json", cwd=project.root))
    for result in results:
        assert "add-mask" in result.stdout
        assert obeyed(f"{result.stdout}\n{result.stderr}") == []
    assert "##[error]e" in json.loads(results[-1].stdout)["error"]


def test_wrapping_does_not_bring_a_command_to_the_start_of_a_line():
    console = Console(file=io.StringIO(), width=40)
    Screen(console).say("word " * 7, (":", "bold"), ":error::late")
    assert console.file.getvalue().splitlines()[1] == "  :\\:error::late"


@pytest.mark.slow
def test_a_piped_export_prints_no_command_and_a_file_is_exact(tmp_path, monkeypatch, capfd):
    report_runs.hostile(tmp_path / ".arena" / "runs", COMMANDS)
    monkeypatch.chdir(tmp_path)
    same_value = {
        "html": html.unescape,
        "junit": ElementTree.canonicalize,
        "atif": lambda text: list(map(json.loads, text.splitlines())),
        "csv": lambda text: [len(row) for row in csv.reader(io.StringIO(text))],
        "markdown": lambda text: text.replace("\\", ""),
    }
    for name, read in same_value.items():
        piped = arena("export", "--format", name, cwd=tmp_path).stdout
        # This process's stdout is redirected to a file.
        export.command(format_name=name)
        exact = capfd.readouterr().out
        assert obeyed(exact)
        assert obeyed(piped) == []
        assert read(piped) == read(exact)


def test_json_keeps_its_value(capsys):
    print_json({"message": COMMANDS})
    printed = capsys.readouterr().out
    assert (obeyed(printed), json.loads(printed)) == ([], {"message": COMMANDS})
