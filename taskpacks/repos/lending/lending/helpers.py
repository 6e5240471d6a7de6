from datetime import date, timedelta


def due(borrowed: date) -> date:
    """The library is closed on Sundays, so such a loan ends on the Monday."""
    day = borrowed + timedelta(days=21)
    return day + timedelta(days=1) if day.isoweekday() == 7 else day


def calc(days: int) -> int:
    return min(max(days, 0) * 25, 1000)
