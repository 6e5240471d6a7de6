"""Turning a template into a pack's text, and putting that on disk."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import TASKPACKS
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.results.records.improvement import Improvement
from arena_ls.results.store.atomic import write_atomically
from arena_ls.text.quoting import yaml_scalar as scalar


@dataclass(frozen=True)
class Scaffolded:
    path: Path
    warnings: list[str]
    summary: str = ""
    """What was found and put in the pack."""
    about_prompt: Sequence[str] = ()
    """Those of the warnings that another prompt would end."""
    improvement: Improvement | None = None


def check_output(output: Path, *, force: bool) -> None:
    if output.is_dir():
        raise ArenaError(f"{output} is a folder. Name a file, such as task.taskpack.yaml.")
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise ArenaError(f"The pack is YAML, so {output} must end in .yaml or .yml.")
    if not force and (output.exists() or output.is_symlink()):
        raise ArenaError(f"{output} exists already.", remedy=Remedy("overwrite"))


def render(template: str, output: Path, **values: Any) -> PackFile:
    text = _environment().get_template(f"{template}.yaml.j2").render(values)
    return load_pack(output, text)


def save(pack_file: PackFile, *, force: bool) -> None:
    # Proving takes a while, in which the file may have appeared.
    check_output(pack_file.path, force=force)
    try:
        write_atomically(pack_file.path, pack_file.text.encode())
    except OSError as error:
        raise ArenaError(
            f"{pack_file.path} cannot be written: {error.strerror}. Name another file."
        ) from None


def slug(text: str, fallback: str = "task") -> str:
    """The first few words, fit for an id or a file name."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", letters.lower())[:6])[:48].strip("-") or fallback


def literal_glob(path: str) -> str:
    return re.sub(r"[\\*?\[\]{}()!|]", r"\\\g<0>", path)


def readable(text: str) -> str:
    """Without the control characters and line breaks that YAML would refuse or misread."""
    lines = (
        "".join(c if c.isprintable() or c == "\t" else " " * c.isspace() for c in line).rstrip()
        for line in text.splitlines()
    )
    return "\n".join(lines).strip()


def _block(text: str) -> str:
    return "\n".join(["|", *(f"  {line}".rstrip() for line in readable(text).split("\n"))])


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TASKPACKS / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "scalar": scalar,
        "block": _block,
        "glob": lambda path: scalar(literal_glob(path)),
        "comment": lambda text: " ".join(readable(text).split()),
    }
    return environment
