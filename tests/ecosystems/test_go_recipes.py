"""How an old Go commit is built."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from arena_ls.ecosystems.go.recipes import recipes
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.commits.plans import plans_for
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import commit, write

HOST = SimpleNamespace(
    has=lambda _: True, version=lambda _: "1.26.1", can_provide=lambda key, version: True
)


def found(folder, files, year):
    write(folder, {"a_test.go": "package mux\n", **files})
    with tree_of(folder) as tree:
        tree.date = datetime(year, 6, 1, tzinfo=UTC)
        return recipes(tree, HOST)


@pytest.mark.parametrize(
    ("files", "module"),
    [
        ({"b_test.go": 'import (\n\t"a.org/other"\n\tm "a.org/me/go-mux"\n)'}, "a.org/me/go-mux"),
        ({"b.go": 'import "a.org/me/x/in/ner"', "in/ner/c.go": ""}, "a.org/me/x"),
        ({}, "example.com/project"),
    ],
)
def test_a_project_from_before_modules_keeps_its_import_path(tmp_path, files, module):
    [recipe] = found(tmp_path, files, 2019)
    assert recipe.setup[0].command == f"go mod init {module}"


@pytest.mark.parametrize(("year", "go"), [(2019, "1.16"), (2023, "1.20"), (2026, None)])
def test_the_go_of_its_time_is_the_last_resort(tmp_path, year, go):
    first, *_, last = found(tmp_path, {"go.mod": "module a\ngo 1.12\n"}, year)
    assert (first.toolchain, last.toolchain.get("go")) == ({}, go)


@pytest.mark.parametrize(
    ("step", "command"),
    [("go test -race ./...", "go test -race -vet=off ./..."), ("go test -run no-race", None)],
)
def test_the_race_detector_is_in_reserve_where_the_project_uses_it(tmp_path, step, command):
    best = found(tmp_path, {"go.mod": "module a", ".github/workflows/ci.yml": step}, 2024)[0]
    assert "-race" not in best.tests.command
    assert (best.stricter and best.stricter.tests.command) == command


@pytest.mark.parametrize(("message", "is_first"), [("Fix a data race", True), ("Trace", False)])
def test_the_fix_of_a_race_gets_the_detector_first(tmp_path, message, is_first):
    commit(tmp_path, {"go.mod": "module a", "Makefile": "test:\n\tgo test -race"})
    commit(tmp_path, {"a.go": "package a", "a_test.go": "package a"}, message)
    first, *_ = plans_for(read_change(tmp_path, "HEAD"), tmp_path / "a.yaml", HOST, None)
    assert ("-race" in first.tests.command) == is_first
