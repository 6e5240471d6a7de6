"""Measures arena-ls beside yaml-language-server holding our schema, and prints a Markdown table.

docs/internals/benchmarks.md describes the method.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
from editor_pack import make_repository, pack_text
from lsp_client import Client

PEER, PEER_VERSION = "yaml-language-server", "2.0.0"
PEER_DEBOUNCE_MS = 200
OURS = "arena-ls"
SCHEMA = Path(__file__).resolve().parents[1] / "schemas" / "taskpack.schema.json"
TOOLS = Path(os.environ.get("ARENA_TEST_TOOLS") or Path.home() / ".cache" / "arena-ls-test-tools")

EDIT = "Edit to diagnostics"
COMPLETION = "Completion after an edit"
HOVER = "Hover"
START = "Start to first diagnostics"
START_CPU = "CPU time of that start"
MEMORY = "Memory"
# How many times faster than the peer; for memory, the largest share of the peer's. A start may
# take 15% longer than the peer's.
TARGETS = {
    EDIT: {10: 2, 100: 5, 1000: 10},
    COMPLETION: {10: 2, 100: 8, 1000: 20},
    HOVER: {10: 2, 100: 8, 1000: 30},
    START: dict.fromkeys((10, 100, 1000), 1 / 1.15),
    START_CPU: dict.fromkeys((10, 100, 1000), 1 / 1.15),
    MEMORY: {10: 0.7, 100: 0.6, 1000: 0.5},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    sizes = list(TARGETS[EDIT])
    parser.add_argument("--judges", type=int, nargs="+", choices=sizes, default=sizes)
    parser.add_argument("--edits", type=int, default=30)
    parser.add_argument("--starts", type=int, default=5)
    arguments = parser.parse_args()
    node = find_node()
    commands = {
        OURS: [shutil.which(OURS, path=Path(sys.executable).parent), "--stdio"],
        PEER: [node, install_peer(), "--stdio"],
    }
    load = psutil.getloadavg()[0]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "repository"
        make_repository(folder)
        samples = {
            judges: measure(commands, folder, judges, arguments.edits, arguments.starts)
            for judges in arguments.judges
        }
    print(table(samples))
    print(
        f"\n{psutil.cpu_count()} cores ({platform.machine()}, {platform.system()}), load "
        f"{load:.1f} before the run; Python {platform.python_version()}, Node {version_of(node)}, "
        f"{PEER} {PEER_VERSION}; {arguments.edits} edits, {arguments.starts} starts."
    )


def measure(commands, folder, judges, edits, starts):
    """The servers take turns, so that whatever else the machine does falls on both."""
    print(f"Measuring {judges:,} judges", file=sys.stderr)
    samples = defaultdict(list)
    # The first start is not counted: it fills the disk cache and compiles Python's bytecode.
    for counted in [False] + [True] * starts:
        for name, command in commands.items():
            with closing(Session(command, folder, judges)) as session:
                elapsed = session.open()
                if counted:
                    samples[START, name].append(elapsed)
                    samples[START_CPU, name].append(session.cpu_milliseconds())
    with ExitStack() as stack:
        sessions = {}
        for name, command in commands.items():
            sessions[name] = stack.enter_context(closing(Session(command, folder, judges)))
            sessions[name].open()
        sessions[OURS].await_repository_checks()
        for turn in range(edits):
            for name, session in sessions.items():
                debounce = PEER_DEBOUNCE_MS if name == PEER else 0
                samples[EDIT, name].append(session.misspell(turn) - debounce)
                samples[HOVER, name].append(session.hover())
            for name, session in sessions.items():
                samples[COMPLETION, name].append(session.complete())
        for name, session in sessions.items():
            samples[MEMORY, name].append(session.megabytes())
    return samples


class Session:
    """One server with the pack open. Every answer is checked, so a wrong one cannot be fast."""

    def __init__(self, command, folder, judges):
        self.path = folder / "editor.taskpack.yaml"
        self.document = {"uri": self.path.as_uri()}
        self.lines = pack_text(judges).split("\n")
        self.slots = [n for n, line in enumerate(self.lines) if line == "    weight: 1"]
        self.line = self.slots[0]
        self.lines[self.line] = "    wieght: 1"
        self.path.write_text("\n".join(self.lines), encoding="utf-8")
        self.version = 1
        environment = {**os.environ, "ARENA_HOME": str(folder.parent / "home")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        yaml = {
            "schemas": {SCHEMA.as_uri(): "*.taskpack.yaml"},
            "schemaStore": {"enable": False},
            "kubernetesCRDStore": {"enable": False},
        }
        self.client = Client(command, folder, environment, {"yaml": yaml})

    def open(self):
        item = {**self.document, "languageId": "yaml", "version": 1, "text": "\n".join(self.lines)}
        self.client.notify("textDocument/didOpen", textDocument=item)
        return milliseconds(self.client.started, self.diagnostics("wieght"))

    def misspell(self, turn):
        """Mends the last mistake and makes one in another judge, in text never seen before."""
        mended = (self.line, f"    weight: {turn + 2}")
        self.line = self.slots[(turn * 37 + 3) % len(self.slots)]
        sent = self.edit(mended, (self.line, f"    wieght: {turn + 2}"))
        return milliseconds(sent, self.diagnostics("wieght"))

    def hover(self):
        line = max(n for n in range(self.line) if self.lines[n].startswith("    label:"))
        sent = time.perf_counter()
        arrival, hover = self.ask("textDocument/hover", line, 6)
        expect("What the judge checks" in json.dumps(hover), "hover", hover)
        return milliseconds(sent, arrival)

    def complete(self):
        """From the edit that leaves half a key to the answer, as when someone types."""
        sent = self.edit((self.line, "    weig"))
        arrival, answer = self.ask("textDocument/completion", self.line, 8)
        expect("weight" in [item["label"] for item in answer["items"]], "completion", answer)
        self.diagnostics("")
        return milliseconds(sent, arrival)

    def await_repository_checks(self):
        """Only a look at the repository can tell that the pack's `nowhere/**` matches nothing."""
        self.client.wait_for(lambda message: "glob-matches-nothing" in json.dumps(message))

    def cpu_milliseconds(self):
        """Unlike the time on the clock, this changes little when the machine is busy."""
        times = psutil.Process(self.client.process.pid).cpu_times()
        return (times.user + times.system) * 1000

    def megabytes(self):
        process = psutil.Process(self.client.process.pid)
        return process.memory_info().rss / 2**20

    def close(self):
        self.client.close()

    def edit(self, *replacements):
        changes = []
        for line, text in replacements:
            start, end = ({"line": line, "character": n} for n in (0, len(self.lines[line])))
            changes.append({"range": {"start": start, "end": end}, "text": text})
            self.lines[line] = text
        self.version += 1
        self.client.forget_messages()
        sent = time.perf_counter()
        document = {**self.document, "version": self.version}
        self.client.notify("textDocument/didChange", textDocument=document, contentChanges=changes)
        return sent

    def ask(self, method, line, character):
        position = {"line": line, "character": character}
        return self.client.request(method, textDocument=self.document, position=position)

    def diagnostics(self, word):
        """When the server reported this word on the edited line."""

        def reports_it(message):
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            expect("internal-error" not in json.dumps(message), "diagnostic", message)
            return message["params"].get("version", self.version) == self.version and any(
                word in found["message"] and found["range"]["start"]["line"] == self.line
                for found in message["params"]["diagnostics"]
            )

        return self.client.wait_for(reports_it)[0]


def table(samples):
    rows = [f"| Measure | Judges | {OURS} | {PEER} | Ratio | Target | |", "|---" * 7 + "|"]
    for name, targets in TARGETS.items():
        for judges, taken in samples.items():
            ours, peer = (statistics.median(taken[name, server]) for server in (OURS, PEER))
            target = targets[judges]
            if name == MEMORY:
                met, ratio, wanted = ours / peer <= target, f"{ours / peer:.2f}", f"{target}"
            else:
                met, ratio, wanted = peer / ours >= target, f"{peer / ours:.2f}x", f"{target:.2g}x"
            figures = [cell(name, taken[name, server]) for server in (OURS, PEER)]
            cells = [name, f"{judges:,}", *figures, ratio, wanted, "met" if met else "**missed**"]
            rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def cell(name, values):
    median = statistics.median(values)
    if name in (MEMORY, START, START_CPU) or len(values) < 2:
        return f"{median:,.0f} {'MB' if name == MEMORY else 'ms'}"
    return f"{median:.1f} ms ({statistics.quantiles(values, n=20, method='inclusive')[-1]:.1f})"


def find_node():
    for node in (shutil.which("node"), shutil.which("node", path=TOOLS / "editors" / "bin")):
        if node and tuple(map(int, version_of(node).split(".")[:2])) >= (22, 13):
            return node
    raise SystemExit(f"{PEER} needs Node 22.13 or later. Put one first on PATH.")


def version_of(node):
    return subprocess.check_output([node, "--version"], encoding="utf-8").strip().lstrip("v")


def install_peer():
    prefix = TOOLS / f"{PEER}-{PEER_VERSION}"
    program = prefix / "node_modules" / PEER / "bin" / PEER
    if not program.exists():
        npm = shutil.which("npm") or sys.exit(f"Installing {PEER} needs npm on PATH.")
        quiet = ["--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
        command = [npm, "install", *quiet, "--prefix", prefix, f"{PEER}@{PEER_VERSION}"]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return program


def expect(holds, what, answer):
    if not holds:
        raise SystemExit(f"A server gave a wrong {what}: {json.dumps(answer)[:500]}")


def milliseconds(start, end):
    return (end - start) * 1000


if __name__ == "__main__":
    main()
