"""From an edited AGENTS.md to a decision, in real VS Code."""

import json
import re

from playwright.sync_api import expect

from tests.support.editors.vscode import repeat
from tests.support.samples.greeter import greeter

OBEYS = """\
sleep 1
echo "Hello, $(cat AGENTS.md)" > greeting.txt
echo '{"usd": 0.25}' > "$ARENA_USAGE_FILE"
"""
SETTINGS = '[agents.obeys]\nadapter = "command"\ncommand = ["sh", "obeys.sh"]\n'


def test_an_unsaved_edit_is_forecast_watched_extended_and_decided(window, roots):
    root = roots / "instructions"
    greeter(root, files={"AGENTS.md": "Greet", "obeys.sh": OBEYS, "arena.toml": SETTINGS})
    window.show("Arena")
    window.open_file("AGENTS.md")
    window.page.keyboard.press("Control+End")
    window.page.keyboard.insert_text(" the world.")
    expect(window.editor.get_by_role("button", name="Compare Instructions")).to_be_visible()
    window.click_lens("Compare with the committed version", window.choice("obeys"))
    expect(window.choice("gemini-cli")).to_have_count(0)
    window.pick("obeys")
    expect(window.dialog).to_contain_text("Up to 20 trials, cost unknown")
    window.change_plan("Repeats", "2")
    expect(window.dialog).to_contain_text("This plan can decide nothing")
    window.change_plan("Cost limit", "1")
    expect(window.dialog).to_contain_text("The cost limit is $1.00")
    window.press("Change Plan...")
    window.pick("Network")
    window.pick("Sealed")
    window.answer("docs.example.test", "Which other hosts?")
    expect(window.dialog).to_contain_text("Agents reach only their model, docs.example.test")
    window.photograph("forecast")
    window.start()
    expect(window.dialog).to_contain_text("obeys.sh")
    window.press("Run")

    ending = window.toast("Undecided")
    expect(ending.get_by_role("button", name="Extend")).to_be_visible()
    expect(window.row("Extend to 7 repeats")).to_be_visible()
    window.photograph("undecided")
    window.press("Show Report", ending)
    extend = window.webview.get_by_role("button", name="Extend")
    repeat(lambda: extend.click(timeout=2000), until=window.picker)
    window.answer("5", "The run has spent $1.00")
    expect(window.dialog).to_contain_text("Up to 10 trials, about $2.50")
    window.photograph("extend")
    window.start()

    expect(window.status).to_contain_text(re.compile(r"Evidence .* 40 needed · \$[12]\.\d+ spent"))
    expect(window.row("of the 40 needed")).to_be_visible()
    window.photograph("evidence")
    expect(window.toast("is better than obeys@committed").last).to_contain_text("7 of 7 trials")
    expect(window.webview.locator("h2").first).to_contain_text(re.compile("^obeys@edited.* better"))
    expect(extend).to_have_count(0)
    window.photograph("decided")
    [record] = root.glob(".arena/runs/*/run.json")
    run = json.loads(record.read_bytes())
    assert len(run["trials"]) == 14
    assert (run["settings"]["network"], run["settings"]["allowedHosts"]) == (
        "sealed",
        ["docs.example.test"],
    )
    assert (root / "AGENTS.md").read_text() == "Greet"
