"""Ordinary work that must not lose to how a repository ignores files or is set up."""

from arena_ls.pack.load import load_pack
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.request import Comparison, Options
from tests.support.repositories import commit
from tests.support.samples.projects import BUGGY, FIX, FIXED, HAS_FIX, patch, said


def test_a_patch_holds_what_the_reference_adds_or_stops_ignoring(project):
    commit(project.root, {".gitignore": "lib/\nout/\n"})
    forced = b"--- /dev/null\n+++ b/out/kept\n@@ -0,0 +1 @@\n+x\n"
    unignored = patch("lib/\nout/\n", "out/\n", ".gitignore")
    project.write({"fix.patch": patch(BUGGY, FIXED) + unignored + forced})
    project.pack(HAS_FIX, referenceSolution={"patch": "fix.patch"})
    trial = project.trial("for name in ('lib/mine.py', 'out/kept', 'out/junk'): write(name, 'x')")
    assert trial.changed_files == ["lib/mine.py", "out/kept"]


def test_a_folder_of_a_monorepo_keeps_the_ignore_rules_from_above(project):
    rules = "dist/\n*.log\n!keep.log\n/apps/*/out\n**/shop/cache/\n/top\napps/other/mine\n"
    commit(project.root, {".gitignore": rules, "apps/.gitignore": "shop/tmp", "apps/shop/a": ""})
    project.pack(HAS_FIX)
    names = ["dist/a", "a.log", "out/a", "cache/a", "tmp", "keep.log", "mine", "src/out", "top"]
    agent = project.agent("a", f"for name in {names}: write(name, 'x')\nprint(git('status', '-s'))")
    options = Options(repo=project.root / "apps/shop", config=project.config, sandbox="off")
    stored = compare(Comparison([load_pack(project.pack_path)], [agent], options), Observer())
    [trial] = stored.load().trials
    assert trial.changed_files == ["keep.log", "mine", "src/out", "top"]
    assert said(stored, trial).split()[1::2] == ["keep.log", "mine", "src/", "top"]


def test_a_new_dependency_is_installed_by_a_setup_that_cannot_run_twice(project):
    install = "import os, shutil; os.mkdir('.venv'); shutil.copy('requirements.txt', '.venv/has')"
    files = {"calc.py": FIXED, "bug.diff": patch(FIXED, BUGGY), "requirements.txt": "old"}
    project.write({**files, "install.py": install})
    steps = [
        {"label": "Step", "command": line} for line in ("git apply bug.diff", "python install.py")
    ]
    installed = {**HAS_FIX, "id": "installed", "path": ".venv/has", "pattern": "new"}
    project.pack(HAS_FIX, installed, setupCommands=steps)
    depend = "write('requirements.txt', 'new')"
    agents = project.agent("both", FIX + depend), project.agent("half", depend)
    assert [t.outcome for t in project.run(*agents).load().trials] == ["passed", "critical-failed"]


def test_lint_findings_that_no_agent_may_mend_are_pointed_out(project):
    project.write({"calc.py": "import os\n", "tests/test_calc.py": "import os\n"})
    project.pack({"label": "Lint", "type": "lint-check", "command": "ruff check --select F401"})
    events = []
    project.run("noop", observer=Observer(events.append))
    [notice] = [event.message for event in events if isinstance(event, Notice)]
    assert "findings in tests/test_calc.py, where" in notice


def test_a_patch_holds_the_new_files_that_it_stops_ignoring(project):
    commit(project.root, {".gitignore": "lib/\nout/\n", "sub/.gitignore": "junk"})
    project.pack(HAS_FIX)
    script = "for name in ('lib/ops.py', 'out/a', 'sub/junk'): write(name, 'x')\n"
    script += "write('.gitignore', 'lib/\\nout/\\n!/lib/\\n'); os.remove('sub/.gitignore')"
    assert project.trial(script).changed_files == [".gitignore", "lib/ops.py", "sub/.gitignore"]
