import shutil
import subprocess
import sys
from datetime import date

import pytest

FEES = """
def late_fee(days_late):
    return min(max(days_late, 0) * 40, 3000)
"""
CALLS = {
    "desk": ("fee_on_return(borrowed, today)", "2000"),
    "reminders": ("reminder('Emma', borrowed, today)", "20.00"),
    "reports": ("expected_income([(borrowed, False)], today)", "2000"),
}


def test_the_rules_have_their_new_names():
    from lending.rules.dates import due_date
    from lending.rules.fees import late_fee

    assert [due_date(date(2025, 3, day)).day for day in (1, 2, 3)] == [22, 24, 24]
    assert [late_fee(days) for days in (-1, 0, 3, 41)] == [0, 0, 75, 1000]


@pytest.mark.parametrize("module", CALLS)
def test_a_change_to_late_fee_reaches_the_module(module, tmp_path):
    shutil.copytree("lending", tmp_path / "lending", ignore=shutil.ignore_patterns("__pycache__"))
    with (tmp_path / "lending/rules/fees.py").open("a", encoding="utf-8") as fees:
        fees.write(FEES)
    call, expected = CALLS[module]
    code = (
        f"from datetime import date; from lending import {module}; "
        f"borrowed, today = date(2025, 3, 3), date(2025, 5, 13); print({module}.{call})"
    )
    assert expected in subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    )
