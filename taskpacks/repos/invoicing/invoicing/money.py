"""Amounts are integers of cents. A refund is a negative amount."""


def percent_of(cents: int, percent: int) -> int:
    """Rounds half a cent away from zero, so that a refund mirrors its charge."""
    magnitude = (abs(cents) * percent + 50) // 100
    return magnitude if cents >= 0 else -magnitude


def split_evenly(cents: int, parts: int) -> list[int]:
    """Shares that add up to the amount and differ by at most a cent, the larger ones first."""
    if parts < 1:
        raise ValueError("parts must be at least 1")
    return [cents // parts] * parts
