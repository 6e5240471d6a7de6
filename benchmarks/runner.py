"""What a run costs beside copying the repository: python benchmarks/runner.py [FILES...]"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ARENA = str(Path(sys.executable).parent / "arena")
SAMPLES = 3
MEMORY_LIMIT_MB = 150
PACK = """\
id: scale
title: Fix one file
prompt: Make the answer right.
judges:
  - {label: Right, type: file-contains, path: answer.txt, pattern: right}
referenceSolution: {patch: right.patch}
wrongSolutions: [{patch: wrong.patch}]
"""
PATCH = "--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-unknown\n+{}\n"
FLOOD = "import sys\nfor _ in range(1024): sys.stdout.buffer.write((b'x' * 127 + b'\\n') * 8192)\n"


@dataclass(frozen=True)
class Usage:
    cpu: float
    memory_mb: float


def main() -> None:
    print("| Files | Sandbox | One copy | Nine trials | Of nine copies | A further trial ", end="")
    print("| Of one copy | Memory | Targets |\n" + "|---" * 9 + "|")
    for files in map(int, sys.argv[1:] or (10_000, 50_000)):
        with tempfile.TemporaryDirectory() as folder:
            compare_with_copying(Path(folder), files)
    with tempfile.TemporaryDirectory() as folder:
        print(f"\nAn agent and a judge that each print 1 GiB: {flood(Path(folder)):.0f} MB")


def compare_with_copying(folder: Path, files: int) -> None:
    repository = make_repository(folder / "repository", files)
    for sandbox in ("off", "require"):
        copies, nine, thirty_six = [], [], []
        for _ in range(SAMPLES):
            # The tree alone, without .git: the harder target.
            script = "cp -a src ../copy && rm -rf ../copy"
            copies.append(measure(["sh", "-c", script], repository).cpu)
            nine.append(run(repository, sandbox, repeat=3))
            thirty_six.append(run(repository, sandbox, repeat=12))
        copy = statistics.median(copies)
        whole = statistics.median(usage.cpu for usage in nine)
        further = (statistics.median(usage.cpu for usage in thirty_six) - whole) / 27
        memory = max(usage.memory_mb for usage in nine + thirty_six)
        met = whole <= 9 * copy and further <= copy / 4 and memory < MEMORY_LIMIT_MB
        print(
            f"| {files:,} | {sandbox} | {copy:.2f} s | {whole:.2f} s | {whole / 9 / copy:.2f} "
            f"| {further:.3f} s | {further / copy:.2f} | {memory:.0f} MB "
            f"| {'met' if met else 'missed'} |",
            flush=True,
        )


def make_repository(root: Path, files: int) -> Path:
    """Distinct files of about 1.5 KB, 25 to a folder, committed and packed."""
    chance = random.Random(1)
    words = [f"name_{number}" for number in range(2000)]
    for number in range(files):
        file = root / "src" / f"p{number // 1000}" / f"m{number // 25 % 40}" / f"f{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(" ".join(chance.choices(words, k=160)), encoding="utf-8")
    extras = {"answer.txt": "unknown\n", "scale.taskpack.yaml": PACK}
    extras |= {f"{word}.patch": PATCH.format(word) for word in ("right", "wrong")}
    for name, text in extras.items():
        (root / name).write_text(text, encoding="utf-8")
    settings = ["-c", "user.name=x", "-c", "user.email=x@example.invalid", "-c", "gc.auto=0"]
    for command in ("init -q", "add -A", "commit -qm Start", "repack -adq --window=0"):
        subprocess.run(["git", *settings, *command.split()], cwd=root, check=True)
    return root


def run(repository: Path, sandbox: str, *, repeat: int, agents: str = "") -> Usage:
    """With a new cache and a new store each time."""
    with tempfile.TemporaryDirectory() as home:
        command = [ARENA, "run", "--task", "scale.taskpack.yaml", "--output", f"{home}/runs"]
        command += ["--agents", agents or "demo-fast,demo-thorough,demo-budget"]
        command += ["--repeat", str(repeat), "--sandbox", sandbox]
        return measure(command, repository, status=1, variables={"ARENA_HOME": home})


def flood(root: Path) -> float:
    make_repository(root, 1)
    (root / "flood.py").write_text(FLOOD, encoding="utf-8")
    agent = '[agents.flood]\nadapter = "command"\ncommand = ["python3", "flood.py"]\n'
    (root / "arena.toml").write_text(agent, encoding="utf-8")
    pack = PACK.replace("judges:", "judges:\n  - {label: Flood, command: python3 flood.py}")
    (root / "scale.taskpack.yaml").write_text(pack, encoding="utf-8")
    return run(root, "off", repeat=1, agents="flood").memory_mb


def measure(
    command: list[str], cwd: Path, *, status: int = 0, variables: dict[str, str] | None = None
) -> Usage:
    """User and system CPU of the whole process tree, and the peak of its summed memory."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    quiet = subprocess.DEVNULL
    environment = {**os.environ, **(variables or {})}
    process = psutil.Popen(command, cwd=cwd, env=environment, stdout=quiet, stderr=quiet)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in tree))
        time.sleep(0.05)
    if process.returncode != status:
        sys.exit(f"{' '.join(command)} exited with status {process.returncode}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Usage(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak / 1e6)


if __name__ == "__main__":
    main()
