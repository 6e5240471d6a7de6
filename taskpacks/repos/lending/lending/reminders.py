"""Messages to borrowers."""

from datetime import date

from lending import helpers


def reminder(title: str, borrowed: date, today: date) -> str:
    last_day = helpers.due(borrowed)
    days_late = (today - last_day).days
    if days_late <= 0:
        return f"{title} is due on {last_day}."
    cents = min(days_late * 25, 1000)
    return f"{title} was due on {last_day}. You owe {cents / 100:.2f}."
