"""What we know of a runner stays in its ecosystem, so that a new one touches nothing else."""

import ast
import re
from pathlib import Path

import arena_ls

SOURCE = Path(arena_ls.__file__).parent
NAMES = re.compile(
    r"(?<![a-z])(py\.?test|jest|vitest|mocha|ava|node:test|node --test|go test|cargo test"
    r"|ruff|eslint|biome)(?![a-z])",
    re.IGNORECASE,
)
EXCEPTIONS = {
    "pack/judges.py": "The values of `format`, and the descriptions in the released schema.",
    "authoring/assist/templates.py": "The example command of a released snippet.",
    "authoring/rules/repository/listed_tests.py": "The released description of a diagnostic.",
    "execution/launcher.py": "The bundled packs run on our own copy of pytest.",
    "integrations/harbor/bundle.py": "An export installs our own dependencies, pytest among them.",
    "integrations/harbor/toolchains.py": "The exported image holds that pytest too.",
    "scaffold/mining/candidates.py": "Words in the subjects of commits that are chores.",
}


def names_a_runner(file):
    """In code or a string. A comment or docstring may give one as an example."""
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (
        value for node in nodes if node not in docstrings for _, value in ast.iter_fields(node)
    )
    return any(isinstance(value, str) and NAMES.search(value) for value in values)


def test_runners_are_named_only_in_ecosystems():
    naming = {
        name
        for file in SOURCE.rglob("*.py")
        if not (name := file.relative_to(SOURCE).as_posix()).startswith("ecosystems/")
        and names_a_runner(file)
    }
    assert naming == EXCEPTIONS.keys()
