"""Agents at work in a bare workspace, with a script or a recording in the place of a CLI."""

import json
import sys
from pathlib import Path
from textwrap import dedent

from arena_ls.agents.protocol import Assignment, Script
from arena_ls.agents.registry import resolve
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Completed
from arena_ls.settings.project import load_settings
from tests.support.repositories import write

NO_SOLUTIONS = Script(None, (), print)
RECORDINGS = Path(__file__).parents[2] / "agents" / "recordings"


def recording(adapter, scene):
    lines = (RECORDINGS / adapter / f"{scene}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


class Desk:
    """A user's home and checkout, and a workspace."""

    def __init__(self, folder):
        self.folder = folder
        self.home, self.checkout = folder / "home", folder / "checkout"
        self.workspace = folder / "scratch" / "workspace"
        for place in (self.home, self.checkout, self.workspace):
            place.mkdir(parents=True)
        self.events = []
        self.launcher = self.make_launcher()

    def make_launcher(self, kind=Launcher, **options):
        temp = self.workspace.with_name("tmp")
        return kind(self.workspace, temp, user_checkout=self.checkout, **options)

    def agent(self, settings="", name="mine"):
        write(self.checkout, {"arena.toml": settings})
        return resolve([name], load_settings(self.checkout))[0]

    def stand_in(self, adapter, script, more=""):
        """An agent whose program is this Python text."""
        start = (
            "import json, os, sys, time\nfrom pathlib import Path\n"
            "if '--version' in sys.argv: print('cli 1.2.3'); sys.exit()\n"
            "if 'sandbox' in sys.argv: sys.exit()\n"
            "def emit(**record): print(json.dumps(record), flush=True)\n"
        )
        write(self.checkout, {"agent.py": start + dedent(script)})
        command = json.dumps([sys.executable, "agent.py"])
        return self.agent(f'[agents.mine]\nadapter = "{adapter}"\ncommand = {command}\n{more}')

    def idle(self, name, more=""):
        """An agent, named as `ADAPTER[:MODEL]`, whose program only prints a version."""
        adapter, _, model = name.partition(":")
        keys = f'adapter = "{adapter}"\ncommand = ["sh", "-c", "echo 1.2.3", "-"]\n'
        return self.agent(f"[agents.mine]\n{keys}{more}", f"mine:{model}" if model else "mine")

    def attempt(self, agent, prompt="Do it.", timeout_ms=60_000, script=NO_SOLUTIONS):
        self.events.clear()
        assignment = Assignment(prompt, self.launcher, timeout_ms, script, self.events.append)
        return agent.attempt(assignment)

    def replay(self, adapter, steps, more='model = "some-model"'):
        """Steps are those that tests.support.agents.trials records."""
        self.launcher = self.make_launcher(_ReplayingLauncher)
        self.launcher.steps = steps
        return self.attempt(self.stand_in(adapter, "", more))


class _ReplayingLauncher(Launcher):
    def run(self, command, *, on_line=None, stop=None):
        if on_line is None:
            return Completed("exited", 0, "", "", 0)
        self.command = command
        printed = {"stdout": "", "stderr": ""}
        for step in self.steps[:-1]:
            if "file" in step:
                write(Path(command.env["HOME"]).parent, {step["file"]: step["text"].encode()})
                continue
            ((stream, line),) = step.items()
            line = line if isinstance(line, str) else json.dumps(line)
            printed[stream] += f"{line}\n"
            on_line(stream, line)
            if stop.is_set():
                return Completed("stopped", None, *printed.values(), 1)
        code = self.steps[-1]["exit"]
        return Completed("timed-out" if code is None else "exited", code, *printed.values(), 1)
