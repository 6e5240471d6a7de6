"""The modules that a check script imports from its own folder, as far as their text shows."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator

from arena_ls.ecosystems.testing.catalog import all_tools

# A judge may also run the program under test, whose modules are the agent's to change.
_CHECK_WORD = re.compile(
    r"(?<![a-z])(scripts?|tools?|ci|check(s|er)?|verify|validate|judges?|grad(e|er|ing))(?![a-z])"
)


def helpers_of(script: str, files: Collection[str], read: Callable[[str], bytes]) -> set[str]:
    """Includes paths that do not exist, where a new file would be imported first."""
    folder = posixpath.dirname(script)
    if not folder or not _CHECK_WORD.search(script):
        return set()
    found, pending = {script}, [script]
    while pending:
        for path in _imports(module := pending.pop(), read(module), folder):
            if path.startswith(f"{folder}/") and path not in found:
                found.add(path)
                if path in files:
                    pending.append(path)
    return found - {script}


def _imports(path: str, content: bytes, folder: str) -> Iterator[str]:
    for tools in all_tools():
        if tools.imported_files:
            yield from tools.imported_files(path, content, folder)
