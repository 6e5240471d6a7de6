import re

from notes.render import render


def release(version, date="2025-01-01", changes=()):
    return {"version": version, "date": date, "changes": list(changes)}


def test_a_late_patch_to_an_old_version_stays_below_the_newer_ones():
    dates = {"1.9.10": "2025-09-01", "10.0.0": "2025-06-01", "1.9.2": "2025-01-01"}
    releases = [release("2.0.0", "2025-03-01"), *map(release, dates, dates.values())]
    versions = re.findall(r"^## (\S+)", render(releases), re.MULTILINE)
    assert versions == ["10.0.0", "2.0.0", "1.9.10", "1.9.2"]


def test_changes_keep_their_order_with_or_without_a_ticket():
    changes = [{"kind": "fixed", "text": "Zoom"}, {"kind": "fixed", "text": "Audio", "ticket": 5}]
    assert render([release("1.0.0", changes=changes)]) == (
        "# Release notes\n\n## 1.0.0 (2025-01-01)\n\n### Fixed\n\n- Zoom\n- Audio (#5)\n"
    )


def test_a_release_without_changes_has_no_sections():
    assert render([release("1.0.0")]) == "# Release notes\n\n## 1.0.0 (2025-01-01)\n"
