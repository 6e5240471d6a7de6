"""Calls a function in a process that can be killed, since a backtracking match cannot be."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

import psutil

from arena_ls.judges.evaluation import FailedError, MachineError
from arena_ls.system.cancellation import Cancellation

CPU_SECONDS = 5.0
"""Processor time rather than the clock's, so that a busy machine changes no verdict."""

# The watchdog needs no interpreter lock, and ends a child whose parent was killed.
_PROGRAM = """
import faulthandler, importlib, json, sys
faulthandler.dump_traceback_later(300, exit=True)
function = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])
print(flush=True)
print(json.dumps(function(*json.load(sys.stdin.buffer))))
"""

Answer = TypeVar("Answer")


def call_in_child(
    job: str, cancellation: Cancellation, function: Callable[..., Answer], *arguments: Any
) -> Answer:
    """Arguments and answer are JSON values. `job` names the work in a message."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, function.__module__, function.__name__],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as child:
        with ThreadPoolExecutor(1) as pool:
            exchange = pool.submit(child.communicate, json.dumps(arguments).encode())
            try:
                while not wait([exchange], timeout=0.1).done:
                    cancellation.check()
                    if _cpu_seconds(child.pid) > CPU_SECONDS:
                        raise FailedError(
                            f"Expected {job} to end within {CPU_SECONDS:g} s, but it was stopped "
                            "there; a pattern probably backtracks."
                        )
            finally:
                child.kill()
        stdout, stderr = exchange.result()
    if child.returncode == 0:
        return cast(Answer, json.loads(stdout))
    last_line = stderr.decode(errors="replace").strip().rpartition("\n")[2]
    cause = last_line or f"status {child.returncode}"
    # The child prints an empty line before it reads its input: until then, no patch is to blame.
    if not stdout:
        raise MachineError(f"{job} did not start ({cause}).")
    raise FailedError(f"Expected {job} to finish, but it broke off: {cause}")


def _cpu_seconds(pid: int) -> float:
    """Children count, because a virtual environment's python can be a mere launcher."""
    try:
        process = psutil.Process(pid)
        return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))
    except (psutil.Error, OSError, SystemError):
        return 0
