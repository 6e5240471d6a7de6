"""The scripts and Dockerfiles of an export."""

import os
import shlex
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

WORKDIR = "/app"
VERIFIER_VENV = "/opt/arena"

_TEMPLATES = Environment(
    loader=PackageLoader("arena_ls.integrations.harbor"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(word=shlex.quote, words=shlex.join)
_TEMPLATES.globals.update(workdir=WORKDIR, verifier_venv=VERIFIER_VENV)


def write_template(name: str, target: Path, **facts: object) -> None:
    """A Dockerfile cannot quote, so the pack's text goes only into scripts, through `word`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(os.fsencode(_TEMPLATES.get_template(f"{name}.j2").render(facts)))
    if target.suffix == ".sh":
        target.chmod(0o755)
