"""The Python that a commit was written for."""

import re
from datetime import date

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.python.projects.manifest import PythonManifest
from arena_ls.ecosystems.versions import numbers

# By the spring after a release, most packages have wheels for it.
_IN_USE = {6: date(2017, 4, 1), 7: date(2018, 11, 1)}
_IN_USE |= {minor: date(2012 + minor, 4, 1) for minor in range(8, 20)}
_OLDEST_PREFERRED = 7
"""No setuptools for Python 3.6 can make the editable install that uv asks for."""


def versions_for(tree: FileTree, manifest: PythonManifest, host: Machine) -> list[str]:
    """Those that the project allows and the machine can have: the best, then one that it has."""
    if tree.date is None:
        return []
    day = tree.date.date()
    allowed = [minor for minor in _IN_USE if _allows(manifest.requires_python, minor)]
    current = [minor for minor in allowed if _IN_USE[minor] <= day] or allowed[:1]
    if not current:
        return []
    pinned = [minor for minor in _pinned(tree) if minor in allowed]
    named = [minor for minor in current if minor in _named(tree)]
    best = max(_OLDEST_PREFERRED, pinned[0] if pinned else max(named or current))
    # A newer Python removes what old code uses, and old packages have no wheels for it.
    nearest = sorted(allowed, key=lambda minor: (minor not in (*current, best), abs(minor - best)))
    installed = {numbers(version)[:2] for version in host.installed_versions("python")}
    chosen = [minor for minor in nearest[:1] if host.can_provide("python", f"3.{minor}")]
    chosen += [minor for minor in nearest if (3, minor) in installed][:1]
    return [f"3.{minor}" for minor in dict.fromkeys(chosen or nearest[:1])]


def will_do(tree: FileTree, manifest: PythonManifest, host: Machine) -> bool:
    """Whether the project allows the Python on PATH, and its authors could have had it."""
    versions = versions_for(tree, manifest, host)
    if not versions or not (present := host.version("python")):
        return True
    release = numbers(present)[:2]
    # Python is released each October, half a year before we would choose it.
    was_out = tree.date is not None and tree.date.date() >= date(2011 + release[-1], 10, 15)
    is_of_its_time = release <= numbers(versions[0]) or (was_out and not _pinned(tree))
    return is_of_its_time and _allows(manifest.requires_python, release[-1])


def _allows(requirement: str, minor: int) -> bool:
    try:
        wanted = SpecifierSet(requirement)
    except InvalidSpecifier:
        return True
    return any(f"3.{minor}.{patch}" in wanted for patch in (0, 99))


def _pinned(tree: FileTree) -> list[int]:
    texts = (each.text(".python-version") for each in tree.upwards())
    return [int(minor) for text in texts for minor in re.findall(r"(?m)^(?:\w+-)?3\.(\d+)", text)]


def _named(tree: FileTree) -> set[int]:
    """By the classifiers, tox's environments and Pipenv."""
    text = "\n".join(map(tree.text, ("pyproject.toml", "setup.py", "setup.cfg")))
    minors = re.findall(r"Python :: 3\.(\d+)", text)
    for listed in re.findall(r"\bpy(?:thon)?(\{[^}]*\}|3\.?\d+)", tree.text("tox.ini")):
        minors += re.findall(r"\b3\.?(\d+)", listed)
    minors += re.findall(r'python_version\s*=\s*"3\.(\d+)', tree.text("Pipfile"))
    return set(map(int, minors))
