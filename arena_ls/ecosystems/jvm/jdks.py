"""Which JDK to build a project with."""

import re
from collections.abc import Iterable
from datetime import datetime

from arena_ls.ecosystems.protocols import Machine
from arena_ls.ecosystems.versions import numbers

_IN_COMMON_USE = {8: 2014, 11: 2020, 17: 2023, 21: 2025, 25: 2027}
"""Each long-term release, and the year by which libraries and plugins worked with it."""
_LAST_TO_COMPILE = {5: 8, 6: 11, 7: 19}
"""The newest JDK that accepts each old language level."""
_ANY = 999


def language_levels(texts: Iterable[str]) -> list[int]:
    """`1.8` and `1_8` are level 8. Text that is no level is left out."""
    found = (re.fullmatch(r"(?:1[._])?(\d{1,2})", text.strip()) for text in texts)
    return [max(int(each[1]), 5) for each in found if each]


def jdks_for(levels: list[int], limits: Iterable[int] = ()) -> range:
    """Those that compile all of these levels, or else the highest, and are within the limits."""
    first = max([8, *levels])
    last = min([_ANY, *limits, *(_LAST_TO_COMPILE.get(level, _ANY) for level in levels)])
    return range(first, max(first, last) + 1)


def toolchains(usable: range, date: datetime | None, host: Machine) -> list[dict[str, str]]:
    """The values of a pack's `toolchain` to try, best first."""
    on_path = next(iter(numbers(host.version("java") or "")), 0)
    if on_path in usable and date is None:
        return [{}]
    releases = [each for each in _IN_COMMON_USE if each in usable] or [usable.start]
    of_its_time = max(
        (each for each in releases if date and _IN_COMMON_USE.get(each, 0) <= date.year),
        default=releases[0],
    )
    installed = sorted(numbers(each)[0] for each in host.installed_versions("java"))
    # What breaks a build is nearly always a JDK that is newer than the project.
    older = [
        each for each in (on_path, *reversed(installed)) if usable.start <= each <= of_its_time
    ]
    wanted = [*older[:1], of_its_time, on_path, *installed]
    possible = [
        each
        for each in dict.fromkeys(wanted)
        if each in usable and (each == on_path or host.can_provide("java", str(each)))
    ]
    # With none to be had, the pack's refusal says which is needed.
    return [{"java": str(each)} for each in possible[:2] or [of_its_time]]
