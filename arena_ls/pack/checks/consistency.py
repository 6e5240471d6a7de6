"""Rules that relate one key to another."""

import re
from collections.abc import Iterator
from itertools import combinations

from arena_ls.pack.checks.keys import IGNORED_KEY, MISSING_KEY
from arena_ls.pack.checks.structure import KeyPath, Structure, Value
from arena_ls.pack.checks.value_errors import INVALID_VALUE, bad_container_name
from arena_ls.pack.containers.source import VARIABLE_NAME, ContainerSource, is_image_name
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.syntax.editing import adding

IMPOSSIBLE_BOUNDS = Rule(
    "impossible-bounds",
    "error",
    "No count can meet all the bounds, so every trial would fail. `minMatches` is 1 unless you "
    "set it.",
    "Adds `minMatches: 0` to a `glob` judge that allows no match.",
)
CONFLICTING_KEYS = Rule(
    "conflicting-keys",
    "error",
    "Two keys are alternatives, and both are set: a solution has `commit` or `patch`, an "
    "entry of `hiddenFiles` has `commit` with `paths`, or `directory`, and `container` has "
    "`image`, `dockerfile` or `devcontainer`.",
)
EMPTY_POLICY = Rule(
    "empty-change-policy",
    "error",
    "`changePolicy` constrains nothing, so it would pass every trial while looking like a check.",
)
DUPLICATE_SERVICE = Rule(
    "duplicate-service",
    "error",
    "Two services have the same `id`, or the same `port`, where the first would answer for both.",
)
NEEDS_BASE_COMMIT = Rule(
    "needs-base-commit",
    "error",
    "A solution given as a `commit` is the difference from `baseCommit`, so the pack needs one. "
    "It is usually that commit's parent.",
)

_BUILTIN = re.compile(r"builtin://(?!\.\.?$)[^/\\\0]+")


def check_judge_consistency(judge: Structure, judge_type: str) -> Iterator[Finding]:
    data = judge.data
    if judge_type == "file-count":
        pairs = (("min", "max"), ("min", "equals"), ("equals", "max"))
        yield from [found for pair in pairs for found in _bounds(judge, (), *pair)][:1]
    elif judge_type == "regex-match" and data.get("maxMatches") != 0:
        yield from _bounds(judge, (), "minMatches", "maxMatches")
    elif judge_type == "glob":
        yield from _bounds(judge, (), "minMatches", "maxMatches")
        most = judge.valid("maxMatches")
        if most and most.node.value == 0 and "minMatches" not in data:
            fix = adding("Add minMatches: 0", judge.values[()].node, {"minMatches": "0"})
            message = "`minMatches` is 1 by default, which is more than this. Set it to 0 too."
            yield IMPOSSIBLE_BOUNDS.at(most.token, message, fix)
    yield from _variable_names(judge)


def check_pack_consistency(pack: Structure) -> Iterator[Finding]:
    yield from _repo_source(pack)
    yield from _change_policy(pack)
    yield from _duplicate_services(pack)
    yield from _container(pack)
    yield from _variable_names(pack)
    solutions = _maps(pack, "Solution")
    for solution in solutions:
        yield from _exclusive(pack, solution, "commit", "patch")
    commits = [commit for each in solutions if (commit := pack.valid(*each.path, "commit"))]
    if commits and "baseCommit" not in pack.data:
        message = "A solution's `commit` is compared with `baseCommit`, which the pack lacks."
        yield NEEDS_BASE_COMMIT.at(commits[0].token, f"{message} Add it, or use `patch`.")
    for hidden in _maps(pack, "HiddenFiles"):
        yield from _hidden_files(pack, hidden)


def _maps(structure: Structure, title: str) -> list[Value]:
    values = structure.values.values()
    return [value for value in values if value.is_valid and value.schema.get("title") == title]


def _bounds(structure: Structure, within: KeyPath, low: str, high: str) -> Iterator[Finding]:
    least, most = structure.valid(*within, low), structure.valid(*within, high)
    if least and most and least.node.value > most.node.value:
        message = f"`{low}` is {least.node.text} and `{high}` is {most.node.text}"
        yield IMPOSSIBLE_BOUNDS.at(most.token, f"{message}, so no count can pass.")


def _exclusive(structure: Structure, parent: Value, first: str, second: str) -> Iterator[Finding]:
    one, other = (structure.values.get((*parent.path, key)) for key in (first, second))
    if one and other:
        one.is_valid = other.is_valid = False
        yield CONFLICTING_KEYS.at(
            other.key or other.token, f"Use `{first}` or `{second}`, not both."
        )


def _hidden_files(pack: Structure, entry: Value) -> Iterator[Finding]:
    commit, paths = pack.valid(*entry.path, "commit"), pack.values.get((*entry.path, "paths"))
    if (*entry.path, "directory") in pack.values:
        yield from _exclusive(pack, entry, "directory", "commit" if commit else "paths")
        yield from _exclusive(pack, entry, "directory", "testsOnly")
    elif commit and (not paths or paths.node.value == []):
        yield MISSING_KEY.at(commit.token, "List the `paths` to take from this commit.")


def _change_policy(pack: Structure) -> Iterator[Finding]:
    policy = pack.valid("changePolicy")
    if not policy:
        return
    yield from _bounds(pack, policy.path, "minChangedFiles", "maxChangedFiles")
    limits = pack.data["changePolicy"]
    if limits and all(limit is False or limit == [] for limit in limits.values()):
        message = "This policy constrains nothing. Give it a limit, or remove it."
        yield EMPTY_POLICY.at(policy.token, message)


def _container(pack: Structure) -> Iterator[Finding]:
    container = pack.valid("container")
    if not container:
        return
    for first, second in combinations(ContainerSource.needs_one_of, 2):
        yield from _exclusive(pack, container, first, second)
    for source in ("image", "devcontainer"):
        for option in ("context", "target", "args"):
            if pack.valid("container", source) and (value := pack.valid("container", option)):
                message = f"`{option}` is for `dockerfile`, and cannot be used with `{source}`."
                yield CONFLICTING_KEYS.at(value.key or value.token, message)
    if (image := pack.valid("container", "image")) and not is_image_name(image.node.text):
        image.is_valid = False
        yield bad_container_name("`image`", image.node, image.token)
    if (toolchain := pack.valid("toolchain")) and toolchain.node.entries:
        message = "In a container, the image decides the versions, and `toolchain` has no effect."
        yield IGNORED_KEY.at(toolchain.key or toolchain.token, message)
    arguments = pack.valid("container", "args")
    for name, (key, node) in arguments.node.entries.items() if arguments else ():
        if not re.fullmatch(VARIABLE_NAME, name) or "\0" in node.text:
            yield INVALID_VALUE.at(key, f"{shown(name)} cannot be a build argument.")


def _duplicate_services(pack: Structure) -> Iterator[Finding]:
    for key in ("id", "port"):
        owners: dict[object, int] = {}
        for number, service in enumerate(_maps(pack, "Service"), start=1):
            value = pack.valid(*service.path, key)
            if value and (owner := owners.setdefault(value.node.value, number)) != number:
                message = f"The {key} {shown(value.node.text)} is taken by service {owner}."
                yield DUPLICATE_SERVICE.at(value.token, message)


def _repo_source(pack: Structure) -> Iterator[Finding]:
    source = pack.valid("repoSource")
    if not source or source.node.text == "user" or _BUILTIN.fullmatch(source.node.text):
        return
    source.is_valid = False
    is_address = re.match(r"https?://|ssh://|git@", source.node.text)
    way_out = "Clone the repository, and" if is_address else "For a folder of your own,"
    way_out += " put the pack in it."
    yield INVALID_VALUE.at(source.token, f"`repoSource` is `user` or `builtin://name`. {way_out}")


def _variable_names(structure: Structure) -> Iterator[Finding]:
    for path, value in structure.values.items():
        if path[-2:-1] == ("env",) and value.key:
            name = value.key
        elif path[-2:-1] == ("envAllowList",) and value.is_valid:
            name = value.node
        else:
            continue
        if not name.text or "=" in name.text or "\0" in name.text + value.node.text:
            message = f"{shown(name.text)} cannot be a variable: it is empty, or holds `=` or NUL."
            yield INVALID_VALUE.at(name, message)
        elif "*" in name.text:
            yield IGNORED_KEY.at(
                name, "Variables go by their exact names; `*` is no wildcard here."
            )
