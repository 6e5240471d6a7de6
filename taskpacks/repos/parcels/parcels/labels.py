"""The line that is printed on a parcel."""

from parcels.rates import postage


def label(name: str, grams: int) -> str:
    return f"{name.upper()} | {grams} g | {postage(grams) / 100:.2f}"
