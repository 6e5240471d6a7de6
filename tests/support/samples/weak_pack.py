"""A proven pack whose one hidden test lets mutants through, and an agent that plays a script."""

import json
import sys

from arena_ls.pack.drafts import marked_as_draft
from arena_ls.pack.load import load_pack
from tests.support.repositories import commit, git, write

BUGGY = "def clamp(value, low, high):\n    return value\n"
LINE = "return min(value, high)"
FIXED = f"""\
def _is_below(value, low):
    return value < low


def clamp(value, low, high):
    if _is_below(value, low):
        return low
    {LINE}
"""
OTHER_WAY = "def clamp(value, low, high):\n    return sorted([low, value, high])[1]\n"
TESTS = "tests/test_limits.py"
PROMPT = "clamp returns its value as it is. It must keep it between low and high, both included."

_SCRIPT = """\
import sys
sys.path.insert(0, ".")
import limits
cases = {{}}
{cases}
# More cases.
for number, (name, passed) in enumerate(cases.items(), 1):
    print("not ok" if passed is False else "ok", number, "-", name, "# SKIP" * (passed is None))
print(f"1..{{len(cases)}}")
sys.exit(False in cases.values())
"""
_INSIDE = 'cases["inside"] = limits.clamp(2, 1, 3) == 2'
_ABOVE = 'cases["above"] = limits.clamp(9, 1, 3) == 3'
_PACK = """\
id: clamp
title: Fix clamp
# Say what should happen.
prompt: |
  Fix clamp

baseCommit: "{base}"
referenceSolution:
  commit: "{fix}"
hiddenFiles:
  - commit: "{fix}"
    paths: [tests/test_limits.py]
judges:
  - id: tests
    type: patch-validation
    label: The tests pass
    testSuite: python -S tests/test_limits.py
    failToPassTests:
      - above
    otherTestsStillPass: true  # One.
"""
_AGENT = """\
import json, os, sys
question, script = sys.stdin.read(), json.loads({script!r})
go = "prompt" if "# Draft the" in question else "tests" if "# Draft hidden" in question else ""
hidden = "above" in open("tests/test_limits.py").read(), "min(" in open("limits.py").read()
assert hidden == (bool(go), bool(go)), hidden
assert go or "min(" not in question
json.dump({{"usd": 0.25}}, open(os.environ["ARENA_USAGE_FILE"], "w"))
answer = script.get(go or "attempt")
if answer:
    text = answer if isinstance(answer, str) else json.dumps(answer)
    open("arena-answer.json" if go else "limits.py", "w").write(text)
"""


def weak_pack(repo):
    base = commit(repo, {"limits.py": BUGGY, TESTS: _SCRIPT.format(cases=_INSIDE)})
    tests = _SCRIPT.format(cases=f"{_INSIDE}\n{_ABOVE}")
    fix = commit(repo, {"limits.py": FIXED, TESTS: tests}, "Fix clamp")
    path = repo / "clamp.taskpack.yaml"
    path.write_text(marked_as_draft(load_pack(path, _PACK.format(base=base, fix=fix))).text)
    return path


def patch_to(repo, source):
    """From the pack's snapshot to this limits.py."""
    write(repo, {"limits.py": source})
    patch = git(repo, "diff", "HEAD^", "--", "limits.py")
    git(repo, "checkout", "limits.py")
    return f"{patch}\n".encode()


def case(name, passes, **more):
    """A drafted test."""
    new = f'cases["{name}"] = {passes}\n# More cases.'
    return {"name": name, "edits": [{"path": TESTS, "old": "# More cases.", "new": new}], **more}


def wrong_solution(name, line):
    return {"name": name, "edits": [{"path": "limits.py", "old": LINE, "new": line}]}


def with_helper(repo, **script):
    """The agent `helper`, which gives these answers by go, if it is shown what it should be."""
    command = json.dumps([sys.executable, "-S", "-c", _AGENT.format(script=json.dumps(script))])
    (repo / "arena.toml").write_text(f'[agents.helper]\nadapter = "command"\ncommand = {command}\n')
