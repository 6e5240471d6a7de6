"""What each meter used."""

from meters.readings import Reading


def totals(readings: list[Reading]) -> dict[str, float]:
    used: dict[str, float] = {}
    for reading in readings:
        used[reading.meter] = used.get(reading.meter, 0) + reading.kwh
    return used
