"""Reads the manual, and does what the guide tells its reader to do.

In the guide, a block marked `file=NAME` is saved under that name. In a `console` block, a line that
starts with `$ ` is run, and the lines below it are its output, where `...` stands for any text.
"""

import re
import subprocess

from markdown_it import MarkdownIt

from tests.support.repositories import PROJECT, arena_environment

DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    """The info string and the text of each fenced block."""
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def follow(page, folder):
    """Returns the commands that it ran."""
    ran = []
    for info, text in blocks(page):
        if name := info.partition(" file=")[2]:
            (folder / name).write_text(text, encoding="utf-8")
        elif info == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                _check(command, shown, folder)
                ran.append(command)
    return ran


def shows(shown, output):
    parts = re.split(r"^\.\.\.\n|\.\.\.\n?", shown, flags=re.MULTILINE)
    return re.fullmatch(".*?".join(map(re.escape, parts)), output, re.DOTALL) is not None


def _check(command, shown, folder):
    ended = subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env=arena_environment(COLUMNS="80"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )
    seen = f"$ {command}\n{ended.stdout}"
    assert ended.returncode in (0, 1), seen
    assert shows(shown, ended.stdout), seen
