"""Lays the releases out as Markdown."""

HEADINGS = {"added": "Added", "fixed": "Fixed", "removed": "Removed"}


def render(releases: list[dict]) -> str:
    lines = ["# Release notes"]
    for release in sorted(releases, key=lambda release: release["version"], reverse=True):
        lines += ["", f"## {release['version']} ({release['date']})"]
        for kind, heading in HEADINGS.items():
            changes = [change for change in release["changes"] if change["kind"] == kind]
            lines += ["", f"### {heading}", ""]
            lines += [_bullet(change) for change in changes]
    return "\n".join(lines)


def _bullet(change: dict) -> str:
    return f"- {change['text']} (#{change.get('ticket')})"
