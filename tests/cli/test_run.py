import json
import subprocess
import sys

import pytest

from arena_ls.cli.main import COMMANDS
from arena_ls.pack.drafts import marked_as_draft
from tests.support.repositories import arena, arena_json, git
from tests.support.samples.projects import BUGGY, FIX, HAS_FIX, patch

DEMO = ("run", "--task", "core:failing-test-fix", "--agents", "demo-fast,demo-thorough")


@pytest.mark.slow
def test_the_demo_shows_the_variants_the_failed_judge_and_the_caveats(tmp_path):
    result = arena(*DEMO, cwd=tmp_path)
    assert result.returncode == 1
    for expected in ("failing-test-fix.taskpack.yaml:17", "two cents over", "built-in script"):
        assert expected in result.stdout
    assert (tmp_path / ".arena" / ".gitignore").read_text() == "*\n"


def test_json_holds_the_contract(tmp_path):
    run = arena_json(*DEMO, "--output", "out", cwd=tmp_path)
    assert run["schemaVersion"] == "arena.run/v1"
    assert [path.name for path in (tmp_path / "out").iterdir()] == [run["runId"]]
    assert not (tmp_path / ".arena").exists()
    [task] = run["tasks"]
    assert (task["ranking"], task["winner"]) == (["demo-thorough", "demo-fast"], None)
    fast, thorough = run["trials"]
    assert (fast["outcome"], thorough["outcome"]) == ("critical-failed", "passed")
    assert (fast["task"], fast["agent"], fast["repeat"]) == ("failing-test-fix", "demo-fast", 1)
    assert (fast["retries"], fast["changedFiles"]) == (0, ["invoicing/money.py"])
    assert fast["cost"] == {"usd": None, "quality": "unavailable"}
    buckets = dict.fromkeys(("input", "cacheRead", "cacheWrite", "output"))
    assert fast["tokens"] == {**buckets, "quality": "unavailable"}
    assert [(j["id"], j["verdict"], j["critical"]) for j in fast["judges"]] == [
        ("visible-tests", "passed", True),
        ("fair-shares", "failed", True),
        ("whole-cents", "passed", False),
    ]
    assert {"run-local", "single-sample"} <= {caveat["code"] for caveat in run["caveats"]}
    assert json.loads((tmp_path / "out" / run["runId"] / "run.json").read_text()) == run


@pytest.mark.slow
def test_exit_statuses_and_a_clean_checkout(project):
    project.pack(HAS_FIX)
    project.agent("fixer", FIX)
    with project.config.open("a") as config:
        config.write('[agents.gone]\nadapter = "command"\ncommand = ["no-such-agent"]\n')
    before = git(project.root, "status", "--short")
    for agents, status in (("fixer", 0), ("fixer,noop", 1), ("fixer,gone", 2)):
        flags = project.flags("--task", project.pack_path, "--agents", agents)
        assert arena("run", *flags, cwd=project.outside).returncode == status
    assert git(project.root, "status", "--short") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--task", "task.taskpack.yaml", "--agents", "demo-fsat"], "demo-fast"),
        (["--task", "task.taskpack.yaml", "--agents", "noop,noop"], "--repeat"),
        (["--task", "task.taskpack.yaml", "--agents", "noop", "--repo", "absent"], "--repo"),
        (["--task", "task.taskpack.yaml", "--agents", "noop", "--score-mode", "x"], "practical"),
        (["--task", "task.taskpack.yaml", "--agents", "noop", "--output", "calc.py"], "--output"),
        (["--task", "broken.taskpack.yaml", "--agents", "noop"], "broken.taskpack.yaml:"),
        (["--task", "absent.yaml", "--agents", "noop"], "absent.yaml"),
        (["--task", "core:absent", "--agents", "noop"], "core:failing-test-fix"),
        (["--repeat", "0"], "--repeat"),
        (["--resume", "absent"], "no run absent"),
    ],
)
def test_bad_input_names_the_cause_and_the_way_out(project, arguments, message):
    project.pack(HAS_FIX)
    project.write({"broken.taskpack.yaml": "id: [\n"})
    result = arena("run", *arguments, "--json", cwd=project.root)
    assert result.returncode == 2
    assert message in result.stderr
    assert message in json.loads(result.stdout)["error"]


def test_a_dry_run_of_a_folder_runs_and_stores_nothing(project):
    project.pack({"label": "Check", "command": "python check.py"})
    project.write({"b.taskpack.yaml": project.pack_path.read_text().replace("id: task", "id: b")})
    flags = ("--task", ".", "--agents", "noop,demo-fast", "--repeat", 2, "--dry-run")
    plan = arena_json("run", *flags, cwd=project.root)
    assert len(plan["plannedTrials"]) == 8
    assert plan["involved"] == ["Judge: python check.py"]
    assert not (project.root / ".arena").exists()


@pytest.mark.slow
def test_prove_and_judge_exit_with_their_findings(project):
    project.pack(HAS_FIX)
    assert arena("prove", "core:failing-test-fix", cwd=project.outside).returncode == 0
    assert arena("prove", project.pack_path, cwd=project.outside).returncode == 1
    assert arena("judge", project.pack_path, cwd=project.outside).returncode == 1
    project.write({"calc.py": "a + b"})
    assert arena("judge", project.pack_path, "--id", "fix", cwd=project.outside).returncode == 0
    assert arena("judge", project.pack_path, "--id", "x", cwd=project.outside).returncode == 2


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_listed_command_has_help(name, tmp_path):
    assert f"Usage: arena {name}" in arena(name, "--help", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--help"], {"typer", "pydantic", "yaml", "rich"}),
        (["validate", "core:failing-test-fix"], {"pygls", "jinja2", "arena_ls.runner", "sqlite3"}),
    ],
)
def test_a_command_imports_only_what_it_uses(arguments, unused):
    program = "from arena_ls.cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program, *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "arena_ls.errors" in imported
    assert not imported & unused


@pytest.mark.parametrize("command", [["run", "--agents", "noop", "--dry-run", "--task"], ["prove"]])
def test_a_prompt_that_a_comment_cuts_is_pointed_out_before_the_job(project, command):
    judge = "{type: file-exists, label: Kept, path: calc.py}"
    project.write(
        {"cut.taskpack.yaml": f"id: cut\ntitle: Cut\nprompt: Fix #12 in add\njudges: [{judge}]\n"}
    )
    result = arena(*command, "cut.taskpack.yaml", "--json", cwd=project.root)
    assert "cut.taskpack.yaml:3:13: warning[cut-by-comment]" in result.stderr
    assert "error" not in json.loads(result.stdout)


def test_the_dry_run_of_many_drafts_fits_a_screen_and_warns_of_instructions(project):
    project.write({"fix.patch": patch(BUGGY, BUGGY.replace("a - b", "exact_sum([a + b])"))})
    pack = project.pack(HAS_FIX, baseCommit=project.head, referenceSolution={"patch": "fix.patch"})
    draft = marked_as_draft(pack).text
    packs = {f"t{n}.taskpack.yaml": draft.replace("id: task", f"id: t{n}") for n in range(6)}
    project.write({**packs, "AGENTS.md": "Add with `exact_sum()`."})
    variants = {"a": "", "b": "", "tells": 'instructions = ["AGENTS.md"]'}
    agent = '[agents.{}]\nadapter = "command"\ncommand = ["true"]\n{}\n'
    project.write({"arena.toml": "".join(agent.format(*each) for each in variants.items())})
    flags = ("--task", ".", "--agents", "a,b,tells", "--until-decided", "--dry-run")
    result = arena("run", *flags, cwd=project.root)
    assert result.stderr.count("warning[draft-prompt]") == 1
    assert "(and 5 more like it)" in result.stderr
    assert "and 198 more" in result.stdout
    assert result.stdout.count("a and b do not get today's AGENTS.md") == 1
    assert result.stdout.count("gives away part of the fix") == 3
    assert len(result.stdout.splitlines()) < 30
    assert not (project.root / ".arena").exists()
