"""Launchers on throwaway folders, and ways to watch the processes that they start."""

import sys
import time
from textwrap import dedent

import psutil

from arena_ls.execution.backends.selection import choose_backend
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from tests.support.tools import missing


def isolating_backend():
    backend = choose_backend("auto")
    return backend if backend.isolates else missing("a working bubblewrap")


def make_launcher(folder, mode="off", **options):
    root, temp = folder / "scratch" / "root", folder / "scratch" / "temp"
    for each in (root, temp):
        each.mkdir(parents=True, exist_ok=True)
    backend = isolating_backend() if mode == "sandboxed" else choose_backend("off")
    hidden = [folder / "scratch", *options.pop("hidden", ())]
    return Launcher(root, temp, backend=backend, hidden=hidden, **options)


def shell(script, **options):
    return Command(["/bin/sh", "-c", dedent(script)], **options)


def python(code, *arguments, **options):
    return Command([sys.executable, "-S", "-c", dedent(code), *map(str, arguments)], **options)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text), encoding="utf-8")
    path.chmod(0o755)
    return path


def living(mark):
    """The processes that have this among their arguments."""
    listed = psutil.process_iter(["cmdline"])
    return [process for process in listed if str(mark) in (process.info["cmdline"] or ())]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
