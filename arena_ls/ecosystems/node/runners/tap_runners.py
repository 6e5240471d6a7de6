"""Mocha and AVA, which print TAP when the pack's command asks for it."""

import re
from collections.abc import Collection, Sequence

from arena_ls.ecosystems.node.runners.base import NodeRunner, with_script_flags
from arena_ls.ecosystems.node.scripts import MANIFEST
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.testing.runner import (
    Skipped,
    any_of,
)
from arena_ls.ecosystems.tools import ToolSettings

_AVA_SEPARATOR = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "
_FILTERS = re.compile(r" (--f?grep|--invert|--match|-[gfim])\b")


class Mocha(NodeRunner):
    programs = ("mocha",)
    title = "Mocha"
    reports_unasked = False
    signs = {r"^ +\d+ passing ": "Add `--reporter tap` to mocha."}
    settings = ToolSettings(".mocharc.*", {MANIFEST: "mocha"})

    def only(self, tests: Check, files: Sequence[str]) -> None:
        """Mocha adds the files in its settings to those that it is given."""

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        if _FILTERS.search(tests.command):
            return tests, set()
        # Its report drops each `#` from a title, as in `Array #indexOf()`.
        pattern = re.sub(r"(?<=[ (])(?=\w)", "#?", any_of(unwanted))
        return with_script_flags(tests, [f"--grep=^(?!#?({pattern})$)"]), set()


class Ava(NodeRunner):
    programs = ("ava",)
    title = "AVA"
    reports_unasked = False
    settings = ToolSettings("ava.config.*", {MANIFEST: "ava"})

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        if _FILTERS.search(tests.command):
            return tests, set()
        # AVA matches a title without the file's name before it.
        titles = {name.rpartition(_AVA_SEPARATOR)[2] for name in unwanted}
        gone = {name for name in known if name.rpartition(_AVA_SEPARATOR)[2] in titles}
        return with_script_flags(tests, [f"--match=!{title}" for title in sorted(titles)]), gone
