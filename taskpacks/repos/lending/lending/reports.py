"""Figures for the treasurer."""

from datetime import date

from lending.helpers import due as ends

CHILDREN_GRACE_DAYS = 7


def expected_income(loans: list[tuple[date, bool]], today: date) -> int:
    """Each loan is the day it began and whether a child has it, whose fee is often waived."""
    total = 0
    for borrowed, is_child in loans:
        days = (today - ends(borrowed)).days
        if is_child:
            days -= CHILDREN_GRACE_DAYS
        if days > 40:
            total += 1000
        elif days > 0:
            total += days * 25
    return total
