"""The front desk."""

from datetime import date

from lending.helpers import calc, due


def fee_on_return(borrowed: date, today: date) -> int:
    return calc((today - due(borrowed)).days)
