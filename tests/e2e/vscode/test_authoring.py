"""Writing a pack by hand in VS Code."""

from playwright.sync_api import expect

from tests.support.repositories import git


def test_a_commit_is_found_by_its_subject_and_a_refused_program_leads_to_its_setting(window, shop):
    keyboard = window.page.keyboard
    suggestions = window.page.locator(".suggest-widget .monaco-list-row")
    commit, subject = git(shop, "log", "-1", "--format=%H %s").split(" ", 1)
    window.open_file("discount.taskpack.yaml")
    expect(window.lens("Run comparison")).to_be_visible()
    keyboard.press("Control+Home")
    keyboard.press("Shift+End")
    keyboard.type("baseCommit: " + " ".join(subject.split()[-1:-3:-1]), delay=100)
    expect(suggestions).to_have_count(1)
    expect(suggestions).to_contain_text(subject)
    window.photograph("commits")
    keyboard.press("Enter")
    expect(window.editor.locator(".view-line", has_text=commit[:12])).to_have_count(1)

    keyboard.press("End")
    keyboard.insert_text("\nteardownCommands: [{label: Stop, command: docker}]")
    keyboard.press("ArrowLeft")
    keyboard.press("ArrowLeft")
    keyboard.press("ArrowLeft")
    expect(window.editor.locator(".squiggly-error")).to_have_count(1)
    settings = window.page.locator(".settings-editor")
    window.quick_fix("Open the setting arena.allow", settings)
    expect(settings.locator(".setting-item-label").first).to_have_text("Allow")
    window.page.locator(".monaco-modal-editor-block").get_by_role("button", name="Close").click()
