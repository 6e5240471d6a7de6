"""`cargo test`. Stable Rust has no report, so each binary is asked for a log of its own."""

import json
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.resources import files as resources
from itertools import pairwise

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.rust.report import is_doctest, parse_cargo
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
    title_of,
    titles_of,
    with_flags,
)
from arena_ls.ecosystems.tools import ToolSettings

SCRIPT_PROGRAMS = ("sh", "grep", "cat")
_SCRIPT = "run_binary.sh"
_QUIET = ("-q", "--quiet")
_TAKES_A_VALUE = re.compile(
    r"-[pFjZC]|--(package|exclude|features|jobs|bin|example|test|bench|target|target-dir|profile"
    r"|manifest-path|config|color|skip|test-threads)"
)


class CargoTest(TestRunner):
    programs = ("cargo",)
    title = "`cargo test`"
    id_suffixes = (".rs",)
    signs = {
        r"^test result: ": "Make `cargo test` itself the command, without `--message-format`, "
        "on a machine that has `sh`."
    }
    settings = ToolSettings(
        sections={
            "Cargo.toml": "lib.test lib.doctest lib.harness test package.autotests "
            "profile.dev profile.test workspace.default-members"
        },
        path_parts="/.cargo/config",
    )

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        own = call.argv[call.start : call.end]
        subcommand = next(iter(_positionals(own)), None)
        if call.start is None or subcommand not in ("test", "t") or call.has("--message-format"):
            return None
        if not all(map(run.has_program, SCRIPT_PROGRAMS)):
            return None
        runner = json.dumps(["sh", (run.private / _SCRIPT).as_posix()], ensure_ascii=False)
        flags = ["--message-format=json", "--config", f'target."cfg(all())".runner={runner}']
        flags += [] if call.has("--no-fail-fast") else ["--no-fail-fast"]
        # Quiet doctests print dots in place of their names.
        argv = [word for word in call.appending(*flags) if word not in _QUIET]
        script = resources("arena_ls.ecosystems.rust").joinpath(_SCRIPT).read_text("utf-8")
        return ReportPlan(argv, files={_SCRIPT: script.encode()})

    def read(self, run: FinishedRun) -> Report | None:
        return parse_cargo(run.stdout(), run.private, run.paths)

    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        """Cargo can choose binaries, and only an integration test is one by itself."""
        found = [re.fullmatch(r"tests/([\w-]+)(?:/main)?\.rs", file) for file in files]
        words = shlex.split(tests.command)
        if not all(found) or words[:2] != ["cargo", "test"] or "--test" in words:
            return None
        flags = [f"--test={match[1]}" for match in found if match]
        return replace(tests, command=shlex.join([*words[:2], *flags, *words[2:]]))

    def only_tests(self, tests: Check, wanted: Sequence[str]) -> Check | None:
        """Without the doctests, each of which is compiled on its own."""
        words, names = shlex.split(tests.command), titles_of(wanted)
        if words[:2] != ["cargo", "test"] or "--" in words or any(map(is_doctest, names)):
            return None
        targets = [] if any(word.startswith("--test") for word in words) else ["--tests"]
        return with_flags(tests, [*targets, "--", "--exact", *names])

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        """A name is skipped in every binary. A doctest's holds spaces, at which rustdoc splits."""
        words = shlex.split(tests.command)
        names = [name for name in titles_of(unwanted) if not is_doctest(name) and name != "main"]
        if not names or words[0] != "cargo":
            return tests, set()
        # `--exact` would also change what a filter of the command selects.
        is_exact = "--exact" in words or len(_positionals(words[1:])) == 1
        flags = [] if "--" in words else ["--"]
        flags += ["--exact"] if is_exact and "--exact" not in words else []
        flags += [word for name in names for word in ("--skip", name)]
        gone = {
            test
            for test in known
            if any(name == title_of(test) if is_exact else name in title_of(test) for name in names)
        }
        return with_flags(tests, flags), gone


def _positionals(words: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in pairwise(["", *words])
        if not word.startswith(("-", "+")) and not _TAKES_A_VALUE.fullmatch(before)
    ]
