"""The names and modules that a reference introduces and its tests use."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from arena_ls.ecosystems.files import PACKAGE_STEMS
from arena_ls.repository.fairness.additions import Addition
from arena_ls.repository.fairness.expectation import Expectation, Kind

_SHORTEST = 3
_REACHED_BY = {
    "declaration": {"plain", "member", "key"},
    "parameter": {"key"},
    # An option is read as `options.name` or by its name in quotes, and declared nowhere.
    "member": {"key"},
    "string": {"key", "member"},
}
"""For each way to introduce a name, the ways in which a test can depend on it."""


def needed_names(sources: Sequence[Addition], tests: Sequence[Addition]) -> Iterator[Expectation]:
    introduced: dict[str, dict[str, str]] = defaultdict(dict)
    for each in sources:
        role = "string" if each.token.kind == "string" else each.role
        if role in _REACHED_BY and not (role == "declaration" and each.is_inherited):
            introduced[each.token.text].setdefault(role, each.path)
    names = [each for each in tests if each.token.kind == "name"]
    own = {e.token.text for e in names if e.role in ("declaration", "variable", "parameter")}
    own_members = {e.token.text for e in names if e.role == "declaration" and not e.is_assigned}
    for use in names:
        name = use.token.text
        role = "member" if use.is_assigned else use.role
        if len(name) < _SHORTEST or name in (own if role == "plain" else own_members):
            continue
        for way, source in introduced.get(name, {}).items():
            if role in _REACHED_BY[way]:
                kind: Kind = "argument" if role == "key" else "name"
                yield Expectation(kind, name, (name,), use.path, use.token.line + 1, source)
                break
    # Tests also reach for a name in quotes, to mock it or to call it by reflection.
    for use in tests:
        dotted = use.token.kind == "string" and re.fullmatch(r"(?:\w+\.)*(\w+)", use.token.text)
        if dotted and re.search(r"(?i)patch|attr|spy|mock|stub|getDeclared", use.line):
            name = dotted[1]
            if path := introduced.get(name, {}).get("declaration"):
                yield Expectation("name", name, (name,), use.path, use.token.line + 1, path)


def needed_modules(new_files: Sequence[str], tests: Sequence[Addition]) -> Iterator[Expectation]:
    imports = [each for each in tests if re.search(each.grammar.imports, each.line)]
    for path in new_files:
        folder, stem = posixpath.split(posixpath.splitext(path)[0])
        for name in filter(
            None, ("" if stem in PACKAGE_STEMS else stem, posixpath.basename(folder))
        ):
            named = re.compile(rf"(.*/)?{re.escape(name)}(\.\w+)?")
            if use := next((each for each in imports if named.fullmatch(each.token.text)), None):
                yield Expectation("module", name, (name,), use.path, use.token.line + 1, path)
                break
