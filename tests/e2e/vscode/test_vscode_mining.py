"""Mine History in real VS Code."""

from playwright.sync_api import expect

from tests.support.samples.counter import step


def test_the_history_is_mined_and_a_comparison_is_offered(vscode, roots):
    root = roots / "mining"
    step(root, 1, 1, "Begin")
    step(root, 2, 2, "Fix the count")
    step(root, "1 + 1", "1 + 1", "Spell the count out")
    vscode.open(root)
    vscode.command("Arena: Mine History")
    vscode.pick("5 packs")
    vscode.press("Run")
    ending = vscode.toast("2 tried, 1 proven")
    expect(ending).to_contain_text("1 nothing-fails-before")
    vscode.photograph("mined")
    vscode.press("Run Comparison", ending)
    expect(vscode.choice("noop")).to_be_visible()
    assert len(list((root / "taskpacks").iterdir())) == 1
    vscode.tidy()
