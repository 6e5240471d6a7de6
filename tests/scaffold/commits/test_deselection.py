import re
import shlex

import pytest

from arena_ls.ecosystems.recipe import suite
from arena_ls.scaffold.commits.deselection import only_files, without


def test_mocha_skips_a_test_whose_reported_title_lost_its_hash():
    check, _ = without(suite("mocha", "", "mocha"), ["Array at() ends"], [], [])
    pattern = shlex.split(check.command)[-1].removeprefix("--grep=")
    titles = ["Array #at() ends", "Array #at() ends early"]
    assert [title for title in titles if re.search(pattern, title)] == titles[1:]


def test_ava_skips_a_title_in_every_file():
    a, b, other = (f"{file} \u203a {title}" for file, title in ["ax", "bx", "by"])
    check, gone = without(suite("ava --tap", "", "ava"), [a], [], [b, other])
    assert (check.command, gone) == ("ava --tap '--match=!x'", {b})


@pytest.mark.parametrize(
    ("command", "narrowed"),
    [
        ("jest test --ci", "jest --ci test/a.test.js"),
        ("jest --rootDir test", "jest --rootDir test test/a.test.js"),
        ("node --test ./test/", "node --test test/a.test.js"),
        ("ava 'test/*.js' --tap", "ava --tap test/a.test.js"),
        ("mocha --reporter tap", None),
    ],
)
def test_narrowing_drops_what_would_select_the_other_files(command, narrowed):
    check = only_files(suite(command, "", command.split()[0]), ["test/a.test.js"])
    assert (check and check.command) == narrowed


@pytest.mark.parametrize("joint", [" ", " > "], ids=["Vitest 4", "Vitest 5"])
def test_vitest_skips_a_test_however_it_joins_titles(joint):
    check, _ = without(suite("vitest run", "", "vitest"), ["a.js::the clock ticks"], [], [])
    pattern = shlex.split(check.command)[-1].removeprefix("--testNamePattern=")
    titles = [f"the clock{joint}ticks", f"the clock{joint}ticks twice"]
    assert [title for title in titles if re.search(pattern, title)] == titles[1:]
