"""Which files of one setup's local repository a later setup may be given."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from arena_ls.ecosystems.jvm.maven.pom import POM, Pom
from arena_ls.text.decoding import decode

_CHANGING = re.compile(r"-SNAPSHOT|maven-metadata|resolver-status|\.(lastUpdated|lock|part|tmp)$")


def shared_downloads(root: Path) -> Callable[[str], bool]:
    """A later release of the project's own modules would hold the answer."""
    own = set()
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        if POM in files and (pom := Path(folder, POM)).is_file():
            with suppress(OSError):
                own.add(Pom(decode(pom.read_bytes())).artifact)
    # Paths end in artifact/version/file.
    return lambda path: (
        bool(own) and own.isdisjoint(path.split("/")[-3:-2]) and not _CHANGING.search(path)
    )
