"""What Node's test runners share."""

import re
from collections.abc import Sequence
from pathlib import Path

from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.testing.runner import (
    TestRunner,
    with_flags,
)


class NodeRunner(TestRunner):
    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        """A package script may name files of its own, which cannot be taken away."""
        return None if tests.command.startswith("npm ") else super().only(tests, files)


def with_script_flags(tests: Check, flags: Sequence[str]) -> Check:
    is_script = re.match(r"npm (?!exec)", tests.command) and " -- " not in tests.command
    return with_flags(tests, ["--", *flags] if is_script else flags)


def reporter(name: str) -> dict[str, bytes]:
    """To copy to the private folder, because the sandbox does not show our own package."""
    return {name: Path(__file__).with_name(name).read_bytes()}
