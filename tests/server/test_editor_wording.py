"""The editor has no command line, so nothing that it shows names a flag or an `arena` command."""

import ast
import re
from pathlib import Path
from typing import get_args

from arena_ls.cli.main import COMMANDS
from arena_ls.errors import ArenaError
from arena_ls.remedies import Action, Remedy
from arena_ls.server.messages.failures import command_failed
from tests.support.repositories import PROJECT

PACKAGE = PROJECT / "arena_ls"
ONLY_IN_A_TERMINAL = (
    *("cli/", "remedies.py", "reports/terminal", "integrations/", "reports/exports/markdown.py"),
    *("reports/html/serving.py", "server/main.py"),
)
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")


def strings(file):
    """A page's lines, or a module's texts without docstrings and with f-strings in one piece."""
    if file.suffix == ".html":
        yield from enumerate(file.read_text(encoding="utf-8").splitlines(), start=1)
        return
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    joined = [node for node in nodes if isinstance(node, ast.JoinedStr)]
    skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}
    skipped |= {part for node in joined for part in node.values}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            parts = (part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
            yield node.lineno, "".join(parts)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.lineno, node.value


OUR_FLAGS = {
    text
    for file in PACKAGE.glob("cli/**/*.py")
    for _, text in strings(file)
    if FLAG.fullmatch(text)
}
OUR_COMMANDS = re.compile(rf"\barena ({'|'.join(n for g in COMMANDS.values() for n in g)})\b")


def is_for_a_terminal(text):
    def unless_foreign(code):
        is_foreign = not code[1].startswith("--") or set(FLAG.findall(code[1])) - OUR_FLAGS
        return "" if is_foreign else code[0]

    is_sentence = re.search(r"[A-Z][a-z]* |\.( |$)", text)
    flags = set(FLAG.findall(re.sub(r"`([^`]*)`", unless_foreign, text)))
    return bool(OUR_COMMANDS.search(text) or (is_sentence and flags & OUR_FLAGS))


def test_no_text_that_can_reach_the_editor_is_for_a_terminal():
    sources = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html")]
    files = {file.relative_to(PACKAGE).as_posix(): file for file in sources}
    found = [
        f"{name}:{line}: {text}"
        for name, file in files.items()
        if not name.startswith(ONLY_IN_A_TERMINAL)
        for line, text in strings(file)
        if is_for_a_terminal(text)
    ]
    assert not found, "\n".join(["Use a Remedy, or words that suit both:", *found])


def test_each_remedy_has_a_flag_or_command_only_in_the_terminal():
    for action in get_args(Action):
        remedy = Remedy(action, "subject")
        assert is_for_a_terminal(remedy.in_terminal)
        assert not is_for_a_terminal(remedy.in_editor)


def test_a_failure_has_short_paths_and_a_remedy_for_a_button():
    shop = Path("/work/shop")
    error = ArenaError(f"{shop}/a.yaml needs /old{shop}.", remedy=Remedy("resume", "runs/1"))
    assert str(error).endswith(" Go on with `arena run --resume runs/1`.")
    failure = command_failed(error, [Path("/"), shop])
    assert failure.message == "shop/a.yaml needs /old/work/shop. Resume the run to go on."
    assert failure.data == {"reason": "failed", "remedy": {"action": "resume", "subject": "runs/1"}}
