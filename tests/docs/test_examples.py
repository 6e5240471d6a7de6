"""The quick checks of the manual's examples. tests/e2e/docs follows the rest of the guide."""

import re
from functools import cache

from scripts.reference.commands import load
from tests.support.manual import DOCS, PAGES, blocks, follow


def test_the_demo_prints_what_the_guide_shows(tmp_path):
    assert follow(DOCS / "guide/getting-started.md", tmp_path)


@cache
def flags_of(name):
    return {flag for parameter in load(name).params for flag in parameter.opts}


def test_every_example_uses_commands_and_flags_that_exist():
    examples = [
        example
        for page in PAGES
        for _, text in blocks(page)
        for example in re.findall(r"^(?:\$ )?arena ([\w-]+)([^|#\n]*)", text, re.MULTILINE)
    ]
    assert examples
    for name, arguments in examples:
        assert set(re.findall(r"--[\w-]+", arguments)) <= flags_of(name), (name, arguments)
