"""Reads the supplier's CSV export."""

import csv
from datetime import date
from pathlib import Path
from typing import NamedTuple


class Reading(NamedTuple):
    meter: str
    day: date
    kwh: float


def read_readings(path: str) -> list[Reading]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [_reading(row) for row in csv.reader(file) if row]


def _reading(row: list[str]) -> Reading:
    meter, day, kwh = row
    return Reading(meter, date.fromisoformat(day), float(kwh))
