"""Applying a patch in real VS Code."""

import json

from playwright.sync_api import expect

from tests.support.repositories import arena, git, write
from tests.support.samples.shop import BUGGY, FIXED, shop_with_bug

TAIL = "\n\n\nRATE = 1\n"
AGENT = f"""\
from pathlib import Path
Path("prices.py").write_text({FIXED + TAIL!r})
Path("logo.png").write_bytes(b"\\0picture")
Path("test_more.py").write_text("def test_more(): pass")
"""


def test_the_judged_edits_are_merged_and_the_new_tests_are_offered(window, roots):
    settings = '[agents.mine]\nadapter = "command"\ncommand = '
    settings += json.dumps(["python3", "agent.py"])
    files = {"agent.py": AGENT, "arena.toml": settings, "prices.py": BUGGY + TAIL}
    root = roots / "applying"
    pack = shop_with_bug(root, files).rename(root / "mine.taskpack.yaml")
    assert arena("run", "--task", pack, "--agents", "mine", cwd=root).returncode == 0
    mine = TAIL.replace("1", "2")
    write(root, {"prices.py": BUGGY + mine})
    before = git(root, "status", "--short")
    window.show("Arena")

    window.row_action("mine passed", "Apply This Patch...")
    expect(window.tab).to_contain_text("Preview of mine's patch")
    expect(window.line("A binary file of 8 bytes")).to_be_visible()
    window.photograph("merge-preview")
    window.command("View: Close All Editors")
    expect(window.toast("Cancelled. Nothing was changed.")).to_be_visible()
    assert git(root, "status", "--short") == before

    window.press("Apply", window.toast("Apply mine's patch?"))
    expect(window.tab).to_contain_text("Preview of mine's patch")
    window.press("Apply Patch", window.editor)
    applied = window.toast("Applied mine's patch")
    expect(applied).to_contain_text("merged with your changes to prices.py")
    window.photograph("applied")
    assert (root / "prices.py").read_text() == FIXED + mine
    assert not (root / "test_more.py").exists()

    window.press("Preview New Tests", applied)
    window.press("Apply", window.toast("Apply mine's new tests?"))
    expect(window.toast("to 1 file. That includes edits that were never judged")).to_be_visible()
    assert (root / "test_more.py").exists()

    window.row_action("mine passed", "Apply This Patch...")
    expect(window.toast("is already applied")).to_be_visible()
