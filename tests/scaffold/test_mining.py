import json
import re
import socket

import pytest
from packaging.version import Version

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.repository.location import Places
from arena_ls.repository.snapshots.freezing import current_proof_key
from arena_ls.results.records.strength import Strength
from arena_ls.scaffold.mining.candidates import candidates
from arena_ls.scaffold.mining.duplicates import identity_of
from arena_ls.scaffold.mining.results import BuildResult, MiningResult
from arena_ls.scaffold.writing import Scaffolded
from tests.support.repositories import arena, commit, git
from tests.support.samples.counter import step
from tests.support.scaffolding import from_head


def test_fixes_rank_above_chores_and_other_commits_are_left_out(repo):
    step(repo, 1, 1, "Fix the beginning")
    fix = step(repo, 2, 2, "Fix the count")
    commit(repo, {"n.mjs": "export const n = 2; // Two.\n"}, "Fix without a test")
    git(repo, "switch", "-qc", "side")
    chore = step(repo, 3, 3, "Refactor the count")
    git(repo, "switch", "-q", "main")
    git(repo, "merge", "-q", "--no-ff", "--no-edit", "side")
    assert [each.commit for each in candidates(repo)] == [fix, chore]


def test_a_fix_that_only_rewords_its_tests_or_pleases_a_tool_comes_after_a_real_one(repo):
    def edit(number, tests, message):
        return commit(repo, {"n.py": f"n = {number}\n", "test_n.py": tests}, message)

    edit(0, "a\n", "Begin")
    real = edit(1, "a\nb\n", "Allow one")
    reworded = edit(2, "c\nd\n", "Fix the names")
    tool = edit(3, "c\nd\ne\n", "cargo fix")
    assert [each.commit for each in candidates(repo)] == [real, reworded, tool]


def test_tests_that_their_paths_do_not_show_make_candidates(repo):
    lists = "add_executable(xmltest xmltest.c xml.c)\nadd_test(NAME all COMMAND xmltest)\n"
    code = dict.fromkeys(("xml.c", "xmltest.c", "latest.c", "rows.py"), "")
    code |= {"check_rows.py": "def test_a(): ...\n", "db.py": "def test_connection(): ...\n"}
    commit(repo, {**code, "CMakeLists.txt": lists, "main.py": "import db\n"})
    for number, pair in enumerate(
        ("xml.c xmltest.c", "xml.c latest.c", "rows.py check_rows.py", "rows.py db.py")
    ):
        commit(repo, {path: f"{code[path]}n = {number}\n" for path in pair.split()})
    assert sorted((each.sources, each.tests) for each in candidates(repo)) == [
        (["rows.py"], ["check_rows.py"]),
        (["xml.c"], ["xmltest.c"]),
    ]


def test_a_repository_without_commits_has_no_candidates(repo):
    git(repo, "init", "-q")
    assert candidates(repo) == []


def test_age_counts_in_years_and_not_in_commits(repo, monkeypatch):
    def dated(year, value, message):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{year}-06-01T12:00:00Z")
        return step(repo, value, value, message)

    dated(2011, 1, "Begin")
    old = dated(2012, 2, "Fix the count, which was wrong whenever the list had an odd length")
    fix = dated(2023, 3, "Fix the count")
    plain = dated(2024, 4, "Count on")
    assert [each.commit for each in candidates(repo)] == [fix, plain, old]


def test_a_merge_and_a_backport_repeat_a_commit_and_its_neighbour_does_not(repo):
    def edit(name, source, test, message="Fix"):
        return commit(repo, {f"{name}.py": source, f"tests/test_{name}.py": test}, message)

    start = edit("a", "a = 1\n", "assert 1\n")
    git(repo, "switch", "-qc", "side")
    commits = {"fix": edit("a", "a = 2\n", "assert 2\n"), "next": edit("b", "b\n", "assert b\n")}
    git(repo, "switch", "-q", "main")
    git(repo, "merge", "-q", "--no-ff", "--no-edit", "side")
    commits["merge"] = git(repo, "rev-parse", "HEAD")
    for name, *change in (
        ("same source", "a  =  2\n", "assert 3\n"),
        ("same test", "a = 1 + 1\n", "assert 2\n"),
        ("picked", "a = 4\n", "assert 4\n", f"Fix\n\n(cherry picked from commit {commits['fix']})"),
        ("other", "a = 5\n", "assert 5\n"),
    ):
        git(repo, "checkout", "-q", start)
        commits[name] = edit("a", *change)
    found = {name: identity_of(repo, each) for name, each in commits.items()}
    repeats = {"fix", "merge", "same source", "same test", "picked"}
    assert {name for name, each in found.items() if each.repeats(found["fix"])} == repeats
    assert {name for name, each in found.items() if found["fix"].repeats(each)} == repeats


@pytest.mark.slow
def test_building_goes_on_until_it_has_enough_and_pays_for_nothing_twice(repo):
    def mine(*flags):
        result = arena("mine", "--sandbox", "off", "--max-concurrency", 3, *flags, cwd=repo)
        if "--json" not in flags:
            return result
        document = json.loads(result.stdout)
        tried, skipped = (
            {each["commit"]: each["reason"] for each in document[key]}
            for key in ("tried", "skipped")
        )
        return tried, skipped, document["ending"], result.returncode

    step(repo, 1, 1, "Begin")
    twin = step(repo, 2, 2, "Count to two")
    commit(repo, {"n.mjs": "export const n = 1;\n"}, "Break it")
    step(repo, 1, 1, "Agree with it")
    fix = step(repo, 2, 2, "Add one to the count")
    idle = step(repo, "1 + 1", "1 + 1", "Fix the count")
    first = mine("--build", 1)
    [pack] = (repo / "taskpacks").iterdir()
    assert f"{fix[:7]} {pack}" in first.stderr
    assert first.stdout.splitlines()[-2:] == [
        "3 candidates, 2 tried, 1 proven (50%)",
        "  Refused: 1 nothing-fails-before.",
    ]
    assert first.returncode == 0

    renamed = pack.with_name("ours.yml")
    renamed.write_text(pack.read_text().replace(fix, fix[:9]) + "unknownKey: 1\n")
    pack.unlink()
    skipped = {idle: "refused-earlier", twin: "duplicate"}
    again = mine("--build", 5, "--force", "--json")
    assert again == ({fix: "exists"}, skipped, "no-more-candidates", 0)
    retried = mine("--build", 5, "--retry", "--depth", 1, "--json")
    assert retried == ({idle: "nothing-fails-before"}, {}, "no-more-candidates", 1)
    assert list(renamed.parent.iterdir()) == [renamed]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_refused_with_a_command_that_mends_it(repo, tmp_path_factory, kind):
    start, fix = step(repo, 1, 1, "Begin"), step(repo, 2, 2, "Fix the count")
    git(repo, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path_factory.mktemp("partial")
    git(clone, "clone", "-q", f"--filter={kind}", repo.as_uri(), ".")
    judges = [{"type": "file-exists", "label": "It is there", "path": "n.mjs"}]
    pack = {"id": "a", "title": "A", "prompt": "Do", "baseCommit": start, "judges": judges}
    pinned = load_pack(clone / "a.taskpack.json", json.dumps(pack))
    for action in (
        lambda: candidates(clone),
        lambda: from_head(clone),
        lambda: current_proof_key(pinned, Places(clone, clone)),
    ):
        with pytest.raises(ArenaError, match=r"partial clone.*`git fetch --refetch --no-filter`"):
            action()
    if Version(re.search(r"\d+\.\d+", git(clone, "version"))[0]) < Version("2.36"):
        return
    git(clone, "fetch", "-q", "--refetch", "--no-filter")
    assert [each.commit for each in candidates(clone)] == [fix]
    assert current_proof_key(pinned, Places(clone, clone))


def test_a_setup_that_stalled_is_not_tried_for_the_next_commit(repo, monkeypatch):
    package = {"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}
    commit(repo, {"package.json": json.dumps(package)})
    step(repo, 1, 1, "Fix one")
    step(repo, 2, 2, "Fix two")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{silent.getsockname()[1]}")
        flags = ("--build", "2", "--setup-timeout", "1", "--sandbox", "off", "--json")
        flags += ("--max-concurrency", "1")
        first, second = json.loads(arena("mine", *flags, cwd=repo).stdout)["tried"]
    assert (first["reason"], second["reason"]) == ("setup-stalled", "setup-stalled")
    assert "within 1 ms" in first["message"]
    assert first["message"].endswith("--setup-timeout allows more.")
    assert f"not tried, since it stalled at {first['commit'][:7]}" in second["message"]


def test_strong_packs_come_first_and_no_mutants_is_not_strong():
    def built(name, mutants, survivors):
        found = Strength.model_construct(mutants=mutants, survivors=[None] * survivors)
        return BuildResult(None, Scaffolded(name, []), strength=found)

    tried = [built("unknown", 0, 0), built("weak", 4, 3), built("fair", 4, 1), built("best", 2, 0)]
    packs = MiningResult(4, [], [BuildResult(None), *tried]).packs
    assert [pack.path for pack in packs] == ["best", "fair", "weak", "unknown"]
