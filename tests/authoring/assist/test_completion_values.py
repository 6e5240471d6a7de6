import json

import pytest
import yaml

from arena_ls.authoring.assist.surroundings import Surroundings
from tests.support.editors.cursors import JSON, YAML, check
from tests.support.repositories import commit, git, write

AWKWARD = ["$HOME ${1:x}.txt", "a #b.txt", "it's, [so].txt", "true", "1e3"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    old = {"package.json": '{"scripts": {"old": "x"}}', "gone.txt": "", ".gitignore": "*.log"}
    commit(root, {**old, "src/cache.py": "", "src/deep/store.py": ""}, "Add the cache")
    package = json.dumps({"scripts": {"test": "vitest", "lint all": "eslint ."}})
    files = {"package.json": package, "gone.txt": None, "tests/test_cache.py": ""}
    files |= {"web/package.json": '{"scripts": {"dev": "vite"}}', "web/pnpm-lock.yaml": ""}
    files |= {"Makefile": "FLAGS := -v\ncheck: lint\n\techo a: b\n", **dict.fromkeys(AWKWARD, "")}
    commit(root, files, "Fix eviction")
    return write(root, {"debug.log": "", "packs/fix.patch": "", "packs/hidden/a.py": ""})


@pytest.fixture
def around(repository):
    tests = ["tests/test_cache.py::test_get[a: b]", "tests/test_cache.py::test_put"]
    return Surroundings(repository / "packs" / YAML, test_ids=tests)


def judge(*lines):
    return "judges:\n  - " + "\n    ".join(lines) + "\n"


def test_paths_go_folder_by_folder_and_leave_out_ignored_files(around):
    top = check(judge("type: file-exists", "path: ‸"), around=around)
    assert {"src/", "Makefile"} <= set(top)
    assert not {"debug.log", "src/cache.py", ".git/"} & set(top)
    inside = check(judge("type: file-exists", "path: src/‸"), around=around)
    assert list(inside) == ["src/cache.py", "src/deep/"]


def test_a_file_is_found_by_its_name_alone(around):
    assert list(check(judge("type: snapshot", "path: stor‸"), around=around)) == [
        "src/deep/store.py"
    ]


def test_where_a_folder_is_meant_only_folders_are_offered(around):
    assert list(check(judge("cwd: ‸"), around=around)) == ["packs/", "src/", "tests/", "web/"]


@pytest.mark.parametrize("snippets", [True, False])
@pytest.mark.parametrize(
    ("name", "marked"),
    [
        (YAML, judge("type: file-exists", "path: ‸")),
        (YAML, judge("type: file-exists", "path: '‸'")),
        (YAML, "judges: [{type: file-exists, path: ‸}]"),
        (JSON, '{"judges": [{"type": "file-exists", "path": "‸"}]}'),
    ],
)
def test_awkward_names_are_written_so_that_they_read_back(around, name, marked, snippets):
    offered = check(marked, name, around, snippets=snippets)
    for file in AWKWARD:
        assert yaml.safe_load(offered[file])["judges"][0]["path"] == file


def test_paths_are_those_of_the_base_commit_wherever_it_is_written(around):
    offered = check(judge("type: file-exists", "path: ‸") + "baseCommit: HEAD~1", around=around)
    assert "gone.txt" in offered
    assert "tests/" not in offered


def test_hidden_paths_are_those_of_their_own_commit(around):
    marked = "baseCommit: HEAD~1\nhiddenFiles:\n  - paths: [tests/‸]\n    commit: HEAD\n"
    assert list(check(marked, around=around)) == ["tests/**", "tests/test_cache.py"]


def test_globs_offer_a_folders_contents_and_keep_a_negation(around):
    offered = check("protectedPaths:\n  - '!src/d‸'\n", around=around)
    assert offered["!src/deep/**"] == "protectedPaths:\n  - '!src/deep/**'\n"
    assert check("protectedPaths:\n  we‸", around=around)["web/**"].endswith("\n  - web/**")


def test_patches_and_hidden_folders_start_from_the_pack(around):
    assert list(check("referenceSolution: {patch: ‸}", around=around)) == ["fix.patch", "hidden/"]
    assert list(check("hiddenFiles:\n  - directory: ‸", around=around)) == ["hidden/"]


def test_commits_come_newest_first_and_are_found_by_subject(around, repository):
    hashes = [line[:12] for line in git(repository, "log", "--format=%H").split()]
    offered = check("baseCommit: ‸", around=around)
    assert [yaml.safe_load(text)["baseCommit"] for text in offered.values()] == hashes
    assert list(check("baseCommit: evict‸", around=around)) == hashes[:1]
    assert list(check("baseCommit: the cache add‸", around=around)) == hashes[1:]
    assert list(check(f"baseCommit: {hashes[1][:5]}‸", around=around)) == hashes[1:]


def test_commands_are_the_scripts_and_targets_at_the_judges_folder_and_commit(around):
    offered = check(judge("command: ‸"), around=around)
    assert list(offered) == ["npm run test", "npm run 'lint all'", "make check"]
    assert list(check(judge("command: npm run te‸"), around=around)) == ["npm run test"]
    assert list(check(judge("command: ‸", "cwd: ./web/"), around=around)) == ["pnpm run dev"]
    assert list(check("baseCommit: HEAD~1\n" + judge("command: ‸"), around=around)) == [
        "npm run old"
    ]


def test_test_ids_leave_out_those_already_listed(around):
    listed, other = around.test_ids[::-1]
    marked = judge("type: patch-validation", "failToPassTests:", "  - ‸", f"  - {listed}")
    [text] = check(marked, around=around).values()
    assert yaml.safe_load(text)["judges"][0]["failToPassTests"] == [other, listed]


@pytest.mark.parametrize(
    "head", ["baseCommit: nonesuch\n", "baseCommit: --output=x\n", "repoSource: builtin://no\n"]
)
def test_a_repository_that_cannot_be_read_offers_nothing(around, head):
    assert check(head + judge("type: file-exists", "path: ‸"), around=around) == {}
    assert check(head + judge("command: ‸"), around=around) == {}


def test_answers_are_remembered_until_files_change(tmp_path):
    commit(tmp_path, {"a.txt": ""})
    around = Surroundings(tmp_path / YAML)
    marked = judge("type: file-exists", "path: ‸")
    assert list(check(marked, around=around)) == ["a.txt"]
    write(tmp_path, {"b.txt": ""})
    assert list(check(marked, around=around)) == ["a.txt"]
    around.lookups.forget()
    assert list(check(marked, around=around)) == ["a.txt", "b.txt"]


def test_looking_runs_nothing_that_the_repository_configures(tmp_path):
    root, trace = tmp_path / "repository", tmp_path / "ran"
    commit(root, {"Makefile": f"X := $(shell touch {trace})\nall:\n"})
    for key in ("core.fsmonitor", "core.pager", "pager.log"):
        git(root, "config", key, f"touch {trace}; false")
    around = Surroundings(root / YAML)
    assert check("baseCommit: ‸", around=around)
    assert list(check(judge("command: ‸"), around=around)) == ["make all"]
    assert not trace.exists()
