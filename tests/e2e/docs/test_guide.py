import subprocess

from tests.support.manual import DOCS, follow

GUIDE = DOCS / "guide"
IN_ORDER = ["packs.md", "agents.md", "comparing.md", "runs.md", "sharing.md"]


def test_a_reader_sees_what_the_guide_shows(tmp_path):
    assert {page.name for page in GUIDE.glob("*.md")} == {"getting-started.md", *IN_ORDER}
    subprocess.run(["sh", GUIDE / "example.sh", "shop"], cwd=tmp_path, check=True)
    for name in IN_ORDER:
        assert follow(GUIDE / name, tmp_path / "shop")
