"""What is still there after the window is reloaded, and what follows runs from a terminal."""

import json
import re

from playwright.sync_api import expect

from tests.support.editors.vscode import repeat
from tests.support.repositories import arena
from tests.support.samples.greeter import greeter

TARDY = 'command = ["sh", "-c", "sleep 15; echo Hello, world > greeting.txt"]'


def states(root):
    records = sorted(root.glob(".arena/runs/*/run.json"))
    return [json.loads(record.read_bytes())["state"] for record in records]


def test_results_outlast_a_reload_and_an_interrupted_run_is_resumed(vscode, tmp_path):
    root, keyboard = tmp_path / "greeter", vscode.page.keyboard
    pack = greeter(root, files={"arena.toml": "# Our agents.\n"})
    report = vscode.webview.locator("body")
    inline_failure = vscode.editor.locator(".test-error-content-widget")
    failed_marks = vscode.editor.locator(".testing-run-glyph.codicon-testing-failed-icon")
    arena("run", "--task", pack, "--agents", "demo-fast,noop,demo-thorough", cwd=root)

    vscode.open(root)
    vscode.show("Arena")
    expect(vscode.status).to_contain_text(re.compile("Undecided.*noop failed"))
    # The results are there before the first editor is.
    vscode.show("Testing")
    expect(vscode.row("Greet the world")).to_have_attribute("aria-label", re.compile("Failed"))
    vscode.show("Arena")
    vscode.open_file(pack.name)
    expect(inline_failure.first).to_contain_text("demo-fast and noop failed")
    expect(failed_marks).to_have_count(2)
    vscode.photograph("restored")

    # The variant is in the editor alone.
    vscode.open_file("arena.toml")
    expect(vscode.page.locator('[id="status.editor.mode"]')).to_contain_text("Arena Settings")
    keyboard.press("Control+End")
    keyboard.insert_text(f'[agents.tardy]\nadapter = "command"\n{TARDY}\nmodel = 1')
    repeat(lambda: vscode.command("Toggle Line Comment"), until=vscode.line("# model = 1"))
    colours = vscode.line("adapter").locator("span[class^=mtk]")
    expect(colours.nth(2)).to_contain_text("command")
    vscode.photograph("settings")
    vscode.command("Arena: Show Report")
    expect(report).to_contain_text("demo-thorough")
    vscode.command("Arena: Run Comparison")
    vscode.choose_agents("demo-fast", "tardy")
    vscode.start("1 trial each")
    expect(vscode.dialog).to_contain_text("sleep 15")
    vscode.press("Run")
    expect(vscode.status).to_contain_text("tardy")

    vscode.command("Developer: Reload Window")
    notice = vscode.toast("was interrupted")
    expect(notice).to_be_visible()
    assert states(root) == ["complete", "interrupted"]
    expect(vscode.status).to_contain_text("Interrupted")
    expect(vscode.tab).to_contain_text("Report")
    vscode.photograph("interrupted")
    vscode.press("Resume", notice)
    vscode.press("Start")
    expect(vscode.row("tardy passed ·")).to_be_visible()
    expect(report).to_contain_text("tardy")
    assert states(root) == ["complete", "complete"]

    rejudge = vscode.webview.get_by_role("button", name="Rejudge")
    third_run = vscode.page.locator(".part.sidebar [aria-level='1']").nth(2)
    # On a busy machine the row comes late, and another click would rejudge twice.
    started = vscode.status.and_(vscode.page.locator("[aria-label*='Rejudging']"))
    repeat(rejudge.click, until=started.or_(third_run).first)
    expect(third_run).to_be_visible()
    expect(vscode.status).to_contain_text("tardy succeeded")
    arena("run", "--task", pack, "--agents", "reference", cwd=root)
    expect(vscode.status).to_contain_text("reference succeeded")
    expect(report).not_to_contain_text("tardy")
    vscode.open_file(pack.name)
    expect(vscode.editor.locator(".codicon-testing-passed-icon")).to_have_count(2)
    expect(inline_failure).to_have_count(0)
    vscode.tidy()
