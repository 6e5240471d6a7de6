"""Removes the containers and images of a process that was killed.

A container belongs to its engine, so it does not die with us. This file also runs as a script,
without site-packages: it waits on its standard input, and cleans up if that closes without a byte.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

SETUP_IMAGES = "localhost/arena-ls-setup"
_ROUNDS = 3


def remove_all(
    engine: Sequence[str], removal: Sequence[str], wanted: Callable[[str], bool]
) -> None:
    """`wanted` is given the name of each container, and the tag of each image that setup made."""
    if names := list(filter(wanted, _call(*engine, "ps", "--all", "--format", "{{.Names}}"))):
        _call(*engine, *removal, *names)
    listed = _call(*engine, "images", "--format", "{{.Repository}}:{{.Tag}}")
    tags = [name.partition(":")[2] for name in listed if name.startswith(f"{SETUP_IMAGES}:")]
    remove_images(engine, sorted(filter(wanted, tags)))


def remove_images(engine: Sequence[str], tags: Sequence[str]) -> None:
    """Each may be the parent of the next. The team's own image stays, even if it has no name."""
    if tags:
        _call(*engine, "rmi", "--no-prune", *(f"{SETUP_IMAGES}:{tag}" for tag in reversed(tags)))


def _call(*argv: str) -> list[str]:
    with suppress(OSError, subprocess.TimeoutExpired):
        result = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=600, start_new_session=True
        )
        return result.stdout.decode(errors="replace").split()
    return []


if __name__ == "__main__" and not sys.stdin.buffer.read(1):
    program, options, prefix = json.loads(sys.argv[1])
    # The engine may still be making a container or an image that was asked for.
    for seconds in range(_ROUNDS):
        time.sleep(seconds * seconds)
        remove_all(program, options, lambda name: name.startswith(prefix))
