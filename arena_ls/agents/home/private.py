"""A home folder for one invocation, so that nothing a trial writes there reaches the next.

The CLI's own folders are made anew, from copies of the user's login and, unless the variant is
isolated, of their instructions and settings. Everything else is a link to the real home, because
toolchains live there.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena_ls.agents.home.instructions import INSTALLED, children, hash_entries, walk
from arena_ls.agents.home.renewal import Renewal
from arena_ls.agents.secrets import secrets_in
from arena_ls.agents.tables import Table, merge, read_table, split, texts, write_table
from arena_ls.agents.transcript import Json

_PROXIES = [f"{kind}_PROXY" for kind in ("HTTP", "HTTPS", "ALL", "NO")]
_NETWORK = [f"env.{name}" for name in (*_PROXIES, *map(str.lower, _PROXIES), "NODE_EXTRA_CA_CERTS")]


@dataclass(frozen=True)
class SettingsFile:
    path: str
    login: Sequence[str] = ()
    """Dotted patterns of the entries that say how to log in. An isolated variant keeps these."""
    steering: Sequence[str] = ("*",)
    bookkeeping: Sequence[str] = ()
    """The CLI's own state. These entries are left out even if they match `steering`."""


@dataclass(frozen=True)
class Layout:
    """Where a CLI keeps things. Paths start from the home folder."""

    own: Sequence[str]
    """The folders that it reads or writes."""
    logins: Sequence[str] = ()
    settings: Sequence[SettingsFile] = ()
    instructions: Sequence[str] = ()
    """Files and folders. The last part may hold a `*`."""
    extensions: Sequence[str] = ()
    """Folders of installed code, which are linked because they can be large."""
    caches: Sequence[str] = ()
    """Files that save it a download."""
    moved_by: Mapping[str, str] = field(default_factory=dict)
    """The variables with which a user can move a folder, each with that folder."""
    logins_moved_by: str | None = None
    """A variable that moves the login files alone."""


class PrivateHome:
    def __init__(
        self,
        path: Path,
        layout: Layout,
        variables: Mapping[str, str],
        *,
        isolated: bool,
        with_login: bool,
    ) -> None:
        self.path = path
        self.instructions: dict[str, str] = {}
        self.installed: list[Path] = []
        """The user's extensions and their packages, which are linked and not copied."""
        self.secrets: list[str] = []
        self.login_files: list[str] = []
        self.login_settings: Table = {}
        self.logins: dict[str, Table] = {}
        """The content of each login file that was copied."""
        self.network_variables: dict[str, str] = {}
        """Taken out of the user's settings, where a proxy would override our gateway."""
        movers = (*layout.moved_by, layout.logins_moved_by)
        self.as_given = {name: value for name, value in variables.items() if name in movers}
        """The user's own values of the variables that move things."""
        self._layout = layout
        self._real = Path(variables.get("HOME") or Path.home()).expanduser()
        self._moved = {
            folder: Path(variables[name]).expanduser()
            for name, folder in layout.moved_by.items()
            if variables.get(name)
        }
        self._renewals: list[Renewal] = []
        path.mkdir(mode=0o700, parents=True)
        for folder in layout.own:
            (path / folder).mkdir(parents=True, exist_ok=True)
        self._link_the_rest(PurePosixPath())
        for name in layout.logins if with_login else ():
            self._bring_login(name)
        for file in layout.settings:
            self._bring_settings(file, isolated=isolated, with_login=with_login)
        for name in layout.caches:
            self._copy(self._source(name), name)
        if not isolated:
            self._bring_instructions()

    @property
    def variables(self) -> dict[str, str]:
        """The variables that point a CLI at this home."""
        moved = {
            name: str(self.path / folder)
            for name, folder in self._layout.moved_by.items()
            if folder in self._moved
        }
        return {"HOME": str(self.path), "USERPROFILE": str(self.path), **moved}

    @property
    def named_variables(self) -> list[str]:
        """The host variables that the user's settings name as holding keys."""
        names: list[str] = []
        for keys, text in texts(self.login_settings):
            is_name = keys[-1] in ("env_key", "envKey") or "env_http_headers" in keys
            names += [text] if is_name else re.findall(r"(?:\{env:|^\$\{?)(\w+)", text)
        return names

    @property
    def file_variables(self) -> dict[str, str]:
        """The variables in the user's `.env` files, and in the login's part of their settings."""
        files = [table for name, table in self.logins.items() if name.endswith(".env")]
        tables = (*reversed(files), Json(self.login_settings)["env"].table)
        return {name: str(value) for table in tables for name, value in table.items()}

    def settings(self, name: str) -> Table:
        return read_table(self.path / name) or {}

    def change_settings(self, name: str, changes: Table) -> None:
        write_table(self.path / name, merge(self.settings(name), changes))

    def keep_renewed_tokens(self) -> list[str]:
        """Writes renewed tokens back to the user's login, and returns their values."""
        return [token for renewal in self._renewals for token in renewal.hand_back()]

    def _source(self, name: str) -> Path:
        for folder, elsewhere in self._moved.items():
            if PurePosixPath(name).is_relative_to(folder):
                return elsewhere / PurePosixPath(name).relative_to(folder)
            # When Claude Code's folder is moved, .claude.json is inside it instead of beside it.
            if name == f"{folder}.json":
                return elsewhere / name
        return self._real / name

    def _target(self, name: str) -> Path:
        folder = name.removesuffix(".json")
        return (
            self.path / folder / name
            if folder != name and folder in self._moved
            else self.path / name
        )

    def _link_the_rest(self, folder: PurePosixPath) -> None:
        layout = self._layout
        names = (*layout.own, *layout.logins, *layout.instructions)
        own = [PurePosixPath(name) for name in (*names, *(file.path for file in layout.settings))]
        for child in children(self._source(folder.as_posix()) if folder.parts else self._real):
            name = folder / child.name
            if name in own:
                continue
            if any(name in path.parents for path in own):
                (self.path / name).mkdir(exist_ok=True)
                self._link_the_rest(name)
            else:
                self._link(child, self.path / name)

    def _bring_login(self, name: str) -> None:
        folder = self.as_given.get(self._layout.logins_moved_by or "")
        source = Path(folder, PurePosixPath(name).name) if folder else self._source(name)
        if not self._copy(source, name):
            return
        table = self.logins[name] = read_table(source) or {}
        found = secrets_in(table)
        self.secrets += found
        self.login_files += [f"~/{name}"] if found else []
        if name.endswith(".json"):
            self._renewals.append(Renewal(source, self.path / name, table))

    def _bring_settings(self, file: SettingsFile, *, isolated: bool, with_login: bool) -> None:
        source = self._source(file.path)
        table = read_table(source)
        if table is None:
            # We cannot parse the file. The CLI may, and otherwise gives the better error.
            if not isolated and self._copy(source, file.path):
                self.instructions |= hash_entries(source, f"~/{file.path}")
            return
        login, rest = split(table, file.login)
        steering = {} if isolated else split(split(rest, file.steering)[0], file.bookkeeping)[1]
        login = login if with_login else {}
        write_table(self._target(file.path), split(merge(steering, login), _NETWORK)[1])
        network = Json(split(table, _NETWORK)[0])["env"].table
        self.network_variables |= {name: str(value) for name, value in network.items()}
        self.secrets += secrets_in(table)
        self.login_settings = merge(self.login_settings, login)
        self.login_files += [f"~/{file.path}"] if secrets_in(login) else []
        if steering:
            content = json.dumps(steering, default=str).encode()
            self.instructions[f"~/{file.path}"] = hashlib.sha256(content).hexdigest()

    def _bring_instructions(self) -> None:
        for pattern in map(PurePosixPath, self._layout.instructions):
            for source in children(self._source(pattern.parent.as_posix())):
                if source.match(pattern.name):
                    name = (pattern.parent / source.name).as_posix()
                    self._copy(source, name)
                    self.instructions |= hash_entries(source, f"~/{name}")
        for name in self._layout.extensions:
            for child in children(self._source(name)):
                self._link(child, self.path / name / child.name)
                self.installed.append(child)
                if child.suffix == ".json":
                    self.instructions |= hash_entries(child, f"~/{name}/{child.name}")

    def _copy(self, source: Path, name: str) -> bool:
        copied = False
        for file in walk(source):
            target = self._target(name) / file.relative_to(source)
            if file.name in INSTALLED:
                self._link(file, target)
                self.installed.append(file)
            elif os.path.isfile(file):  # noqa: PTH113 (it never raises)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, target)
                copied = True
        return copied

    def _link(self, source: Path, link: Path) -> None:
        link.parent.mkdir(parents=True, exist_ok=True)
        # Windows refuses links to most users. The CLI then does without.
        with suppress(OSError):
            link.symlink_to(source, target_is_directory=os.path.isdir(source))  # noqa: PTH112
