"""The host variables that go with a CLI's login, and the files that they name."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from arena_ls.agents.adapter import Login
from arena_ls.agents.home import PrivateHome
from arena_ls.agents.secrets import secrets_in
from arena_ls.agents.transcript import Json
from arena_ls.settings.project import Variant

_NAMES_A_FILE = (
    *("GOOGLE_APPLICATION_CREDENTIALS", "AWS_*_FILE", "AWS_CA_BUNDLE", "AZURE_*_FILE"),
    *("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "CODEX_CA_CERTIFICATE"),
    "NODE_EXTRA_CA_CERTS",
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?)-----END", re.DOTALL)
_ASSIGNMENT = re.compile(r"^\s*(\w+)\s*=\s*(\S+)", re.MULTILINE)
_LARGEST_FILE = 1024 * 1024


def matching(variables: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    patterns = tuple(patterns)
    return {
        name: value
        for name, value in variables.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def login_variables(login: Login, variant: Variant, home: PrivateHome) -> dict[str, str]:
    known = {**home.file_variables, **os.environ, **variant.env}
    needed = login.needs(variant.model or "", known, home) if login.needs else ()
    wanted = (*login.variables, *login.related, *login.models, *needed, *home.named_variables)
    variables = {**matching(os.environ, wanted), **(login.locate(home) if login.locate else {})}
    # The CLI starts in the workspace and has another home, so a path must be a full one.
    paths = {name: _path(value) for name, value in matching(variables, _NAMES_A_FILE).items()}
    return variables | {
        name: str(path.absolute()) for name, path in paths.items() if _is_file(path)
    }


def named_files(*variables: Mapping[str, str]) -> list[Path]:
    """Keys and certificates, which the sandbox must show wherever they are."""
    paths = [Path(value) for each in variables for value in matching(each, _NAMES_A_FILE).values()]
    return [path for path in dict.fromkeys(paths) if path.is_absolute() and _is_file(path)]


def secrets_in_file(path: Path) -> list[str]:
    text = ""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_LARGEST_FILE).strip()
    if table := Json.parse(text).table:
        return secrets_in(table)
    if len(text.split()) == 1:
        return [text]
    assigned = [{name: value} for name, value in _ASSIGNMENT.findall(text)]
    return [*_PRIVATE_KEY.findall(text), *secrets_in(assigned)]


def _path(value: str) -> Path:
    return Path(os.path.expanduser(value))  # noqa: PTH111 (it never raises)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (it never raises)
