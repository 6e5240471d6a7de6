"""The user's pip settings, in the variables that uv reads. uv itself ignores pip's."""

import configparser
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from arena_ls.ecosystems.commands.programs import program_name
from arena_ls.text.decoding import decode

_CONNECTION = {
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "trusted-host": "UV_INSECURE_HOST",
    "proxy": "HTTPS_PROXY",
}
_INDEXES = {"index-url": "UV_INDEX_URL", "extra-index-url": "UV_EXTRA_INDEX_URL"}
_OWN_INDEX = {"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_CONFIG_FILE"}


def for_uv(argv: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """What the user has set for uv itself wins."""
    if not argv or program_name(argv[0]) not in ("uv", "uvx"):
        return {}
    pip = _pip_settings()
    names = dict(_CONNECTION)
    # pip trusts the system's certificates too.
    variables = {} if "UV_NATIVE_TLS" in given else {"UV_SYSTEM_CERTS": "1"}
    # Another index would make uv take a lock file for outdated.
    if ("pip" in argv[1:2] or "--frozen" in argv) and not _has_own_index(given):
        names |= _INDEXES
        links = [each for each in pip.get("find-links", "").split() if _can_be_read(each)]
        variables |= {"UV_FIND_LINKS": ",".join(links)} if links else {}
        if pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
            variables["UV_OFFLINE"] = "1"
    variables |= {name: " ".join(pip[key].split()) for key, name in names.items() if pip.get(key)}
    return {name: value for name, value in variables.items() if name not in given}


def _pip_settings() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    for file in _pip_files():
        with suppress(OSError, configparser.Error):
            parser.read_string(decode(file.read_bytes()))
    sections = (parser[name] for name in ("global", "install") if parser.has_section(name))
    pairs = [pair for section in sections for pair in section.items()]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {key.lower().replace("_", "-"): value for key, value in pairs}


def _pip_files() -> list[Path]:
    """In pip's order: a later one wins."""
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    folders = [platformdirs.site_config_path("pip", False), Path("/etc")]
    if not (named and Path(named).is_file()):
        folders += [Path.home() / name for name in (".pip", "pip", ".config/pip")]
        folders.append(platformdirs.user_config_path("pip", False, roaming=True))
    files = [folder / name for folder in folders for name in ("pip.conf", "pip.ini")]
    return [*files, *([Path(named)] if named else [])]


def _has_own_index(given: Mapping[str, str]) -> bool:
    folders = (Path.home() / ".config/uv", platformdirs.user_config_path("uv", False, roaming=True))
    for folder in (*folders, Path("/etc/uv")):
        with suppress(OSError):
            if re.search(rb"(?m)^(\[\[index\]\]|index-url)", (folder / "uv.toml").read_bytes()):
                return True
    return not _OWN_INDEX.isdisjoint(given)


def _can_be_read(link: str) -> bool:
    """pip passes over a folder that is missing, where uv would fail."""
    return "://" in link or Path(link).exists()
