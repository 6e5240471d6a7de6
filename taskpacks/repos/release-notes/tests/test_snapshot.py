import json
from pathlib import Path

from notes.render import render


def test_the_notes_match_the_snapshot():
    releases = json.loads(Path("data/releases.json").read_bytes())
    assert render(releases) == Path("snapshots/NOTES.md").read_text(encoding="utf-8")
