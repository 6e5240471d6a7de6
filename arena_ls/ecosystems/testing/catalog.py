"""The tools of every ecosystem together."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from arena_ls.ecosystems.registry import ECOSYSTEMS
from arena_ls.ecosystems.tools import Tools

if TYPE_CHECKING:
    from arena_ls.ecosystems.testing.runner import TestRunner


@cache
def all_tools() -> tuple[Tools, ...]:
    return tuple(ecosystem.tools() for ecosystem in ECOSYSTEMS)


def runners() -> list[TestRunner]:
    return [runner for tools in all_tools() for runner in tools.runners]


def runner_named(program: str | None) -> TestRunner | None:
    return next((runner for runner in runners() if program in runner.programs), None)


def runner_of_file(path: str) -> TestRunner | None:
    """The runner whose ids start with such a path, if the path alone settles that."""
    return next((runner for runner in runners() if path.endswith(runner.id_suffixes)), None)
