"""Where a repository is published."""

import re
from pathlib import Path

from arena_ls.repository.git import start_reading

_URL = re.compile(r"(?:[\w+.-]+://)(?:.*@)?(?P<host>[^/]*)(?P<path>[^?#]*).*")
_LIKE_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:\\]{2,}):(?P<path>.*)")


def remote_addresses(checkout: Path) -> list[str]:
    """Each as `host/path`, or as a path if it is on this machine. None has a login or a port."""
    reading = start_reading(checkout, "config", "--null", "--get-regexp", r"^remote\..*\.url$")
    entries = reading.communicate()[0].decode(errors="replace").split("\0")
    addresses = (_address(entry.partition("\n")[2].strip()) for entry in entries)
    return list(dict.fromkeys(filter(None, addresses)))


def _address(url: str) -> str:
    # What follows a remote helper's name may be any command line.
    if re.match(r"\w+::", url):
        return ""
    if found := _URL.fullmatch(url) or _LIKE_SCP.fullmatch(url):
        host = re.sub(r":\d*$", "", found["host"]).lower()
        url = f"{host}/{found['path'].lstrip('/')}"
    return url.rstrip("/").removesuffix(".git").rstrip("/")
