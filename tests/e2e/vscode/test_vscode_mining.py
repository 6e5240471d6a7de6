"""Mine History in real VS Code."""

from playwright.sync_api import expect

from tests.support.samples.counter import step


def test_the_history_is_mined_and_a_comparison_is_offered(window, roots):
    root = roots / "mining"
    step(root, 1, 1, "Begin")
    step(root, 2, 2, "Fix the count")
    step(root, "1 + 1", "1 + 1", "Spell the count out")
    window.command("Arena: Mine History")
    window.pick(root.name)
    window.pick("5 packs")
    window.press("Run")
    ending = window.toast("2 tried, 1 proven")
    expect(ending).to_contain_text("1 nothing-fails-before")
    window.photograph("mined")
    window.press("Run Comparison", ending)
    expect(window.choice("noop")).to_be_visible()
    assert len(list((root / "taskpacks").iterdir())) == 1
