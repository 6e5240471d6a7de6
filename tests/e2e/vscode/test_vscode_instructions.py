"""The action on an edited AGENTS.md in real VS Code."""

from playwright.sync_api import expect

from tests.support.repositories import write
from tests.support.samples.greeter import greeter


def test_the_lens_offers_the_agents_that_read_the_file(vscode, roots):
    root = greeter(roots / "instructions", files={"AGENTS.md": "Be brief.\n"}).parent
    write(root, {"AGENTS.md": "Be thorough.\n"})
    vscode.open(root)
    vscode.open_file("AGENTS.md")
    vscode.click_lens("Compare with the committed version", vscode.choice("noisy"))
    expect(vscode.choice("gemini-cli")).to_have_count(0)
    vscode.photograph("instructions")
    vscode.pick("noisy")
    expect(vscode.page.get_by_text("with noisy, until decided?")).to_be_visible()
    vscode.press("Cancel")
    vscode.tidy()
