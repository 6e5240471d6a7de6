"""Hashes of an agent's code, and a copy that edits during a run cannot reach."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_ls.agents.drivers.program import Program
from arena_ls.agents.home.instructions import hash_file, walk
from arena_ls.agents.identity.discovery import CODE_SUFFIX, Code, find_code
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.settings.project import Variant
from arena_ls.text.phrases import listed

_MOST_NAMED = 3


@dataclass(frozen=True)
class Copy:
    """A script and the modules beside it, as they were when the run began."""

    script: Path
    position: int
    """The script's place among the command's words."""
    contents: Mapping[Path, bytes]
    mode: int

    def write(self, argv: Sequence[str], folder: Path) -> list[str]:
        """Writes the files, and gives the command that runs them there."""
        for path, content in self.contents.items():
            target = folder / path.relative_to(self.script.parent)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        script = folder / self.script.name
        script.chmod(self.mode | 0o600)
        return [*argv[: self.position], str(script), *argv[self.position + 1 :]]


def code_of(program: Program, variant: Variant, launcher: Launcher) -> Code:
    if not program.files:
        # All that it runs is in the image, which the lock has.
        return Code()
    command = Command(program.argv, pass_env=variant.pass_env, env=variant.env, network=True)
    variables = launcher.environment(command)
    try:
        return find_code(program.argv, variables, launcher.root, sandboxed=launcher.sandboxed)
    except (OSError, ValueError, RecursionError):
        return Code(unpinned={"what the command loads or starts"})


def copy_of(program: Program, code: Code) -> Copy | None:
    """None where the copy might not act as the original does."""
    script = program.script
    if script is None or script not in code.paths or script.is_symlink() or code.unpinned:
        return None
    beside = script.resolve().parent
    modules = [file.relative_to(beside) for file in code.modules if file.is_relative_to(beside)]
    if code.immovable & {script, *code.modules}:
        return None
    try:
        files = [script, *(script.parent / module for module in modules)]
        contents = {file: file.read_bytes() for file in files}
        return Copy(script, program.argv.index(str(script)), contents, script.stat().st_mode)
    except OSError:
        return None


def hash_code(paths: Sequence[Path], folder: Path) -> dict[str, str]:
    """By path from the settings or from ~, so that another clone has the same hashes."""
    return dict(sorted((label_of(path, folder), hash_path(path)) for path in paths))


def changed_code(locked: Mapping[str, str], folder: Path, copy: Copy | None = None) -> list[str]:
    """The short names of what has changed. A file that runs from the copy is hashed there."""
    copied = {
        label_of(path, folder): hashlib.sha256(content).hexdigest()
        for path, content in (copy.contents.items() if copy else ())
    }
    return [
        "/".join(label.split("/")[-2:])
        for label, digest in locked.items()
        if not (copied.get(label) or hash_path(_path_of(label, folder))).startswith(digest)
    ]


def changed_message(names: Sequence[str], *, started: bool) -> str:
    changed = listed(names, _MOST_NAMED)
    if started:
        return f"{changed} changed during the trial, so this may be another agent's work."
    return f"{changed} changed after the run began, so the agent was not started."


def label_of(path: Path, folder: Path) -> str:
    path = path.parent.resolve() / path.name
    for prefix, base in (("", folder.resolve()), ("~/", Path.home().resolve())):
        if path.is_relative_to(base):
            return prefix + path.relative_to(base).as_posix()
    return path.as_posix()


def _path_of(label: str, folder: Path) -> Path:
    return Path.home() / label[2:] if label.startswith("~/") else folder / label


def hash_path(path: Path) -> str:
    """A file's hash, or one hash of all the code in a package's folder."""
    if digest := hash_file(path):
        return digest
    lines = [
        f"{hash_file(file)} {file.relative_to(path).as_posix()}\n"
        for file in walk(path)
        if CODE_SUFFIX.search(file.name) or file.name == "package.json"
    ]
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
