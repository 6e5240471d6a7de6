"""What the server costs in a large repository: for each save, and while nothing happens.

docs/internals/benchmarks.md describes the method. The exit status is 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
from lsp_client import Client
from runner import ARENA, PACK, PATCH, make_repository

SAVE_TARGET_MS = 50
IDLE_TARGET_PERCENT = 1
SERVER = str(Path(sys.executable).parent / "arena-ls")
PACK_NAME = "large.taskpack.yaml"
HIDDEN = "hidden/expected.txt"
# Longer than the server's delays after typing and after a change, and than its polling of runs.
QUIET_SECONDS = 1.5


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--saves", type=int, default=4, help="of each kind")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARENA_HOME"] = str(Path(scratch, "home"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = make_repository(Path(scratch).resolve() / "repository", arguments.files)
        give_patches_context(folder)
        twin = folder.with_name("pinned")
        subprocess.run(["git", "clone", "-q", folder, twin], check=True)
        # Most of the time is waiting, and the figures are CPU time, so the two run side by side.
        with ThreadPoolExecutor() as pool:
            both = [
                pool.submit(measure, each, arguments, pinned=each == twin)
                for each in (folder, twin)
            ]
            unpinned, pinned = (each.result() for each in both)
    print("| Measure | No `baseCommit` | With `baseCommit` | Target | |\n" + "|---" * 5 + "|")
    missed = False
    for name in unpinned:
        target, unit = (IDLE_TARGET_PERCENT, "%") if "Idle" in name else (SAVE_TARGET_MS, " ms")
        figures = [unpinned[name], pinned[name]]
        cells = [f"{figure:.{2 if unit == '%' else 0}f}{unit}" for figure in figures]
        met = max(figures) <= target
        missed |= not met
        print(
            f"| {name} | {' | '.join(cells)} | {target}{unit} | {'met' if met else '**missed**'} |"
        )
    sys.exit(missed)


def give_patches_context(folder):
    """So that they still apply, as real ones do, after an edit elsewhere in the file."""
    (folder / "answer.txt").write_text("unknown\n# Context.\n# More.\n", encoding="utf-8")
    for word in ("right", "wrong"):
        patch = PATCH.format(word).replace("-1 +1", "-1,2 +1,2") + " # Context.\n"
        (folder / f"{word}.patch").write_text(patch, encoding="utf-8")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    commit = ["git", *identity, "-c", "gc.auto=0", "commit", "--no-gpg-sign", "-qam", "Add context"]
    subprocess.run(commit, cwd=folder, check=True)


def measure(folder, arguments, *, pinned):
    prepare(folder, pinned=pinned)
    source = next(path for path in (folder / "src").rglob("*") if path.is_file())
    # Each save, with whether it makes the proof stale.
    saves = {
        "Save a source file": (source, not pinned),
        "Save the file that the solutions change": (folder / "answer.txt", not pinned),
        "Save a new file": (source.with_name("new.py"), not pinned),
        "Save an ignored file": (folder / "build.log", False),
        "Save a hidden file": (folder / HIDDEN, True),
        "Edit and save the pack": (folder / PACK_NAME, False),
    }
    figures = {}
    with closing(Session(folder)) as session:
        for name, (file, is_stale) in saves.items():
            figures[name] = statistics.median(session.saves(file, is_stale, arguments.saves))
            print(f"{folder.name}: {name}: {figures[name]:.0f} ms", file=sys.stderr)
        unreported = folder / HIDDEN if pinned else source
        figures["Idle, with no file watcher"] = session.idle(unreported)
    return figures


def prepare(folder, *, pinned):
    """A proven pack with hidden files and a failed run."""
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, encoding="utf-8")
    text = PACK.replace("id: scale", f"id: {'pinned' if pinned else 'unpinned'}")
    text += 'expectedChangedPaths: ["answer.txt", "src/**"]\nhiddenFiles: [{directory: hidden}]\n'
    text += f"baseCommit: '{head.strip()}'\n" * pinned
    files = {PACK_NAME: text, HIDDEN: "right\n", ".gitignore": "*.log\n"}
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    for command in (["prove", PACK_NAME], ["run", "--task", PACK_NAME, "--agents", "noop"]):
        subprocess.run([ARENA, *command], cwd=folder, check=False, stdout=subprocess.DEVNULL)


class Session:
    """A server with the pack open. What it shows is checked, so a wrong answer cannot be cheap."""

    def __init__(self, folder):
        self.pack = folder / PACK_NAME
        self.document = {"uri": self.pack.as_uri()}
        self.version = 1
        self.client = Client([SERVER, "--stdio"], folder, os.environ, {}, watching=False)
        self.client.patience = 600
        self.process = psutil.Process(self.client.process.pid)
        text = self.pack.read_text(encoding="utf-8")
        item = {**self.document, "languageId": "yaml", "version": 1, "text": text}
        self.client.notify("textDocument/didOpen", textDocument=item)
        self.client.request(
            "workspace/executeCommand", command="arena.judge", arguments=[self.document]
        )
        self.settle()
        self.expect("✓ Proven", "✗ noop", "✗ working tree")

    def saves(self, file, is_stale, count):
        """Milliseconds of CPU for each. Every second save undoes the one before."""
        original = file.read_bytes() if file.exists() else None
        for turn in range(count + count % 2):
            is_undo = turn % 2 == 1
            before = self.cpu()
            self.save(file, original if is_undo else (original or b"") + b"# %d\n" % turn)
            self.settle()
            yield (self.cpu() - before) * 1000
            if is_undo:
                self.expect("✓ Proven", "✗ noop", "✗ working tree")
            else:
                self.expect("Proof is stale" if is_stale else "✓ Proven")

    def save(self, file, content):
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content)
        if file == self.pack:
            self.version += 1
            self.client.notify(
                "textDocument/didChange",
                textDocument={**self.document, "version": self.version},
                contentChanges=[{"text": content.decode()}],
            )
            self.client.notify("textDocument/didSave", textDocument=self.document)
        change = {"uri": file.as_uri(), "type": 3 if content is None else 2}
        self.client.notify("workspace/didChangeWatchedFiles", changes=[change])

    def idle(self, file):
        """Percent of a core, over one whole period of the server's polling of the tree."""
        original = file.read_bytes()
        self.change_unreported(file, b"Changed.\n")
        self.expect("Proof is stale", "Stale: ✗ working tree")
        began, before = time.monotonic(), self.cpu()
        self.change_unreported(file, original)
        spent, seconds = self.cpu() - before, time.monotonic() - began
        self.expect("✓ Proven", "✗ working tree")
        print(f"An unreported change was found in {seconds:.0f} s.", file=sys.stderr)
        return spent / seconds * 100

    def change_unreported(self, file, content):
        """Returns once the server has found the change by itself."""
        self.client.forget_messages()
        file.write_bytes(content)
        self.client.wait_for(lambda sent: sent.get("method") == "textDocument/publishDiagnostics")
        self.settle()

    def settle(self):
        time.sleep(QUIET_SECONDS)
        while True:
            before = self.cpu()
            time.sleep(0.3)
            if self.cpu() - before < 0.005 and not self.process.children():
                return

    def cpu(self):
        """Of the server, and of the processes that it has started."""
        times = self.process.cpu_times()
        return times.user + times.system + times.children_user + times.children_system

    def titles(self):
        _, lenses = self.client.request("textDocument/codeLens", textDocument=self.document)
        return [lens["command"]["title"] for lens in lenses]

    def expect(self, *wanted):
        if not set(wanted) <= set(titles := self.titles()):
            raise SystemExit(f"Expected the lenses {wanted}, but the server shows {titles}.")

    def close(self):
        self.client.close()


if __name__ == "__main__":
    main()
