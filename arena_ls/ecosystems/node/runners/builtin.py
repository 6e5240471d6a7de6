"""`node --test`, which reports through our own reporter."""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.node.runners.base import NodeRunner, reporter
from arena_ls.ecosystems.node.runners.node_report import parse_node, whole_file
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Case, Report, merged
from arena_ls.ecosystems.reports.documents import json_lines
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    any_of,
    title_of,
    titles_of,
)
from arena_ls.ecosystems.tools import ToolSettings
from arena_ls.text.decoding import decode

_REPORTER = "node_reporter.mjs"


class NodeTest(NodeRunner):
    programs = ("node",)
    title = "`node --test`"
    signs = {r"^\S tests \d+$": "Add `--test-reporter=tap` right after `node --test`."}
    settings = ToolSettings("node.config.json")

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan:
        to_stdout = "--test-reporter-destination=stdout"
        flags = [f"--test-reporter={(run.private / _REPORTER).as_uri()}", to_stdout]
        # Node wants one destination for each reporter, as soon as there are two.
        if not call.has("--test-reporter"):
            flags.append("--test-reporter=tap")
        if not call.has("--test-reporter-destination"):
            flags.append(to_stdout)
        if call.start is not None:
            argv = [*call.argv[: call.start], *flags, *call.argv[call.start :]]
            return ReportPlan(argv, files=reporter(_REPORTER))
        # Node ignores options after a script's file names, but npm and pnpm can pass them first.
        options = " ".join([run.environment.get("npm_config_node_options", ""), *flags]).strip()
        return ReportPlan(
            None, {"npm_config_node_options": options}, reporter(_REPORTER), exclusive=False
        )

    def read(self, run: FinishedRun) -> Report | None:
        names = [name for name in run.private.names() if re.fullmatch(r"node-[^/]*\.jsonl", name)]
        events = (list(json_lines(decode(run.private.content(name)))) for name in names)
        return merged([parse_node(each, run.paths) for each in events])

    def tap_file(self, title: str, output: str, paths: ReportPaths, *, passed: bool) -> Case | None:
        path = paths.path(title) if re.search(r"\.[cm]?[jt]s$", title) else None
        return (
            whole_file(path, passed, output, paths) if path and paths.files.is_file(path) else None
        )

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        titles = titles_of(unwanted)
        if not titles or not tests.command.startswith("node "):
            return tests, set()
        program, *rest = shlex.split(tests.command)
        # Node 20 cannot skip, and runs a test if its own name or any ancestor's matches. An id does
        # not say where those names begin, so the pattern rejects every run of a title's words.
        runs = (
            "(" + " ?".join(f"({any_of([word])})?" for word in t.split(" ")) + ")" for t in titles
        )
        flag = f"--test-name-pattern=^(?!(<root>|{'|'.join(runs)})$)"
        gone = {name for name in known if title_of(name) in titles}
        return replace(tests, command=shlex.join([program, flag, *rest])), gone
