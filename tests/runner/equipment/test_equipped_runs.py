"""Whole runs of variants that bring their own instructions, skills, MCP servers and files."""

import json
import sys

import pytest

from arena_ls.errors import ArenaError
from arena_ls.repository.task import Task
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.stored.replay import rerun, resume
from tests.support.repositories import commit, write
from tests.support.samples.projects import BUGGY, FIXED, HAS_FIX, patch, said

SHOW = """
import json, subprocess
from pathlib import Path
files = [p for p in Path().rglob("*") if p.is_file() and ".git" not in p.parts]
status = subprocess.run(["git", "status", "--porcelain"], capture_output=True, text=True)
texts = {str(path): path.read_text() for path in files}
print(json.dumps({"status": status.stdout + status.stderr, **texts}))
"""
FIX = f"write('calc.py', {FIXED!r})\n"
LINES = "".join(f"line {number}\n" for number in range(9))


def equipped(project, name, script, keys, files=None):
    project.agent(name, script)
    with project.config.open("a") as config:
        config.write(f"{keys}\n")
    write(project.outside, files or {})
    return name


def codes(run):
    return {caveat.code: caveat for caveat in run.caveats}


def test_a_variant_alone_gets_its_files_and_none_reaches_its_patch_or_the_judges(project):
    commit(project.root, {"AGENTS.md": "Old.", "sub/AGENTS.md": "Nested.", "notes.txt": LINES})
    project.pack(
        HAS_FIX, {"type": "file-contains", "path": "AGENTS.md", "pattern": "Old", "label": "Old"}
    )
    meddle = """
write("AGENTS.md", "Rewritten.")
write("tool.cfg", "Rewritten.")
write("notes.txt", Path("notes.txt").read_text() + "agent\\n")
git("add", "--all")
git("commit", "-m", "Everything")
"""
    own = {
        "a.md": "\ufeffOne.\r\n".encode(),
        "b.md": "Two.",
        "review/SKILL.md": "Review.",
        "overlay/tool.cfg": "Set.",
        "overlay/notes.txt": f"overlay\n{LINES}",
    }
    keys = 'instructions = ["a.md", "b.md"]\nskills = ["review"]\nfiles = "overlay"'
    stored = project.run(
        equipped(project, "own", SHOW + FIX + meddle, keys, own),
        equipped(project, "bare", SHOW + FIX, "instructions = []"),
        project.agent("plain", SHOW + FIX),
    )

    run = stored.load()
    trials = {trial.agent: trial for trial in run.trials}
    seen = {
        name: json.loads(said(stored, each).partition("\n")[0]) for name, each in trials.items()
    }
    common = {path: text for path, text in seen["plain"].items() if "AGENTS" not in path}
    assert seen["plain"] == common | {"AGENTS.md": "Old.", "sub/AGENTS.md": "Nested."}
    assert (seen["bare"], common["status"], common["notes.txt"]) == (common, "", LINES)
    assert seen["own"] == common | {
        "AGENTS.md": "One.\n\nTwo.\n",
        ".agents/skills/review/SKILL.md": "Review.",
        "tool.cfg": "Set.",
        "notes.txt": f"overlay\n{LINES}",
    }
    assert {trial.outcome for trial in run.trials} == {"passed"}
    assert trials["bare"].changed_files == ["calc.py"]
    assert trials["own"].changed_files == ["calc.py", "notes.txt"]
    diff = (stored.trial_folder(trials["own"]) / "patch.diff").read_text()
    assert "+agent" in diff
    assert "overlay" not in diff
    assert "AGENTS.md and tool.cfg" in codes(run)["variant-files-edited"].message


@pytest.mark.posix
def test_a_retry_has_both_the_variants_files_and_its_own_earlier_edits(project):
    commit(project.root, {"notes.txt": LINES, "shared/theirs/SKILL.md": "Theirs."})
    (project.root / ".agents").mkdir()
    (project.root / ".agents/skills").symlink_to("../shared")
    project.pack(HAS_FIX)
    script = """
from pathlib import Path
print(sorted(each.name for each in Path(".agents/skills").iterdir()), Path("notes.txt").read_text())
write("notes.txt", Path("notes.txt").read_text() + "agent\\n")
"""
    own = {"overlay/notes.txt": f"overlay\n{LINES}", "ours/SKILL.md": "Ours."}
    agent = equipped(project, "own", script, 'files = "overlay"\nskills = ["ours"]', own)
    stored = project.run(agent, retries=1)
    [trial] = stored.load().trials
    second = (stored.trial_folder(trial) / "stdout-retry-1.log").read_text()
    assert second == f"['ours', 'theirs'] overlay\n{LINES}agent\n\n"
    assert trial.changed_files == ["notes.txt"]


def test_a_run_keeps_the_content_that_it_began_with_or_refuses_to_go_on(project):
    project.pack(HAS_FIX)
    source = str(project.outside / "a")
    script = f"""
import os
print(open("AGENTS.md").read())
open({source!r} + ".md", "w").write("Edited meanwhile.")
open(os.environ["ARENA_USAGE_FILE"], "w").write('{{"usd": 1}}')
"""
    agent = equipped(project, "own", script, 'instructions = ["a.md"]', {"a.md": "First."})
    stored = project.run(agent, repeat=3, max_cost_usd=2)
    assert [said(stored, trial).strip() for trial in stored.load().trials] == ["First."] * 2

    with pytest.raises(ArenaError, match="own brings has changed since the run: instructions"):
        resume(stored, [], {"max_cost_usd": 9}, project.options(), Observer())
    again = rerun(stored, stored.folder.parent, project.options(), Observer()).load()
    assert again.lock_differences == [
        "the variant own has other instructions in (own) instructions"
    ]
    write(project.outside, {"moved.md": b"First.\r\n"})
    project.config.write_text(project.config.read_text().replace("a.md", "moved.md"))
    run = resume(stored, [], {"max_cost_usd": 9}, project.options(), Observer()).load()
    assert (run.state, len(run.trials)) == ("complete", 3)


def test_no_secret_of_an_mcp_file_is_stored(project, monkeypatch):
    secrets = [f"value-{number}-0123456789-xy" for number in range(6)]
    monkeypatch.setenv("DOCS_TOKEN", secrets[0])
    servers = {
        "local": {
            "command": sys.executable,
            "args": ["-c", "", "--api-key", secrets[1]],
            "env": {"A": "${DOCS_TOKEN}", "DB_PASSWORD": secrets[2], "B": secrets[5]},
        },
        "remote": {
            "url": f"http://127.0.0.1:9/mcp?key={secrets[3]}",
            "headers": {"Authorization": f"Bearer {secrets[4]}"},
        },
    }
    project.write({"mcp.json": json.dumps({"mcpServers": servers})})
    project.pack(HAS_FIX)
    script = "import os\ntext = open(os.environ['ARENA_MCP_FILE']).read()\nprint(text)\n"
    keys = f"mcp = {json.dumps(str(project.root / 'mcp.json'))}"
    stored = project.run(equipped(project, "own", script + "write('copy.json', text)", keys))

    assert said(stored, stored.load().trials[0]).count("[redacted]") == len(secrets)
    everything = b"".join(path.read_bytes() for path in stored.folder.rglob("*") if path.is_file())
    assert b"-0123456789" not in everything
    assert "mcp.json" not in Task.open(stored.task_folder("task")).snapshot_files()


def test_the_user_hears_of_todays_instructions_being_absent_or_giving_the_fix_away(project):
    fixed = "from helpers import exact_sum\n" + BUGGY.replace("a - b", "exact_sum([a + b])")
    project.write({"fix.patch": patch(BUGGY, fixed)})
    project.pack(HAS_FIX, baseCommit=project.head, referenceSolution={"patch": "fix.patch"})
    project.write({"AGENTS.md": "Today's."})
    texts = {"tells.md": "Add with `exact_sum()`.", "fair.md": "See `add(a, b)` and `other_name`."}
    events = []
    run = project.run(
        project.agent("plain", ""),
        equipped(project, "tells", "", 'instructions = ["tells.md"]', texts),
        equipped(project, "fair", "", 'instructions = ["fair.md"]'),
        observer=Observer(events.append),
    ).load()

    found = [caveat for caveat in run.caveats if caveat.code.startswith("instructions-")]
    assert [(caveat.code, caveat.agent, caveat.routine) for caveat in found] == [
        ("instructions-leak", "tells", False),
        ("instructions-absent", "plain", False),
    ]
    assert "`exact_sum`" in found[0].message
    told = [event.message for event in events if isinstance(event, Notice)]
    assert {caveat.message for caveat in found} <= set(told)
