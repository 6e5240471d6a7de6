"""A pack whose hidden test needs a class and a message that its prompt never gives."""

from tests.support.repositories import commit, git, write

BUGGY = "def check(size):\n    return size\n"
FIXED = """\
class SizeError(ValueError):
    pass


def check(size):
    if size < 0:
        raise SizeError(f"size {size} is below zero")
    return size
"""
HIDDEN = """\
import limits

try:
    limits.check(-1)
    raise SystemExit(1)
except limits.SizeError as error:
    assert "size -1 is below zero" in str(error)
assert limits.check(4096) == 4096
"""
PACK = """\
id: limits
title: Check sizes
prompt: Refuse negative sizes.
referenceSolution: {patch: fix.patch}
hiddenFiles: [{directory: hidden}]
expectedChangedPaths: [limits.py]
judges:
  - id: tests
    label: The hidden test passes
    command: python test_hidden.py
"""


def limits_with_pack(root, files=None):
    """Returns the pack's file."""
    commit(root, {"limits.py": BUGGY, ".gitignore": "__pycache__/\n", **(files or {})})
    write(root, {"limits.py": FIXED})
    patch = (git(root, "diff") + "\n").encode()
    own = {"fix.patch": patch, "hidden/test_hidden.py": HIDDEN, "limits.taskpack.yaml": PACK}
    write(root, {"limits.py": BUGGY, **own})
    return root / "limits.taskpack.yaml"
