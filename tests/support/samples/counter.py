"""A Node project with one number and one test, for histories of many commits."""

from tests.support.repositories import commit
from tests.support.scaffolding import NODE_TEST


def step(repo, value, expected, message, *, first=""):
    """`first` is code that the test runs before its assertion."""
    test = NODE_TEST + "import {n} from './n.mjs';\n"
    test += f"test('n', async () => {{ {first}assert.equal(n, {expected}); }});\n"
    return commit(repo, {"n.mjs": f"export const n = {value};\n", "n.test.mjs": test}, message)


def quick_and_endless(repo):
    """Two fixes. The tests of the second, which ranks lower, do not end."""
    step(repo, 1, 1, "Begin")
    quick = step(repo, 2, 2, "Fix the count")
    return quick, step(repo, 3, 3, "Count on", first="await new Promise(r => setTimeout(r, 9e5)); ")
