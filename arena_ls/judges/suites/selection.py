"""Finds the tests that a listed name stands for."""

import re
from collections import defaultdict
from difflib import get_close_matches

from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, Report
from arena_ls.pack.dialects.globs import matches


class Selector:
    def __init__(self, report: Report) -> None:
        self._cases = report.cases
        self._by_full_name: dict[str, dict[str, Case]] = defaultdict(dict)
        self._by_title: dict[str, dict[str, Case]] = defaultdict(dict)
        for case in report.cases.values():
            for name in case.names[:-1]:
                self._by_full_name[name][case.id] = case
            for name in case.names[-1:]:
                self._by_title[name][case.id] = case

    def select(self, name: str) -> list[Case]:
        """By id, else by full name, else by title, and only then as a glob."""
        if name in self._cases:
            return [self._cases[name]]
        if exact := self._by_full_name.get(name) or self._by_title.get(name):
            return list(exact.values())
        if not re.search(r"[*?{]", name):
            return []
        # In `test_a[1]` the brackets hold a parameter, and `test_a1` must not stand in for it.
        glob = re.sub(r"(?<!\\)([\[\]()|!])", r"\\\1", name).replace("**/", "{,*/}")
        glob = _as_one_name(glob)
        return [
            case
            for case in self._cases.values()
            if any(matches(glob, _as_one_name(each)) for each in (case.id, *case.names))
        ]

    def explain_absence(self, name: str) -> Case:
        """A failed test that says why nothing answers to the name."""
        owner = name.partition(SEPARATOR)[0]
        broken = self._cases.get(owner)
        if broken and broken.status == "failed":
            message = f"It did not run, because {owner} failed: {broken.message}"
            return Case(name, "failed", (), broken.file, broken.line, message, broken.detail)
        return Case(name, "failed", message="It is not in the report.")

    def closest(self, name: str) -> str | None:
        known = [*self._cases, *self._by_full_name, *self._by_title]
        return next(iter(get_close_matches(name, known[:5000], n=1, cutoff=0.85)), None)


def _as_one_name(text: str) -> str:
    """A test's name is no path: `*` must not miss a test because a parameter holds a slash."""
    return text.replace("/", "\0")
