import json

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.scaffold.expected_paths import expected_globs
from arena_ls.scaffold.from_goal import pack_from_goal
from arena_ls.scaffold.templates import TEMPLATES, pack_from_template
from tests.support.repositories import arena, arena_json, commit, write

UNINSTALLED_NODE = {
    "package.json": json.dumps(
        {"scripts": {"test": "jest", "lint": "eslint ."}, "devDependencies": {"jest": "30"}}
    ),
    "a.test.js": "",
}
REPOSITORIES = {
    "only notes": {"notes.txt": "Hello"},
    "node, uninstalled": UNINSTALLED_NODE,
    "python, uninstalled": {"requirements.txt": "not-here\n", "test_a.py": "import not_here\n"},
    "python in src": {"src/a/__init__.py": "", "tests/test_a.py": "def test_a():\n    import a\n"},
}


@pytest.mark.parametrize("name", REPOSITORIES)
def test_repo_health_runs_with_nothing_installed(repo, name):
    commit(repo, REPOSITORIES[name])
    pack = pack_from_template(repo, "repo-health", repo / "agentarena-task.yaml").path
    assert load_pack(pack).pack.setup_commands == []
    run = arena_json("run", "--repo", ".", "--task", pack, "--agents", "demo-fast", cwd=repo)
    assert [trial["outcome"] for trial in run["trials"]] == ["passed"]
    assert "basic-checks" in [caveat["code"] for caveat in run["caveats"]]


def test_every_generated_pack_validates(repo):
    write(repo, UNINSTALLED_NODE)
    packs = [pack_from_template(repo, name, repo / f"{name}.yaml").path for name in TEMPLATES]
    goal = '  {{ 日本語 }}: "no" # \x07\n\n    indented\u2028---'
    packs.append(pack_from_goal(repo, goal, ["*.js"], repo / "goal.yaml").path)
    found = arena_json("validate", *packs, cwd=repo)["diagnostics"]
    assert [each for each in found if each["severity"] == "error"] == []
    assert load_pack(packs[-1]).pack.prompt == '{{ 日本語 }}: "no" #\n\n    indented\n---\n'


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (UNINSTALLED_NODE, ["jest", "npm run lint"]),
        ({"go.mod": "module a", "a.go": ""}, ["go build ./...", "go vet ./..."]),
        ({"Cargo.toml": "", "src/lib.rs": "#[test]"}, ["cargo build", "cargo test"]),
        ({"ruff.toml": "", "test_a.py": ""}, ["python -m pytest", "ruff check --no-fix ."]),
        ({"notes.txt": ""}, []),
    ],
)
def test_a_goal_gets_only_the_checks_that_exist(repo, files, commands):
    write(repo, files)
    pack = load_pack(pack_from_goal(repo, "Go faster", [], repo / "goal.yaml").path).pack
    assert [judge.command for judge in pack.judges if hasattr(judge, "command")] == commands
    assert pack.metadata.tags == ["basic-checks"]


def test_nothing_is_overwritten_without_force(repo):
    write(repo, {"mine.yaml": "mine"})
    command = ["init-taskpack", "--template", "json-api", "--output", "mine.yaml"]
    refused = arena(*command, cwd=repo)
    assert (refused.returncode, (repo / "mine.yaml").read_text()) == (2, "mine")
    assert "--force" in refused.stderr
    assert arena(*command, "--force", cwd=repo).returncode == 0
    assert load_pack(repo / "mine.yaml").pack.id == "json-api"


def test_a_snapshot_that_outlived_its_pack_is_neither_in_the_way_nor_replaced(repo):
    write(repo, {"snapshot-hidden/fixtures/expected.txt": "mine"})
    pack = pack_from_template(repo, "snapshot", repo / "snapshot.taskpack.yaml").path
    [hidden] = load_pack(pack).pack.hidden_files
    assert (repo / hidden.directory / "fixtures/expected.txt").read_text() == "Hello, snapshot!\n"
    assert (repo / "snapshot-hidden/fixtures/expected.txt").read_text() == "mine"


def test_a_goals_paths_are_read_as_they_were_meant(repo):
    write(repo, dict.fromkeys(["src/a.js", "docs/a.md", "src docs/a.md", "a,b/c.txt"], ""))
    meant = {
        "src/**, docs/*.md,": ["src/**", "docs/*.md"],
        "docs,src/,new.py": ["docs/**", "src/**", "new.py"],
        "src/*.{js,ts}, {a, b}.md [,x].c": ["src/*.{js,ts}", "{a, b}.md", "[,x].c"],
        "docs src new.py": ["docs/**", "src/**", "new.py"],
        "src docs/*.md, new folder/**": ["src docs/*.md", "new folder/**"],
        "docs/release notes.md": ["docs/release notes.md"],
        "a,b/**": ["a,b/**"],
        "\"x, y.md\" src, it's.md, bob's.md": ["x, y.md", "src/**", "it's.md", "bob's.md"],
        " ": [],
    }
    assert {typed: expected_globs(repo, [typed]) for typed in meant} == meant
    pack = pack_from_goal(repo, "Go", ["src, docs/*.md"], repo / "goal.yaml").path
    assert load_pack(pack).pack.expected_changed_paths == ["src/**", "docs/*.md"]


@pytest.mark.parametrize(("goal", "expect"), [(" ", []), ("Go", ["../x"]), ("Go", ["/etc"])])
def test_a_bad_goal_is_refused(repo, goal, expect):
    with pytest.raises(ArenaError):
        pack_from_goal(repo, goal, expect, repo / "goal.yaml")
    assert list(repo.iterdir()) == []
