"""Go modules."""

import posixpath
import re
import shlex
from collections import Counter
from dataclasses import replace

from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, lint, suite
from arena_ls.ecosystems.versions import numbers

_VENDORS_BY_DEFAULT = (1, 14)
_OLDEST_MINOR = 16
"""An earlier Go ignores the variable that moves its module cache."""
_MOST_FILES_READ = 500
_CI = re.compile(
    r"^\.(github|circleci)/.*\.ya?ml$|^[^/]*\.(ya?ml|sh)$|(^|/)(Makefile|magefile\.go)$"
)
_IMPORT = re.compile(r'(?m)^(?:import|\t)[\w. ]*"([\w-]+\.[\w.-]+/[\w./-]+)"$')


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has("go.mod"):
        return _with_race_detector(tree, [_as_module(tree)]) if tree.date else []
    is_vendored = tree.has("vendor/modules.txt")
    if is_vendored or "require" not in tree.text("go.mod"):
        is_default = not is_vendored or _language(tree) >= _VENDORS_BY_DEFAULT
        best = replace(_checks(tree, "" if is_default else " -mod=vendor"), offline=host.has("go"))
    else:
        download = SetupStep("Download the modules", "go mod download", tree.folder)
        best = replace(_checks(tree, ""), setup=[download])
    if tree.date is None:
        return [best]
    # Until 1.16, Go added what go.mod and go.sum lacked as it built, so old ones are incomplete.
    complete = SetupStep(
        "Complete go.mod and go.sum", "go list -mod=mod -deps -test ./...", tree.folder
    )
    completed = replace(_checks(tree, " -mod=mod" if is_vendored else ""), setup=[complete])
    older = [
        replace(best, toolchain={"go": each}, offline=False) for each in _of_its_time(tree, host)
    ]
    return _with_race_detector(tree, [best, completed, *older])


def _with_race_detector(tree: FileTree, found: list[Recipe]) -> list[Recipe]:
    """The test of a data race passes without it. It is used only where the project uses it."""
    *_, top = tree.upwards()
    scripts = (top.text(path) for path in top.paths if _CI.search(path))
    if not any(re.search(r"(?<![\w-])--?race\b", text) for text in scripts):
        return found

    def stricter(recipe: Recipe) -> Recipe | None:
        if recipe.tests is None:
            return None
        command = recipe.tests.command.replace("go test", "go test -race")
        return replace(
            recipe,
            tests=replace(recipe.tests, command=command, may_miss=True),
            subject=r"(?i)\brac(es?|y|ing)\b",
        )

    return [replace(each, stricter=stricter(each)) for each in found]


def _of_its_time(tree: FileTree, host: Machine) -> list[str]:
    """Tests may expect the standard library's messages, and old modules reach into its runtime."""
    if tree.date is None:
        return []
    # There is a release each February and each August, and 1.16 was that of February 2021.
    released = 16 + (12 * (tree.date.year - 2021) + tree.date.month - 3) // 6
    minor = max(released, _OLDEST_MINOR, *_language(tree)[1:])
    is_older = (1, minor) < numbers(host.version("go") or "")[:2]
    return [f"1.{minor}"] if is_older and host.can_provide("go", f"1.{minor}") else []


def _as_module(tree: FileTree) -> Recipe:
    """A project from before modules, under the path by which it imports its own packages."""
    sources = [p for p in tree.paths if p.endswith(".go") and not p.startswith("vendor/")]
    folders = set(map(posixpath.dirname, sources))
    text = "\n".join(map(tree.text, sources[:_MOST_FILES_READ]))
    at_root = "\n".join(tree.text(path) for path in sources if "/" not in path)
    names = set(re.findall(r"(?m)^package (\w+)", at_root))
    paths: Counter[str] = Counter()
    for path in _IMPORT.findall(text):
        own = [path.removesuffix(f"/{each}") for each in folders if path.endswith(f"/{each}")]
        is_root = re.sub(r"^go-|[.-](go|v\d+)$", "", posixpath.basename(path)) in names
        paths.update([min(own, key=len)] if own else [path] if is_root else [])
    module = paths.most_common(1)[0][0] if paths else "example.com/project"
    setup = [
        SetupStep("Make it a module", shlex.join(["go", "mod", "init", module]), tree.folder),
        SetupStep("Download the modules", "go mod tidy -e", tree.folder),
    ]
    has_vendor = any(path.startswith("vendor/") for path in tree.paths)
    return replace(_checks(tree, " -mod=readonly" if has_vendor else ""), setup=setup)


def _checks(tree: FileTree, flags: str) -> Recipe:
    has_tests = any(path.endswith("_test.go") for path in tree.paths)
    # `go test` vets first, and each Go finds faults in old code that the Go of its time let pass.
    no_vet = "" if tree.date is None else " -vet=off"
    return Recipe(
        build=build(f"go build{flags} ./...", tree.folder),
        tests=suite(f"go test{flags}{no_vet} ./...", tree.folder, "go") if has_tests else None,
        lint=lint(f"go vet{flags} ./...", tree.folder),
    )


def _language(tree: FileTree) -> tuple[int, ...]:
    found = re.search(r"(?m)^go[ \t]+(\d{1,4})\.(\d{1,4})", tree.text("go.mod"))
    return tuple(map(int, found.groups())) if found else ()
