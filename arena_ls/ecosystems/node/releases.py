"""Which Node a commit was written for."""

import operator
import re
from datetime import datetime

from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.versions import numbers

# The npm of an older one cannot install by date.
_OLDEST = 10
ANY_NODE = range(_OLDEST, 1000)
_CODE_NAMES = "dubnium erbium fermium gallium hydrogen iron jod krypton"
_LONG_TERM = {name: _OLDEST + 2 * at for at, name in enumerate(_CODE_NAMES.split())}
_COMPARATOR = re.compile(r"([<>]=?|[\^~=]?)\s*v?(\d{1,6}(?:\.\d{1,6}){0,2})\S*")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def node_choices(tree: FileTree, usable: range, host: Machine) -> list[dict[str, str]]:
    """The toolchains to try, best first. `usable` is where the package manager runs."""
    if tree.date is None:
        return [_for_working_tree(usable, host)]
    engines = [
        str(table(each.json("package.json"), "engines").get("node", "")) for each in tree.upwards()
    ]
    pinned, current = _pinned(tree), host.version("node")
    here = numbers(current)[0] if current else 0

    def is_allowed(version: tuple[int, ...]) -> bool:
        return all(allows(each, version) for each in engines)

    period = pinned or _long_term_at(tree.date)
    known = [
        each for each in (*range(_OLDEST, 27, 2), *range(27, period + 2), period) if each in usable
    ]
    allowed = [each for each in known if is_allowed((each, 99, 99))] or known or [usable.start]
    then = min(allowed, key=lambda each: (abs(each - period), -each))
    installed = map(numbers, [*([current] if current else []), *host.installed_versions("node")])
    will_do = [
        v[0] for v in installed if v[0] in usable and v[0] >= (pinned or 0) and is_allowed(v)
    ]
    if pinned and then in will_do:
        order = [then, here]
    else:
        # One that is at hand saves a download.
        nearest = sorted(will_do, key=lambda each: (each != here, abs(each - then)))
        order = [*nearest[:1], then] if will_do else [then, here]
    majors = [
        each
        for each in dict.fromkeys(order)
        if each in usable and (each == here or host.can_provide("node", str(each)))
    ]
    # With none to be had, asking for the right one gives the error that says how to get it.
    return [{"node": str(each)} for each in majors or [then]]


def allows(versions: str, version: tuple[int, ...]) -> bool:
    """Whether a range in npm's syntax has this version. What cannot be read has them all."""
    alternatives = re.sub(r"(\S+) +- +(\S+)", r">=\1 <=\2", versions[:500]).split("||")
    return any(
        all(_holds(version, sign, numbers(bound)) for sign, bound in _COMPARATOR.findall(each))
        for each in alternatives
    )


def _holds(version: tuple[int, ...], sign: str, bound: tuple[int, ...]) -> bool:
    if sign in _ORDERS:
        return bool(_ORDERS[sign](version[: len(bound)], bound))
    fixed = bound[: {"^": 1, "~": 2}.get(sign, 3)]
    return version >= bound and version[: len(fixed)] == fixed


def _pinned(tree: FileTree) -> int | None:
    """The major version that the project names for its developers."""
    for each in tree.upwards():
        tools = re.search(r"(?m)^node(?:js)? +(\S+)", each.text(".tool-versions"))
        volta = str(table(each.json("package.json"), "volta").get("node", ""))
        files = each.text(".nvmrc"), each.text(".node-version")
        for text in (*files, volta, tools[1] if tools else ""):
            if found := re.search(r"(?m)^\s*(?:v?(\d{1,2})\b|lts/([a-z]+))", text.lower()):
                major = int(found[1]) if found[1] else _LONG_TERM.get(found[2], _OLDEST)
                return max(major, _OLDEST) if found[1] or found[2] in _LONG_TERM else None
    return None


def _long_term_at(date: datetime) -> int:
    """Each October ends with a new long-term release. From 27 on, there is one major a year."""
    year = date.year - (date.month < 11)
    return max(_OLDEST, min(2 * (year - 2013), year - 2000))


def _for_working_tree(usable: range, host: Machine) -> dict[str, str]:
    """The user's own Node, wherever the package manager runs on that."""
    current = None if usable == ANY_NODE else host.version("node")
    if current is None or (major := numbers(current)[0]) in usable:
        return {}
    return {"node": str(min(max(major, usable.start), usable[-1]))}
