"""A small repository whose last commit fixes a bug, and a pack that asks for that fix."""

from tests.support.repositories import commit, write

BUGGY = "def discounted(cents, percent):\n    return cents - percent\n"
FIXED = "def discounted(cents, percent):\n    return cents - cents * percent // 100\n"
SUBJECT = "Take a discount as a percentage"

_OLD_TEST = """\
from prices import discounted


def test_no_discount():
    assert discounted(200, 0) == 200
"""
_NEW_TEST = """

def test_a_tenth_off():
    assert discounted(200, 10) == 180
"""
PACK = """\
id: discount
title: Fix the discount
prompt: A discount is a percentage of the price, not a number of cents.
expectedChangedPaths: [prices.py]
judges:
  - id: percentage
    type: file-contains
    label: It divides by a hundred
    path: prices.py
    pattern: "100"
"""


def shop_with_history(root):
    files = {
        ".gitignore": "__pycache__/\n",
        "prices.py": BUGGY,
        "pytest.ini": "[pytest]\npythonpath = .\n",
        "tests/test_prices.py": _OLD_TEST,
    }
    commit(root, files, "Open the shop")
    commit(root, {"prices.py": FIXED, "tests/test_prices.py": _OLD_TEST + _NEW_TEST}, SUBJECT)
    return root


def shop_with_bug(root, files=None):
    """Returns the pack's file."""
    commit(root, {"prices.py": BUGGY, **(files or {})}, "Open the shop")
    write(root, {"discount.taskpack.yaml": PACK})
    return root / "discount.taskpack.yaml"
