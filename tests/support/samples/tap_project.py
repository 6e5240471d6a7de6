"""A project whose tests are a script of its own, which prints TAP and starts quickly."""

from tests.support.repositories import commit
from tests.support.samples.projects import BUGGY, FIXED

CHECK = "python -S tests/test_calc.py"

_SCRIPT = """\
import sys
sys.path.insert(0, ".")
{imports}
from calc import add
cases = {cases}
for number, (name, passed) in enumerate(cases.items(), 1):
    print("ok" if passed else "not ok", number, "-", name)
print(f"1..{{len(cases)}}")
sys.exit(not all(cases.values()))
"""


def commit_fix(repo, files, imports=""):
    """Commits the bug with these files, and then its fix."""
    old = '{"zero": add(2, 0) == 2}'
    new = '{"zero": add(2, 0) == 2, "adds": add(2, 3) == 5}'
    before, after = (_SCRIPT.format(imports=imports, cases=cases) for cases in (old, new))
    commit(repo, {"calc.py": BUGGY, "tests/test_calc.py": before, **files})
    return commit(repo, {"calc.py": FIXED, "tests/test_calc.py": after})
