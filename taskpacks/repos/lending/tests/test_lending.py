from datetime import date

from lending.desk import fee_on_return
from lending.reminders import reminder
from lending.reports import expected_income

BORROWED, TODAY = date(2025, 3, 3), date(2025, 3, 28)


def test_a_late_return_costs_a_fee():
    assert fee_on_return(BORROWED, TODAY) == 100


def test_a_reminder_names_the_fee():
    assert reminder("Emma", BORROWED, TODAY) == "Emma was due on 2025-03-24. You owe 1.00."


def test_the_report_adds_up_the_fees():
    assert expected_income([(BORROWED, False), (BORROWED, False)], TODAY) == 200
