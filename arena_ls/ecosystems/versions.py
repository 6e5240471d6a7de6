"""Where the versions of an interpreter or compiler are installed, and how to get another."""

import re
from typing import NamedTuple

VERSION = r"\d{1,4}(\.\d{1,4}){0,2}"
"""A regex for a version as a pack gives it."""


class Installs(NamedTuple):
    """A folder in which a version manager keeps its installations."""

    variable: str
    """The variable that moves the folder, if any."""
    default: str
    """Absolute, or from the home folder."""
    pattern: str
    """A glob, from that folder, of each installation."""


class Versions(NamedTuple):
    """One key of a pack's `toolchain`. Lists of programs are separated by spaces."""

    key: str
    title: str
    examples: tuple[str, ...]
    names: str
    """The main program's names. `{}` stands for the first two numbers of the version."""
    probe: tuple[str, ...]
    """The arguments that make the main program print its version."""
    prints: str
    """A regex for what it then prints, with the version as its first group."""
    installs: tuple[Installs, ...]
    advice: str
    """Commands by which a user can install version `{0}`."""
    companions: str = ""
    """Programs beside the main one that must be of the same version."""
    modules: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Programs that are the main one with these arguments."""
    home_variable: str = ""
    """The variable by which other tools find the installation."""
    settings: tuple[tuple[str, str], ...] = ()
    """Variables that keep it from handing over to another version."""
    conda_packages: tuple[str, ...] = ()
    """What to install from conda-forge for version `{}`."""
    system_files: tuple[tuple[str, str], ...] = ()
    """A glob of files in a fetched installation, and the system's file to use in their place."""
    uv_fetches: bool = False


def managed(asdf: str, mise: str, inner: str = "") -> tuple[Installs, ...]:
    """The folders of asdf and mise, given each one's name for the tool."""
    return (
        Installs("ASDF_DATA_DIR", ".asdf", f"installs/{asdf}/*{inner}"),
        Installs("MISE_DATA_DIR", ".local/share/mise", f"installs/{mise}/*"),
    )


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def satisfies(version: str, wanted: str) -> bool:
    """3.8.20 is a 3.8, and 3.10.1 is no 3.1."""
    return (*numbers(version), 0, 0)[: len(numbers(wanted))] == numbers(wanted)
