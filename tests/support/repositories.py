"""Real git repositories, and the real command line to point at them."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from tests.support.plain_python import plain_programs

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


def git(repository, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(
        ["git", *identity, *map(str, arguments)],
        cwd=repository,
        env=environment,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout.strip()


def write(root, files):
    """Text is dedented, bytes are written as they are, and None deletes."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return root


def commit(root, files, message="Change"):
    """Commits the files, making the repository if need be, and returns the commit's hash."""
    write(root, files)
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return git(root, "rev-parse", "HEAD")


def arena_environment(**variables):
    """With a PATH on which a pack's `python` has pytest."""
    path = os.pathsep.join(map(str, [plain_programs(), BIN, os.environ["PATH"]]))
    return {**os.environ, "PATH": path, **variables}


def arena(*arguments, cwd, env=None):
    result = subprocess.run(
        [str(BIN / "arena"), *map(str, arguments)],
        cwd=cwd,
        env=arena_environment(**(env or {})),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def arena_json(*arguments, cwd, env=None):
    result = arena(*arguments, "--json", cwd=cwd, env=env)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)
