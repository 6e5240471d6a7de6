"""Go modules."""

import re
from dataclasses import replace

from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, lint, suite

_VENDORS_BY_DEFAULT = (1, 14)


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has("go.mod"):
        return []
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
    return [best, replace(_checks(tree, " -mod=mod" if is_vendored else ""), setup=[complete])]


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
