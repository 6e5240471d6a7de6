import runpy

from arena_ls.judges.types.compilation import MARKERS
from tests.support.repositories import PROJECT

PAGE = (PROJECT / "docs" / "judges.md").read_text(encoding="utf-8")


def test_the_page_follows_the_models():
    generated = runpy.run_path(str(PROJECT / "scripts" / "generate_judges_page.py"))[
        "current_page"
    ]()
    assert generated == PAGE, "Run python scripts/generate_judges_page.py"


def test_the_page_names_every_build_file():
    assert [name for name in MARKERS if f"`{name}`" not in PAGE] == []
