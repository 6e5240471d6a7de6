"""A small repository with a pack and a few agents, for tests that run things from an editor."""

import json
import sys

import psutil

from tests.support.repositories import commit

PACK = """\
schemaVersion: agentarena.taskpack/v1
id: greet
title: Greet the world
prompt: Make the greeting address the whole world.
expectedChangedPaths: ["greeting.txt"]
referenceSolution: {patch: right.patch}
wrongSolutions: [{patch: wrong.patch}]
judges:
  - type: file-contains
    label: Names the world
    critical: true
    path: greeting.txt
    pattern: world
  - type: file-contains
    label: Stays polite
    critical: false
    path: greeting.txt
    pattern: Hello
"""

# It ignores SIGTERM and leaves a child behind, as a careless agent would.
SLEEPER = """\
import signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
print("asleep", flush=True)
time.sleep(600)
"""

# With the protocol's pipes, this would eat a request and corrupt an answer.
NOISY = """\
import sys
sys.stdin.read()
print("Content-Length: 5\\r\\n\\r\\nnoise", flush=True)
sys.exit("out of ideas")
"""


def greeter(root, pack=PACK, files=None):
    """Returns the pack's path. `demo-thorough` passes it, and `demo-fast` fails both judges."""
    commands = {
        "sleeper": [sys.executable, "agents/sleeper.py"],
        "noisy": [sys.executable, "agents/noisy.py"],
        "absent": ["no-such-agent-program"],
    }
    settings = "".join(
        f'[agents.{name}]\nadapter = "command"\ncommand = {json.dumps(command)}\n'
        for name, command in commands.items()
    )
    commit(
        root,
        {
            "greeting.txt": "Hello\n",
            "right.patch": _patch("Hello, world"),
            "wrong.patch": _patch("Oi, you"),
            "greet.taskpack.yaml": pack,
            "agents/sleeper.py": SLEEPER,
            "agents/noisy.py": NOISY,
            "arena.toml": settings,
            **(files or {}),
        },
    )
    return root / "greet.taskpack.yaml"


def still_alive(processes):
    alive = []
    for process in processes:
        try:
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
        except psutil.NoSuchProcess:
            pass
    return alive


def _patch(greeting):
    return (
        "diff --git a/greeting.txt b/greeting.txt\n--- a/greeting.txt\n+++ b/greeting.txt\n"
        f"@@ -1 +1 @@\n-Hello\n+{greeting}\n"
    )
