"""The versions in the lock files that uv does not read."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from arena_ls.ecosystems.manifests import strings, table
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name
from arena_ls.ecosystems.python.projects.requirements import is_other_tool


def pins(tree: FileTree, requirements: Iterable[str]) -> list[str]:
    """For these and for what they need. What only some systems need is left to the installer."""
    packages: dict[str, list[dict[str, Any]]] = {}
    for name in ("poetry.lock", "pdm.lock"):
        listed = tree.toml(name).get("package")
        for package in map(table, listed if isinstance(listed, list) else ()):
            packages.setdefault(package_name(str(package.get("name"))), []).append(package)
    pending = [package_name(each) for each in requirements if ";" not in each]
    found: dict[str, str] = {}
    while pending:
        entries = packages.pop(name := pending.pop(), [])
        versions = {str(entry.get("version")) for entry in entries}
        if len(versions) == 1 and all(map(_is_from_an_index, entries)):
            found[name] = f"{name}=={versions.pop()}"
            pending += [each for entry in entries for each in _always_needed(entry)]
    return sorted(found.values()) or list(_pipenv_pins(tree))


def _is_from_an_index(package: dict[str, Any]) -> bool:
    is_direct = package.keys() & {"git", "path", "url"}
    return not is_direct and table(package, "source").get("type") in (None, "legacy")


def _always_needed(package: dict[str, Any]) -> Iterator[str]:
    needs = package.get("dependencies")
    yield from (package_name(each) for each in strings(needs) if ";" not in each)
    for name, wanted in table(needs).items():
        conditions = table(wanted).keys() & {"markers", "python", "platform", "optional"}
        if not conditions and not isinstance(wanted, list):
            yield package_name(name)


def _pipenv_pins(tree: FileTree) -> Iterator[str]:
    lock = tree.json("Pipfile.lock")
    for name, entry in (table(lock, "develop") | table(lock, "default")).items():
        version, markers = table(entry).get("version"), str(table(entry).get("markers", ""))
        if version and (name in table(lock, "default") or not is_other_tool(name)):
            # Most markers only repeat which Pythons the release supports.
            is_plain = re.fullmatch(r"(python_version (>=|not in) '[^']*'( and )?)*", markers)
            yield f"{name}{version}" + ("" if is_plain else f"; {markers}".replace("'", '"'))
