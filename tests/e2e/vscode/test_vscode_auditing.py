"""Auditing a pack in real VS Code: its prompt, its judges' strength, and a wrong verdict."""

import re

from playwright.sync_api import expect

from arena_ls.pack.drafts import marked_as_draft
from arena_ls.pack.load import load_pack
from tests.support.samples.limits import limits_with_pack

HONEST = "def check(size):\n    if size < 0:\n        raise ValueError\n    return size\n"
FILES = {
    "honest.py": f"open('limits.py', 'w').write({HONEST!r})",
    "arena.toml": '[agents.honest]\nadapter = "command"\ncommand = ["python3", "honest.py"]\n',
}


def test_from_an_unfair_prompt_to_a_dismissed_survivor_and_a_mark(window, roots):
    file = limits_with_pack(roots / "auditing", FILES)
    file.write_text(marked_as_draft(load_pack(file)).text)
    window.show("Arena")
    # The list of problems draws only the rows in view.
    window.command("Arena: Clear Results")
    window.command("Problems: Focus on Problems View")
    window.open_file(file.name)
    # VS Code keeps an earlier test's packs open for minutes, and so their problems too.
    draft = window.problem(re.compile(r"draft-prompt.*\[Ln 4,"))
    expect(draft).to_be_visible()
    unstated = window.problem("SizeError")
    expect(unstated).to_contain_text("unstated-expectation")
    window.photograph("unstated")
    window.line("prompt: Refuse").get_by_text("prompt").click()
    window.quick_fix("SizeError", window.line("SizeError"))
    expect(unstated).to_be_hidden()
    expect(draft).to_be_hidden()

    window.click_lens("Prove pack", window.dialog)
    window.press("Run")
    proven = window.toast("The judges reject")
    window.click_lens("Prove with mutants", window.toast("Proving").or_(proven).first)
    expect(window.problem("weak-judges")).to_be_visible()
    window.photograph("survivors")
    window.press("Show Survivors", proven)
    expect(window.tab).to_contain_text("limits.py (reference ↔ mutant")
    expect(window.line("size <= 0")).to_be_visible()
    window.photograph("survivor")
    window.press("Dismiss as Harmless", window.toast("Every judge passes when"))
    expect(window.tab).to_contain_text(file.name)
    expect(window.problem("weak-judges")).to_be_hidden()
    pack = load_pack(file).pack
    assert (len(pack.harmless_mutants), "SizeError" in pack.prompt) == (1, True)

    window.click_lens("Run comparison", window.picker)
    window.choose_agents("honest", "reference")
    window.photograph("sizes")
    window.pick("Until decided")
    window.pick("as good as a baseline")
    window.pick("reference")
    window.answer("15", "How many points")
    expect(window.dialog).to_contain_text("cannot show a margin of 15 points")
    window.change_plan("Repeats", "1")
    window.start()
    expect(window.dialog).to_contain_text("honest.py")
    window.press("Run")
    expect(window.toast("Undecided whether honest is within 15 points")).to_be_visible()
    window.row_action("honest failed ·", "Mark as Right")
    expect(window.row("marked right")).to_be_visible()
    expect(window.row("a person disagrees with the judges")).to_be_visible()
    window.photograph("marked")
    window.press("Prove the Pack", window.toast("Marked honest's answer as right"))
    expect(window.lens("Proof failed")).to_be_visible()
