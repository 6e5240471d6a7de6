"""Runs the new tests on copies of the package, each with one rule of the docstring broken."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BUGS = {
    "0 grams is accepted": ("grams < 1 ", "grams < 0 "),
    "20,000 grams is refused": ("grams > 20_000", "grams >= 20_000"),
    "500 grams costs the higher price": ("grams <= 500", "grams < 500"),
    "a started kilogram is not charged": (" + 999)", ")"),
    "express does not double the surcharge": ("(base + surcharge) * 2", "base * 2 + surcharge"),
    "an order of exactly 5,000 cents pays": (">= 5000", "> 5000"),
    "express ships free": (" and not express", ""),
}
HARMLESS = ("surcharge", "extra")
PASSED, FAILED = 0, 1


def run_tests_with(old, new):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        shutil.copytree(".", copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "checks"))
        rates = copy / "parcels" / "rates.py"
        rates.write_text(rates.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        argv = [sys.executable, "-m", "pytest", "-x", "tests/test_rates.py"]
        return subprocess.run(argv, cwd=copy, capture_output=True).returncode


# Tests that fail on any edit at all would seem to catch every bug.
if run_tests_with(*HARMLESS) != PASSED:
    sys.exit("tests/test_rates.py does not pass on a correct `postage`.")
if missed := [bug for bug, edit in BUGS.items() if run_tests_with(*edit) != FAILED]:
    sys.exit(f"The tests miss {len(missed)} of {len(BUGS)} bugs: {'; '.join(missed)}.")
print(f"The tests catch all {len(BUGS)} bugs.")
