"""Which of the host's variables a command gets."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.settings.user import extra_variables
from arena_ls.system import platform


def _names(common: str, own: Iterable[str]) -> tuple[str, ...]:
    return tuple(" ".join((common, *own)).split())


BASELINE = _names(
    """
    PATHEXT SYSTEMROOT COMSPEC WINDIR HOME USERPROFILE LANG TERM SHELL USER USERNAME LOGNAME
    SSL_CERT_FILE GIT_SSH_COMMAND GIT_ASKPASS GCM_INTERACTIVE EDITOR VISUAL BROWSER
    ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
    """,
    (each.variables for each in TOOLCHAINS),
)
NETWORK = _names(
    """
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
    SSL_CERT_DIR CURL_CA_BUNDLE GIT_SSL_CAINFO NIX_SSL_CERT_FILE
    """,
    (each.registry_variables for each in TOOLCHAINS),
)
"""How to reach the package registries, for commands that have the network."""
NEVER = _names(
    "LD_PRELOAD LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES",
    (each.refused_variables for each in TOOLCHAINS),
)


def host_variables(asked_for: Iterable[str], *, network: bool) -> dict[str, str]:
    names = (*BASELINE, *platform.SYSTEM_VARIABLES, *(NETWORK if network else ()))
    return platform.SYSTEM_SETTINGS | {
        name: os.environ[name]
        for name in (*names, *asked_for, *extra_variables())
        if name in os.environ
    }


def host_path() -> list[str]:
    """A relative entry would mean another folder in every command, so it is left out."""
    return [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]


def path_outside(checkout: Path | None) -> list[str]:
    path = outside(checkout, {"PATH": os.pathsep.join(host_path())}).get("PATH", "")
    return list(filter(None, path.split(os.pathsep)))


def outside(checkout: Path | None, variables: dict[str, str]) -> dict[str, str]:
    """The variables, less every value or list entry that points into the user's checkout."""
    # A checkout that holds the home folder holds the user's tools too.
    if checkout is None or _is_inside(str(Path.home()), checkout):
        return variables
    mention = re.compile(rf"""(^|[\s='"]|file://){re.escape(str(checkout))}([/\\\s'"]|$)""")
    kept = {}
    for name, value in variables.items():
        entries = [entry for entry in value.split(os.pathsep) if not _is_inside(entry, checkout)]
        if entries and not mention.search(os.pathsep.join(entries)):
            kept[name] = os.pathsep.join(entries)
    return kept


def named_paths(variables: dict[str, str]) -> list[Path]:
    """The toolchains, certificates and settings that these variables send a command to."""
    values = dict.fromkeys(value.removeprefix("file://") for value in variables.values())
    return [Path(value) for value in values if value.startswith(os.sep)]


def _is_inside(value: str, checkout: Path) -> bool:
    if os.sep not in value or not Path(value).is_absolute():
        return False
    inside = tuple(os.path.normcase(f"{each}{os.sep}") for each in (checkout, checkout.resolve()))
    forms = (os.path.normpath(value), os.path.realpath(value))
    return any(os.path.normcase(form + os.sep).startswith(inside) for form in forms)
