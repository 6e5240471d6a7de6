"""Runs one judge on a real folder, with real programs."""

import os
from dataclasses import replace

from arena_ls.execution.launcher import Launcher
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.registry import run_judge
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.judges import JUDGE_TYPES
from tests.support.repositories import BIN, write


class Testbed:
    """A workspace. `tools` are folders that lead PATH, after this interpreter's."""

    def __init__(self, folder, monkeypatch, *tools):
        self.root = folder / "work space"
        self.root.mkdir(parents=True)
        self.exam = JudgeContext(Launcher(self.root, folder / "temp"), CommandPolicy())
        monkeypatch.setenv("PATH", os.pathsep.join(map(str, [BIN, *tools, os.environ["PATH"]])))

    def own_pytest_only(self):
        """Starts pytest as bundled packs do, without this environment's slow plugins."""
        return self.given(launcher=Launcher(self.root, self.exam.launcher.temp, own_python=True))

    def write(self, files):
        write(self.root, files)
        # Bytecode goes by whole seconds, and would hide a quick edit of the same length.
        for cache in self.root.rglob("*.pyc"):
            cache.unlink()
        return self

    def given(self, **facts):
        self.exam = replace(self.exam, **facts)
        return self

    def judge(self, kind, **fields):
        model = JUDGE_TYPES[kind].model_validate({"label": "Check", "id": "check", **fields})
        return run_judge(model, self.exam)

    def printing(self, text, status=0):
        """A command that prints the text, as a tool would."""
        program = f"import sys; sys.stdout.buffer.write({text.encode()!r}); sys.exit({status})"
        self.write({"tool.py": program})
        return "python -S tool.py"

    def baseline(self, kind, **fields):
        result = self.judge(kind, **fields)
        self.given(baseline=[result])
        return result


def places(result):
    return {(item.path, item.line) for item in result.evidence if item.path}
