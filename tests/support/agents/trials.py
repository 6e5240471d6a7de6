"""Attempts by real CLIs, made inside the lab and in our sandbox. It prints them as JSON.

    python -m tests.support.agents.trials FOLDER NAME...

FOLDER holds arena.toml and the mock's log. Each attempt also leaves a recording there, in the
form that tests/agents replays. A variant named `unsandboxed` runs without our sandbox, and one
whose name starts with `sealed` reaches the mock alone.
"""

import json
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arena_ls.agents.protocol import Assignment, Script
from arena_ls.agents.registry import resolve
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network.gateway import Gateway
from arena_ls.execution.network.hosts import Allowlist
from arena_ls.settings.project import load_settings
from tests.support.agents.mock_model import PORT
from tests.support.repositories import commit
from tests.support.tools import TOOLS

PROMPT = "Create hello.txt"
_PATIENCE_MS = 200_000
_SESSION_LOGS = ("home/.codex/sessions/*/*/*/*.jsonl", "home/.claude/projects/*/*.jsonl")


class RecordingLauncher(Launcher):
    def __init__(self, place, log, *, hangs):
        backend = choose_backend("off" if place.name == "unsandboxed" else "require")
        super().__init__(place / "workspace", place / "tmp", backend=backend)
        self.steps, self._files, self._log, self._hangs = [], {}, log, hangs

    def run(self, command, *, on_line=None, stop=None):
        if on_line is None:
            return super().run(command)
        folder, over = Path(command.env["HOME"]).parent, threading.Event()

        def hear(stream, line):
            self._note_files(folder)
            self.steps.append({stream: line})
            on_line(stream, line)

        def watch():
            while not over.wait(0.05):
                self._note_files(folder)
                if self._hangs and self._log.exists() and self._is_waiting():
                    # However slow the machine, time runs out only once the CLI waits for the model.
                    object.__setattr__(command, "timeout_ms", 1)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            completed = super().run(command, on_line=hear, stop=stop)
        finally:
            over.set()
            watcher.join()
        self._note_files(folder)
        self.steps.append({"exit": completed.exit_code})
        return completed

    def _is_waiting(self):
        calls = self._log.read_text(encoding="utf-8").count(f'"path": "/{self._hangs}/')
        return calls >= (2 if self._hangs == "latehang" else 1)

    def _note_files(self, folder):
        for pattern in ("analytics.jsonl", "calls.txt", "usage.json", "calls/*", *_SESSION_LOGS):
            for path in folder.glob(pattern):
                try:
                    text = _without_prompts(path, path.read_text(encoding="utf-8"))
                except (OSError, ValueError):
                    continue
                name = re.sub(r"projects/[^/]+", "projects/x", path.relative_to(folder).as_posix())
                if text and self._files.get(name) != text:
                    self._files[name] = text
                    self.steps.append({"file": name, "text": text})


def _without_prompts(path, text):
    if path.name == "calls.txt":
        return "".join(re.findall(r"^LLM RESPONSE .*\n(?:ASSISTANT .*\n)*\n?", text, re.M))
    if any(map(path.match, _SESSION_LOGS)):
        kinds = "turn_context|token_usage_record|cost-state"
        return "".join(re.findall(rf'^.*"type":"(?:{kinds})".*\n', text, re.M))
    if path.parent.name == "calls":
        call = json.loads(text)
        error = call["error"] and {"message": call["error"]["message"]}
        return json.dumps({"response": call["response"], "error": error})
    return text


def attempt(folder, name):
    place, settings = folder / name, load_settings(folder)
    commit(place / "workspace", {"README.md": "A repository.\n"})
    provider = settings.providers.get(name)
    hangs = provider and re.search(r"/(\w*hang)", provider.base_url)
    launcher = RecordingLauncher(place, folder / "requests.jsonl", hangs=hangs and hangs[1])
    events, gateway = [], Gateway(Allowlist.of([f"127.0.0.1:{PORT}"]))
    if sealed := name.startswith("sealed"):
        launcher = launcher.behind(gateway)
    script = Script(None, (), print)
    assignment = Assignment(PROMPT, launcher, _PATIENCE_MS, script, events.append, sealed=sealed)
    result = resolve([name], settings)[0].attempt(assignment)
    # Stack traces and lists of built-in skills are most of the bytes, and none of the meaning.
    noise = re.compile(r'\s+at |\{"type":"session.skills_loaded"')
    steps = [s for s in launcher.steps if not noise.match(s.get("stderr") or s.get("stdout") or "")]
    recording = "".join(json.dumps(step) + "\n" for step in steps)
    for path, alias in ((place, ""), (TOOLS, "/tools")):
        recording = recording.replace(str(path), alias).replace(str(path)[1:], alias[1:])
    (folder / f"{name}.jsonl").write_text(recording, encoding="utf-8")
    return {
        "ending": result.ending,
        "message": result.message,
        "durationMs": result.duration_ms,
        "tokens": result.tokens.model_dump(),
        "cost": result.cost.model_dump(),
        "model": result.model,
        "events": [event.kind for event in events],
        "edited": (place / "workspace" / "hello.txt").exists(),
        "refused": list(map(str, gateway.refused)),
        "stderr": result.stderr[-2000:],
    }


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda name: attempt(Path(folder), name), names)
        print(json.dumps(dict(zip(names, results, strict=True))))
