"""Exported Harbor tasks, tried without a container."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from arena_ls.integrations.harbor.task import export_harbor
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.request import Options
from tests.support.tools import TOOLS, missing


@dataclass
class Graded:
    status: int
    output: str
    rewards: Path

    @property
    def reward(self):
        file = self.rewards / "reward.txt"
        return int(file.read_text()) if file.exists() else None

    @property
    def judgement(self):
        return json.loads((self.rewards / "judgement.json").read_text())


class Exported:
    """The task, its agent's folder and its rewards lie side by side in one folder."""

    def __init__(self, pack_file, folder, options=None, force=False):
        self.task = folder / "the task"
        self.work = folder / "work"
        self.rewards = folder / "rewards"
        self._temp = folder / "tmp"
        events = []
        export_harbor(
            pack_file, self.task, options or Options(), Observer(events.append), force=force
        )
        self.notices = "\n".join(each.message for each in events if isinstance(each, Notice))

    def unpack(self):
        shutil.copytree(self.task / "environment/repo", self.work, symlinks=True)

    def prepare(self):
        """What building the agent's image does."""
        self.unpack()
        return self.run(self.task / "environment/prepare.sh").stdout

    def solve(self):
        self.run(self.task / "solution/solve.sh")

    def grade(self, **variables):
        result = self.run(self.task / "tests/test.sh", check=False, **variables)
        assert "Traceback" not in result.stdout, result.stdout
        return Graded(result.returncode, result.stdout, self.rewards)

    def run(self, *argv, check=True, **variables):
        self._temp.mkdir(exist_ok=True)
        places = {"ARENA_REWARD_DIR": str(self.rewards), "TMPDIR": str(self._temp)}
        result = subprocess.run(
            argv,
            cwd=self.work,
            env={**os.environ, **places, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0 or not check, result.stdout
        return result


def harbor(program, *arguments, home):
    """Runs a program of Harbor's environment, with no Docker to find and no telemetry."""
    folder = TOOLS / "harbor"
    if not (folder / "installed").exists():
        missing("Harbor")
    return subprocess.run(
        [folder / "bin" / program, *arguments],
        cwd=home,
        env={
            "PATH": str(folder / "bin"),
            "HOME": str(home),
            "HARBOR_TELEMETRY": "0",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
