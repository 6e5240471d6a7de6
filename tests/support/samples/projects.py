"""A small project with a bug, a pack for it, and scripted agents that go at it."""

import json
import sys
from pathlib import Path
from textwrap import dedent

import yaml

from arena_ls.pack.load import load_pack
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Comparison, Options
from tests.support.repositories import commit, write

BUGGY = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TESTS = """\
from calc import add


def test_adds():
    assert add(2, 3) == 5


def test_zero():
    assert add(2, 0) == 2
"""
FILES = {"calc.py": BUGGY, "tests/test_calc.py": TESTS}
PYTEST = {"id": "tests", "label": "Tests", "type": "test-result", "command": "python -m pytest"}
HAS_FIX = {
    "id": "fix",
    "label": "Adds",
    "type": "file-contains",
    "path": "calc.py",
    "pattern": "a + b",
}
FIX = f"write('calc.py', {FIXED!r})\n"

_AGENT_PRELUDE = """\
import os, shutil, subprocess, sys, time
from pathlib import Path

prompt = sys.stdin.read()

def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)

def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout
"""


def patch(before, after, path="calc.py"):
    import difflib

    lines = (text.splitlines(keepends=True) for text in (before, after))
    return "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}")).encode()


class Project:
    def __init__(self, folder, files=FILES):
        self.outside = folder / "outside"
        self.root = folder / "my repo"
        self.root.mkdir(parents=True)
        self.outside.mkdir()
        self.head = commit(self.root, files) if files else None
        self.pack_path = self.root / "task.taskpack.yaml"
        self.config = self.outside / "arena.toml"
        self.config.touch()

    def write(self, files):
        write(self.root, files)

    def pack(self, *judges, **keys):
        pack = {"id": "task", "title": "Add", "prompt": "Fix add.", "judges": list(judges), **keys}
        self.pack_path.write_text(yaml.safe_dump(pack, sort_keys=False))
        return load_pack(self.pack_path)

    def agent(self, name, script):
        """A `command` agent. Its script may use `prompt`, `write` and `git`."""
        file = self.outside / f"agent_{name}.py"
        file.write_text(_AGENT_PRELUDE + dedent(script))
        command = json.dumps([str(Path(sys.executable).resolve()), "-I", str(file)])
        if f"[agents.{name}]" not in self.config.read_text():
            with self.config.open("a") as config:
                config.write(f'[agents.{name}]\nadapter = "command"\ncommand = {command}\n')
        return name

    def options(self, sandbox="off"):
        return Options(repo=self.root, config=self.config, sandbox=sandbox)

    def run(self, *agents, sandbox="off", observer=None, **settings):
        request = Comparison([load_pack(self.pack_path)], agents, self.options(sandbox), **settings)
        return compare(request, observer or Observer())

    def trial(self, script, **settings):
        return self.run(self.agent("agent", script), **settings).load().trials[0]

    def flags(self, *more):
        return ["--repo", self.root, "--config", self.config, "--sandbox", "off", *more]


def verdicts(judged):
    return {result.id: result.verdict for result in judged.judges}


def said(stored, trial):
    """What the agent printed."""
    return (stored.trial_folder(trial) / "stdout.log").read_text()
