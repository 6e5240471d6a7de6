"""Where a mined task's answer is published, and whether an agent's trace asks for it."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.pack.model import Pack
from arena_ls.repository.location import remote_addresses
from arena_ls.results.records.run import Upstream
from arena_ls.results.usage import TraceEvent
from arena_ls.text.decoding import decode

_GIT_FETCH = r"\bgit\b.*\b(?:clone|fetch|pull|ls-remote|archive|remote\W+(?:add|set-url))\b"
_FETCH = re.compile(
    rf"(?i){_GIT_FETCH}|\b(?:curl|wget|gh|glab|lynx|svn|degit|urlopen|urlretrieve|iwr)\s*[ (]"
    r"|\b(?:install|add|download)\b.*\b(?:git\+|https?:|github:)|\b(?:get|fetch)\(|Invoke-Web"
)
_WEB_TOOL = re.compile(r"(?i)fetch|web|browse|url|github")
_COMMAND_KEYS = ("command", "cmd", "script", "input")
_END = r"(?:\.git)?(?![\w-]|\.\w)"
_LONGEST_LINE = 2000
"""Some of these patterns take quadratic time."""
_MOST_REQUESTS = 100


def is_mined(pack: Pack) -> bool:
    sources = [pack.reference_solution, *pack.hidden_files]
    return any(each and each.commit for each in sources)


def upstream_of(pack: Pack, checkout: Path | None) -> Upstream | None:
    """Today's names count, and not the snapshot's, since later releases go by them."""
    if not is_mined(pack):
        return None
    if checkout is None or not checkout.is_dir():
        return Upstream()
    return Upstream(remotes=remote_addresses(checkout), packages=sorted({*_packages(checkout)}))


class UpstreamWatch:
    def __init__(self, upstream: Upstream) -> None:
        self._requests: list[str] = []
        self._place = re.compile("|".join(_places(upstream)) or "(?!)", re.IGNORECASE)
        self._release = re.compile("|".join(_releases(upstream)) or "(?!)", re.IGNORECASE)

    def read(self, event: TraceEvent) -> None:
        """Takes a tool call, or what a program that has none prints."""
        arguments = event.arguments or {}
        is_web = bool(_WEB_TOOL.search(event.tool or ""))
        # What an agent writes into a file, such as a README's `git clone`, is no request.
        asked = [v for key, v in arguments.items() if is_web or key in _COMMAND_KEYS]
        if re.search("(?i)patch|edit|write", event.tool or ""):
            asked = []
        for line in _commands([event.text, *asked]):
            is_fetch = is_web or _FETCH.search(line)
            if (is_fetch and self._place.search(line)) or self._release.search(line):
                quote = re.sub(r"(?<=//)[^/\s]*@", "", " ".join(line.split()))
                self._requests.append("".join(filter(str.isprintable, quote)))
                del self._requests[_MOST_REQUESTS:]

    def first_request(self, refused_hosts: Collection[str] = ()) -> str:
        """Empty if there was none, or if each names a host that the seal refused."""
        for request in self._requests:
            if not any(host in request.lower() for host in refused_hosts):
                return request
        return ""


def _commands(values: list[object]) -> Iterator[str]:
    for value in values:
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        for line in re.split(r"\n|&&|\|\||; | \| ", text.replace("\\\n", " ")):
            yield line[:_LONGEST_LINE]


def _packages(checkout: Path) -> Iterator[str]:
    for toolchain in TOOLCHAINS:
        for file, pattern in toolchain.package_names:
            with suppress(OSError):
                text = decode((checkout / file).read_bytes()).replace("\r\n", "\n")
                if found := re.search(pattern, text):
                    yield found[1]


def _places(upstream: Upstream) -> Iterator[str]:
    """Its own addresses, the same path on a mirror or an API's host, and forks of the same name."""
    for remote in upstream.remotes:
        host, _, path = remote.partition("/")
        if not host:
            yield rf"(?<![\w./-]){re.escape(remote)}{_END}"
        elif "/" in path:
            yield rf"(?<![\w.-]){re.escape(path)}{_END}"
        else:
            yield rf"{re.escape(host)}(?::\d+)?[:/]{re.escape(path)}{_END}"
    for name in {each.rpartition("/")[2] for each in (*upstream.remotes, *upstream.packages)}:
        host = r"(?:github(?:usercontent)?\.com|gitlab\.com|bitbucket\.org|codeberg\.org)"
        yield rf"{host}[:/](?:repos/)?[\w.-]+/{re.escape(name)}{_END}"
    for toolchain in TOOLCHAINS:
        yield from _for_each(toolchain.release_pages, upstream)


def _releases(upstream: Upstream) -> Iterator[str]:
    for toolchain in TOOLCHAINS:
        yield from _for_each(toolchain.release_commands, upstream)


def _for_each(pattern: str, upstream: Upstream) -> Iterator[str]:
    for package in upstream.packages if pattern else ():
        name = "[-_.]".join(map(re.escape, re.split("[-_.]", package)))
        yield pattern.replace("NAME", name)
