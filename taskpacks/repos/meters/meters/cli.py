"""The command line."""

import json
import sys
from pathlib import Path

from meters.readings import read_readings
from meters.totals import totals


def main(source: str, target: str) -> int:
    with Path(target).open("w", encoding="utf-8") as file:
        json.dump(totals(read_readings(source)), file, indent=2)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
