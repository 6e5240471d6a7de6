"""A small process between us and each command, so that nothing outlives the command.

Its standard input, the lifeline, carries the command and then stays open. One more byte asks for
SIGTERM. If the lifeline closes without it, we were killed, and the command's tree is killed too.
It starts without site-packages and imports next to nothing, since every command pays for it.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import io
import marshal
import os
import time

from arena_ls.system.processes import ProcessTree, open_inherited

GRACE_SECONDS = 2.0
STATUS_DESCRIPTOR = "<status>"
"""In a wrapper's arguments, this stands for a descriptor on which it can add to the report."""

_SIGKILL, _SIGTERM = 9, 15


def main() -> None:
    lifeline = os.fdopen(os.dup(0), "rb")
    wrapper, argv, cwd, environment, stdin, settle_seconds, report_handle = marshal.load(lifeline)
    report = open_inherited(report_handle)
    os.set_inheritable(report, bool(wrapper))
    wrapper = [str(report) if word == STATUS_DESCRIPTOR else word for word in wrapper]
    try:
        os.chdir(cwd)
        _replace_stdin(stdin)
        tree = ProcessTree(wrapper + argv, environment)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        os.write(report, f"not-started {cause}\n".encode(errors="replace"))
        os._exit(1)
    _thread.start_new_thread(_watch_lifeline, (lifeline, tree, bool(wrapper), settle_seconds))
    _signal.signal(_SIGTERM, lambda *_: tree.signal(_SIGKILL))
    _report(report, f"started {tree.pid}")
    exit_code = tree.wait()
    settled_at = time.monotonic() + settle_seconds
    while not tree.is_gone() and time.monotonic() < settled_at:
        time.sleep(0.01)
    _end(tree)
    _report(report, f"exited {exit_code}")
    os._exit(0)


def _report(report: int, line: str) -> None:
    try:
        os.write(report, f"\n{line}\n".encode())
    except OSError:
        # The reader is gone, but the command must still be ended.
        return


def _replace_stdin(content: bytes) -> None:
    if not content:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        return
    reading, writing = os.pipe()
    os.dup2(reading, 0)
    _thread.start_new_thread(_feed, (writing, content))


def _feed(pipe: int, content: bytes) -> None:
    with open(pipe, "wb") as file:
        file.write(content)


def _watch_lifeline(
    lifeline: io.BufferedReader, tree: ProcessTree, is_wrapped: bool, settle_seconds: float
) -> None:
    is_asked = lifeline.read(1)
    if is_wrapped and settle_seconds:
        # Such a wrapper tidies up after its command, which must not go on and seem to succeed.
        tree.signal(_SIGKILL, spare_first=True)
        time.sleep(settle_seconds)
    elif is_asked:
        # A wrapper that dies takes the command with it at once, leaving it no time to tidy up.
        tree.signal(_SIGTERM, spare_first=is_wrapped)
        time.sleep(GRACE_SECONDS)
    tree.signal(_SIGKILL)


def _end(tree: ProcessTree) -> None:
    # A process may fork as it is killed, so go round until none is left. One that we may not
    # signal, or that is stuck in the kernel, must not hold the run for ever.
    deadline = time.monotonic() + 10
    while not tree.is_gone() and time.monotonic() < deadline:
        tree.signal(_SIGKILL)
        time.sleep(0.002)
