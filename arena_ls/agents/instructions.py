"""Hashes of the instruction files and skills that are in force."""

import hashlib
from pathlib import Path


def hash_file(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
