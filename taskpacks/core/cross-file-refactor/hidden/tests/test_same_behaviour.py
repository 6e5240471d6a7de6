from datetime import date, timedelta

import pytest
from lending.desk import fee_on_return
from lending.reminders import reminder
from lending.reports import expected_income

SUNDAY, DUE_MONDAY = date(2025, 3, 2), date(2025, 3, 24)


@pytest.mark.parametrize(
    ("days_late", "adult", "child"),
    [(-3, 0, 0), (0, 0, 0), (7, 175, 0), (40, 1000, 825), (90, 1000, 1000)],
)
def test_fees_are_as_before(days_late, adult, child):
    today = DUE_MONDAY + timedelta(days=days_late)
    ending = f"You owe {adult / 100:.2f}." if adult else "is due on 2025-03-24."
    assert fee_on_return(SUNDAY, today) == adult
    assert reminder("Emma", SUNDAY, today).endswith(ending)
    assert expected_income([(SUNDAY, False)], today) == adult
    assert expected_income([(SUNDAY, True)], today) == child
