"""What a user does in real VS Code. The tests share one editor, and run in this order."""

import json
import re

import psutil
from playwright.sync_api import expect

from arena_ls.pack.load import load_pack
from tests.support.editors.vscode import click_through, repeat
from tests.support.repositories import git, write
from tests.support.samples.shop import PACK, SUBJECT, shop_with_bug

INSTALMENTS = "instalments.taskpack.yaml"
DISCOUNT = "discount.taskpack.yaml"


def started(name):
    """Among this test's own descendants."""
    found = []
    for process in psutil.Process().children(recursive=True):
        command = process.as_dict(["cmdline"])["cmdline"] if process.is_running() else None
        if command and any(word.endswith(f"/{name}") for word in command[:2]):
            found.append(process)
    return found


def line_of(file, text):
    return file.read_text(encoding="utf-8").partition(text)[0].count("\n") + 1


def compare(window, *agents):
    window.command("Arena: Run Comparison")
    # The pack in view is ticked already.
    expect(window.picker).to_contain_text("1 Selected")
    window.press("OK", window.picker)
    window.choose_agents(*agents)
    window.start("1 trial each")


def test_from_an_empty_window_to_the_demo_and_through_a_crash(vscode):
    vscode.open()
    vscode.show("Arena")
    log = vscode.page.locator(".part.panel", has_text="Arena Server")
    # A window that is still starting can drop a command.
    repeat(lambda: vscode.command("Arena: Show Server Log"), until=log)
    assert not started("arena-ls")

    vscode.command("View: Toggle Panel Visibility")
    step = vscode.editor.get_by_text("Run a comparison")
    repeat(lambda: vscode.command("Arena: Get Started"), until=step)
    vscode.photograph("walkthrough")
    click_through(step, vscode.editor.get_by_text("Run the Demo"))
    vscode.press("Install")
    vscode.press("Run")
    expect(vscode.row("demo-fast critical-failed")).to_be_visible()
    expect(vscode.status).to_contain_text("demo-thorough succeeded · demo-fast failed")
    # Git would ask whether to trust a repository.
    expect(vscode.dialog).to_be_hidden()
    vscode.photograph("demo")

    [server] = started("arena-ls")
    server.kill()
    crash = vscode.toast("The Arena server stopped unexpectedly")
    expect(crash).to_be_visible()
    vscode.photograph("crash")
    vscode.press("Restart Server", crash)
    expect(vscode.lens("✗ demo-fast")).to_be_visible()
    expect(vscode.status).to_contain_text("demo-thorough succeeded · demo-fast failed")


def test_restricted_mode_authors_and_runs_nothing(vscode, tmp_path):
    planted = write(tmp_path, {"planted": f"#!/bin/sh\ntouch {tmp_path}/ran\n"}) / "planted"
    planted.chmod(0o755)
    settings = {"arena.serverPath": str(planted), "arena.allowEval": True}
    inline = "  - {type: command, label: Inline, command: python -c pass}\n"
    root = tmp_path / "strangers"
    shop_with_bug(root, {".vscode/settings.json": json.dumps(settings)})
    write(root, {DISCOUNT: PACK + inline})

    vscode.open(root, trust=False)
    vscode.open_file(DISCOUNT)
    # An editor that loses the focus gives up asking for its lenses.
    expect(vscode.lens("Run comparison")).to_be_visible()
    vscode.command("Problems: Focus on Problems View")
    expect(vscode.problem("inline-eval")).to_be_visible()
    vscode.click_lens("Run comparison", vscode.toast("Arena runs nothing in Restricted Mode"))
    vscode.photograph("restricted")
    assert not (root / ".arena").exists()

    # Trust lets packs run. It still gives the workspace no say in the server or the policy.
    vscode.trust()
    vscode.click_lens("Run comparison", vscode.choice("demo-fast"))
    expect(vscode.problem("inline-eval")).to_be_visible()
    assert not (tmp_path / "ran").exists()


def test_a_pack_is_checked_and_completed_as_it_is_typed(window):
    keyboard = window.page.keyboard
    suggestions = window.page.locator(".suggest-widget .monaco-list-row")
    window.open_file(DISCOUNT)
    expect(window.lens("Run comparison")).to_be_visible()
    keyboard.press("Control+End")
    keyboard.type("  - type: ")
    keyboard.press("Control+Space")
    expect(suggestions.first).to_have_attribute("aria-setsize", "15")
    keyboard.type("file-ex")
    expect(suggestions.first).to_contain_text("file-exists")
    keyboard.press("Control+Space")
    expect(window.page.locator(".suggest-details")).to_contain_text("Passes when")
    window.photograph("completion")
    keyboard.press("Enter")
    expect(window.editor.locator(".view-line", has_text="path:")).to_have_count(2)

    keyboard.type("It exists")
    keyboard.press("Escape")
    keyboard.press("Control+End")
    keyboard.type("\ncritcal: true")
    window.command("Problems: Focus on Problems View")
    expect(window.problem("critcal")).to_contain_text("critical")
    window.photograph("typo")
    window.command("File: Revert File")
    expect(window.problem("critcal")).to_be_hidden()


def test_from_a_failed_judge_to_the_failing_line_the_diff_and_the_patch(window, invoicing):
    window.show("Arena")
    window.open_file(INSTALMENTS)
    compare(window, "demo-fast", "demo-thorough")
    expect(window.dialog).to_contain_text("python -m pytest tests/test_shares.py")
    window.photograph("trust")
    window.press("Run")
    expect(window.toast("Undecided")).to_be_visible()
    expect(window.lens("✓ demo-thorough · ✗ demo-fast")).to_be_visible()
    expect(window.lens("1. demo-thorough")).to_contain_text("2. demo-fast")
    window.command("Problems: Focus on Problems View")
    failure = window.problem(re.compile(r"demo-fast.*Expected"))
    # A light bulb may cover the icon of the focused row.
    expect(failure.locator(".codicon-error")).to_be_attached()
    expect(failure).to_contain_text(f"[Ln {line_of(invoicing / INSTALMENTS, 'id: fair-shares')},")
    expect(window.problem("single-sample")).to_be_visible()
    window.command("Notifications: Clear All Notifications")
    window.photograph("problems")
    window.command("View: Toggle Panel Visibility")
    window.photograph("run")

    hidden_test = invoicing / "failing-test-fix" / "hidden" / "tests" / "test_shares.py"
    failing = line_of(hidden_test, "def test_a_refund_splits") + 1
    window.row("test_a_refund_splits").click()
    expect(window.tab).to_contain_text("test_shares.py")
    expect(window.page.locator(".statusbar")).to_contain_text(f"Ln {failing},")
    expect(window.hover("demo-fast")).to_be_visible()
    expect(window.editor.locator(".squiggly-error").first).to_be_attached()
    window.photograph("failing-line")

    window.row("money.py").click()
    expect(window.tab).to_contain_text("money.py (snapshot ↔ demo-fast)")
    expect(window.editor.locator(".line-insert").first).to_be_attached()
    window.photograph("diff")
    window.row_action("money.py", "Compare with Another Agent")
    expect(window.tab).to_contain_text("money.py (demo-thorough ↔ demo-fast)")
    expect(window.editor.locator(".line-insert").first).to_be_attached()

    window.row_action("demo-thorough passed ·", "Apply This Patch...")
    expect(window.toast("Apply demo-thorough's patch")).to_be_visible()
    expect(window.tab).to_contain_text("Preview of demo-thorough's patch")
    expect(window.editor.locator(".line-insert").first).to_be_attached()
    window.photograph("preview")
    assert git(invoicing, "status", "--short") == ""
    window.press("Apply Patch", window.editor)
    expect(window.toast("Applied demo-thorough's patch")).to_be_visible()
    assert git(invoicing, "status", "--short") == "M invoicing/money.py"

    window.open_file(INSTALMENTS)
    window.show("Testing")
    window.row("Fix the instalments").locator(".monaco-tl-twistie").click()
    fair_shares = window.row("Shares are fair")
    expect(fair_shares).to_have_attribute("aria-label", re.compile("Failed"))
    window.photograph("testing")
    window.row_action("Shares are fair", "Run Test")
    expect(fair_shares).to_have_attribute("aria-label", re.compile("Passed"))
    expect(window.lens("✓ working tree")).to_be_visible()

    window.command("Arena: Clear Results")
    expect(window.lens("demo-fast")).to_be_hidden()
    expect(window.row("Fix the instalments").locator(".codicon-testing-unset-icon")).to_be_visible()
    window.photograph("cleared")


def test_the_editor_answers_during_a_run_and_cancel_ends_the_agent(window):
    window.show("Arena")
    window.open_file(DISCOUNT)
    window.click_lens("Run comparison", window.picker)
    window.choose_agents("sleeper")
    window.start("1 trial each")
    expect(window.dialog).to_contain_text("sleeper.py")
    window.press("Run")
    expect(window.status).to_contain_text("sleeper")
    window.status.click()
    expect(window.output("[sleeper] asleep")).to_be_visible()
    expect(window.row("sleeper working")).to_be_visible()
    assert started("sleeper.py")

    key = window.line("expectedChangedPaths").get_by_text("expectedChangedPaths")
    repeat(key.hover, until=window.hover("Where a good answer makes its changes"))
    window.photograph("running")
    window.press("Cancel", window.toast("Comparing agents"))
    expect(window.status).to_contain_text("Cancelled")
    expect(window.row("sleeper cancelled")).to_be_visible()
    assert not started("sleeper.py")


def test_a_real_agent_runs_an_unsaved_pack_and_gets_a_report(window, shop):
    window.show("Arena")
    window.open_file(DISCOUNT)
    window.page.keyboard.press("Control+End")
    window.page.keyboard.type("  - {type: file-exists, label: Not saved yet, path: pytest.ini}")
    expect(window.line("Not saved yet")).to_be_visible()
    window.command("Arena: Run Comparison")
    expect(window.picker).to_contain_text("1 Selected")
    window.photograph("packs")
    window.press("OK", window.picker)
    expect(window.choice("codex-mock")).to_contain_text("supported")
    expect(window.choice("claude-code")).to_contain_text("missing")
    window.photograph("agents")
    window.choose_agents("codex-mock", "noop")
    window.start("1 trial each")
    expect(window.dialog).to_contain_text("sends your code to http://127.0.0.1")
    window.press("Run")
    expect(window.row("codex-mock passed ·")).to_be_visible()
    expect(window.lens("✓ codex-mock · ✓ noop")).to_be_visible()
    assert "Not saved yet" not in (shop / DISCOUNT).read_text(encoding="utf-8")

    window.command("Notifications: Clear All Notifications")
    window.command("Arena: Run Again")
    expect(window.dialog).to_contain_text("can decide nothing")
    window.start()
    window.press("Show Report", window.toast("Undecided: codex-mock succeeded"))
    expect(window.webview.locator("body")).to_contain_text("Not saved yet")
    policy = window.webview.locator("meta[http-equiv=Content-Security-Policy]").first
    expect(policy).to_have_attribute(
        "content", re.compile("^default-src 'none'; script-src 'nonce-")
    )
    window.photograph("report")

    window.command("Arena: Show History")
    # The report may take the focus back at any moment. The question has to outlast that.
    expect(window.choice(shop.name)).to_be_visible()
    window.webview.locator("body").click(position={"x": 5, "y": 400})
    window.pick(shop.name)
    expect(window.tab).to_contain_text("Arena History")
    expect(window.webview.locator("body")).to_contain_text("codex-mock")
    window.photograph("history")


def test_a_variant_is_added_below_the_users_comments(window, shop):
    window.open_file(DISCOUNT)
    expect(window.lens("Run comparison")).to_be_visible()
    window.command("Arena: Add Variant")
    window.pick("codex")
    window.answer("gpt-5.5", "The model")
    window.answer("high", "The reasoning effort")
    window.answer("sleeper", "The variant's name")
    expect(window.picker).to_contain_text("already has a variant `sleeper`")
    window.go_back()
    expect(window.typed).to_have_value("high")
    window.answer("high", "The reasoning effort")
    window.answer("deep", "The variant's name")
    expect(window.line("[agents.deep]")).to_be_visible()
    settings = (shop / "arena.toml").read_text(encoding="utf-8")
    assert settings.startswith("# Our agents.\n")
    assert settings.endswith('adapter = "codex"\nmodel = "gpt-5.5"\nreasoning = "high"\n')


def test_a_pack_is_authored_from_a_commit(window, shop):
    window.command("Arena: New Pack from Commit")
    window.pick(shop.name)
    expect(window.choice(SUBJECT)).to_be_visible()
    window.photograph("commits")
    window.pick("Another commit")
    window.answer("HEAD~", "A commit's hash")
    expect(window.picker).to_contain_text("is a root commit")
    window.go_back()
    window.pick(SUBJECT)
    expect(window.tab).to_contain_text("take-a-discount-as-a-percentage.taskpack.yaml")
    expect(window.lens("Proven")).to_be_visible()
    window.photograph("from-commit")
    window.page.keyboard.press("Control+End")
    expect(window.line("test_a_tenth_off")).to_be_visible()
    expect(window.lens("catches the defect")).to_be_visible()


def test_a_goal_is_checked_as_it_is_typed_and_outlives_a_failure(window, shop):
    goal = "Round a discount down"
    window.command("Arena: New Pack from Goal")
    window.pick(shop.name)
    window.answer(goal, "What should the agent do?")
    expect(window.picker).to_contain_text("Where should the change go?")
    window.typed.fill("prices.py, /etc")
    expect(window.picker).to_contain_text("`/etc` cannot be used")
    window.typed.fill("prices.py, tests, *.{md,txt}")
    expect(window.picker).to_contain_text("“prices.py” and “tests/**” and “*.{md,txt}”")
    window.photograph("goal")

    file = shop / "round-a-discount-down.taskpack.yaml"
    file.symlink_to("nowhere")
    window.page.keyboard.press("Enter")
    failure = window.toast(f"{file.name} exists already. Move it away")
    expect(failure).not_to_contain_text(str(shop))
    file.unlink()
    window.press("Change Answers", failure)
    expect(window.typed).to_have_value(goal)
    window.page.keyboard.press("Enter")
    expect(window.typed).to_have_value("prices.py, tests, *.{md,txt}")
    window.page.keyboard.press("Enter")
    expect(window.tab).to_contain_text(file.name)
    pack = load_pack(file).pack
    assert pack.expected_changed_paths == ["prices.py", "tests/**", "*.{md,txt}"]


def test_a_template_is_written_beside_what_an_earlier_one_left(window, shop):
    write(shop, {"snapshot-hidden/fixtures/expected.txt": "Mine"})
    window.command("Arena: New Pack from Template")
    window.pick(shop.name)
    window.pick("A generator whose output")
    expect(window.tab).to_contain_text("snapshot.taskpack.yaml")
    expect(window.toast("Fill in the lines marked TODO")).to_be_visible()
    expect(window.lens("Run comparison")).to_be_visible()
    assert (shop / "snapshot-hidden/fixtures/expected.txt").read_text() == "Mine"
