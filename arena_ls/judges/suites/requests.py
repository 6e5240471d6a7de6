"""Asks the runner that a command starts for a report, a private one where it can write one."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from arena_ls.execution.process.command import Command
from arena_ls.judges.commands.execution import working_folder
from arena_ls.judges.commands.invocations import ToolCall, recognise
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import TestFormat

JSON_REPORT = "report.json"
RUNNERS = ("jest", "vitest", "node", "go", "pytest", "py.test")

# Go takes any printed "--- PASS" line for a result until it has seen one of the testing package's
# marked lines, and an `init` function prints before those. So a marked line goes first.
_GO_FRAMING = b"""printf '\\026=== NAME\\n'; exec "$@"\n"""


@dataclass(frozen=True)
class ReportRequest:
    command: Command
    runner: str | None = None
    """Set if the runner was asked for a report. A missing one is then no fault of the pack."""


def request_report(
    command: Command, wanted: TestFormat, private: Path, context: JudgeContext
) -> ReportRequest:
    call = recognise(command.argv, working_folder(command, context), RUNNERS)
    if call is None:
        return ReportRequest(command)
    if call.tool in ("pytest", "py.test"):
        return ReportRequest(command, "pytest")
    if call.tool == "go":
        return _from_go(command, call, private, context)
    if call.tool == "node":
        return _from_node(command, call, private)
    names_a_file = any(
        word.startswith(("--outputFile", "--output-file")) for word in call.arguments
    )
    if names_a_file or wanted not in ("auto", "jest", "vitest"):
        return ReportRequest(command)
    target = private / JSON_REPORT
    if call.tool == "jest":
        flags = [f"--outputFile={target}", *([] if call.has("--json") else ["--json"])]
        # Without it Jest reports nothing when it finds no tests. The judge still fails that.
        flags += [] if call.has("--passWithNoTests") else ["--passWithNoTests"]
        flags += [] if call.has("--reporters") else ["--reporters=default"]
        flags.append(f"--reporters={_copied('jest_reporter.cjs', private)}")
    else:
        flags = [f"--outputFile.json={target}", "--reporter=json"]
        flags += [] if call.has("--reporter") else ["--reporter=default"]
    return ReportRequest(replace(command, argv=call.appending(*flags)), call.tool)


def _copied(name: str, private: Path) -> Path:
    """The sandbox does not show our own package."""
    return shutil.copyfile(Path(__file__).with_name(name), private / name)


def _from_go(
    command: Command, call: ToolCall, private: Path, context: JudgeContext
) -> ReportRequest:
    if call.start is None or list(call.arguments[:1]) != ["test"]:
        return ReportRequest(command)
    flags = [] if call.has("-json", "--json") else ["-json"]
    # A cached result may come from another patch's run.
    flags += [] if call.has("-count", "--count") else ["-count=1"]
    if context.launcher.which("sh") and not call.has("-exec", "--exec"):
        (private / "framed.sh").write_bytes(_GO_FRAMING)
        flags.append(f'-exec=sh "{private / "framed.sh"}"')
    at = call.start + (3 if list(call.arguments[1:2]) == ["-C"] else 1)
    return ReportRequest(replace(command, argv=[*call.argv[:at], *flags, *call.argv[at:]]), "go")


def _from_node(command: Command, call: ToolCall, private: Path) -> ReportRequest:
    reporter = _copied("node_reporter.mjs", private)
    to_stdout = "--test-reporter-destination=stdout"
    flags = [f"--test-reporter={reporter.as_uri()}", to_stdout]
    # Node wants one destination for each reporter, as soon as there are two.
    if not call.has("--test-reporter"):
        flags.append("--test-reporter=tap")
    if not call.has("--test-reporter-destination"):
        flags.append(to_stdout)
    if call.start is not None:
        argv = [*call.argv[: call.start], *flags, *call.argv[call.start :]]
        return ReportRequest(replace(command, argv=argv), "node")
    # Node ignores options that follow a script's file names, but npm and pnpm can pass them first.
    options = " ".join([command.env.get("npm_config_node_options", ""), *flags]).strip()
    return ReportRequest(replace(command, env={**command.env, "npm_config_node_options": options}))
