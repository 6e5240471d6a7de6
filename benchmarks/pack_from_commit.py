"""What a pack costs beside its tests: python benchmarks/pack_from_commit.py [python] [node] [go]"""

import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
TARGET = 1.5
FILES, TESTS_PER_FILE = 10, 20
PR_SET_CHILD_SUBREAPER = 36


class Sample(NamedTuple):
    """A project whose suite takes some seconds. The fix turns a subtraction into a sum."""

    files: Mapping[str, str]
    source: str
    new_test: tuple[str, str]
    install: list[str]
    test: str
    lock: str = ""


def suite(name: str, head: str, test: Callable[[int], str]) -> dict[str, str]:
    return {
        name.format(file): head
        + "".join(test(file * TESTS_PER_FILE + number) for number in range(TESTS_PER_FILE))
        for file in range(FILES)
    }


def python() -> Sample:
    head = "from calc import add, work\n"
    manifest = (
        '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
        '[project]\nname = "calc"\nversion = "1"\ndescription = "Sums"\ndependencies = ["idna"]\n'
        '[project.optional-dependencies]\ntest = ["pytest"]\n'
    )
    source = (
        "import idna\ndef add(a, b): return a - b\n"
        "def work(): return sum(i * i % 7 for i in range(300_000))\n"
    )
    tests = suite("tests/test_{}.py", head, "def test_{}(): assert work()\n".format)
    return Sample(
        {"pyproject.toml": manifest, "calc.py": source, **tests},
        "calc.py",
        ("tests/test_add.py", f"{head}def test_add(): assert add(1, 2) == 3\n"),
        [f"{BIN}/uv venv", f"{BIN}/uv pip install --python .venv -e .[test]"],
        ".venv/bin/python -m pytest",
    )


def node() -> Sample:
    head = (
        "import test from 'node:test';\nimport assert from 'node:assert';\n"
        "import {add, work} from './calc.js';\n"
    )
    package = {"type": "module", "scripts": {"test": "node --test"}, "dependencies": {"ms": "2"}}
    source = (
        "import 'ms';\nexport const add = (a, b) => a - b;\nexport function work() {\n"
        "  let x = 1;\n  for (let i = 0; i < 3e6; i++) x = (x * 31 + i) % 1000003;\n"
        "  return x + 1;\n}\n"
    )
    tests = suite("{}.test.js", head, "test('t{}', () => assert(work()));\n".format)
    return Sample(
        {"package.json": json.dumps(package), "calc.js": source, **tests},
        "calc.js",
        ("add.test.js", f"{head}test('adds', () => assert.equal(add(1, 2), 3));\n"),
        ["npm ci --no-audit --no-fund"],
        "node --test",
        lock="npm install --package-lock-only --no-audit --no-fund",
    )


def go() -> Sample:
    head = 'package calc\nimport "testing"\n'
    test = "func Test{}(t *testing.T) {{ if {} {{ t.Fail() }} }}\n".format
    source = (
        "package calc\nfunc Add(a, b int) int { return a - b }\nfunc Work() int {\n  x := 1\n"
        "  for i := 0; i < 4e6; i++ { x = (x*31 + i) % 1000003 }\n  return x + 1\n}\n"
    )
    tests = suite("t{}_test.go", head, lambda number: test(number, "Work() == 0"))
    return Sample(
        {"go.mod": "module calc\ngo 1.20\n", "calc.go": source, **tests},
        "calc.go",
        ("add_test.go", head + test("Add", "Add(1, 2) != 3")),
        [],
        "go test -count=1 -vet=off ./...",
    )


SAMPLES = {"python": python, "node": node, "go": go}


def main() -> None:
    # A sandbox can end before its first process is reaped, whose CPU would then go uncounted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    print("| Project | One run | By hand | The pack | Ratio | Target |\n" + "|---" * 6 + "|")
    met = []
    for name in sys.argv[1:] or SAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            met.append(compare(name, Path(folder)))
    sys.exit(0 if all(met) else "A target is missed.")


def compare(name: str, folder: Path) -> bool:
    sample, root = SAMPLES[name](), folder / "project"
    commit_fix(sample, root)
    command = f"{BIN}/arena init-taskpack --from-commit HEAD --output {folder}/made.taskpack.yaml"
    pack = cpu(command, root, empty_caches(folder / "arena"))

    caches = empty_caches(folder / "hand")
    install = sum(cpu(step, root, caches) for step in sample.install)
    (root / sample.source).write_text(sample.files[sample.source], encoding="utf-8")
    before = cpu(sample.test, root, caches, status=1)
    cpu("git checkout -q .", root)
    after = [cpu(sample.test, root, caches) for _ in range(3)]

    if pack < 3 * min(after):
        sys.exit(f"The pack's {pack:.1f} s cannot include its four runs of the tests.")
    floor = install + before + sum(after)
    met = pack <= TARGET * floor
    print(
        f"| {name} | {min(after):.1f} s | {floor:.1f} s | {pack:.1f} s | {pack / floor:.2f} "
        f"| {'met' if met else 'missed'} |",
        flush=True,
    )
    return met


def commit_fix(sample: Sample, root: Path) -> None:
    def commit(files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        if sample.lock:
            cpu(sample.lock, root)
        for command in ("init -q", "add -A", "commit -qm Change"):
            cpu(f"git -c user.name=x -c user.email=x@example.invalid {command}", root)

    commit({**sample.files, ".gitignore": ".venv/\nnode_modules/\n__pycache__/\n"})
    fixed = sample.files[sample.source].replace("a - b", "a + b")
    commit({sample.source: fixed, **dict([sample.new_test]), "CHANGELOG.md": "It adds.\n"})


def empty_caches(folder: Path) -> dict[str, str]:
    names = ("ARENA_HOME", "UV_CACHE_DIR", "npm_config_cache", "GOCACHE")
    return {name: str(folder / name.lower()) for name in names}


def cpu(
    command: str, cwd: Path, variables: Mapping[str, str] | None = None, *, status: int = 0
) -> float:
    """User and system CPU of the whole process tree."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(
        command.split(), cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode != status:
        sys.exit(f"{command} exited with status {done.returncode}:\n{done.stdout}{done.stderr}")
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
