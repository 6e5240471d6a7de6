import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from tests.support.editors.findings import NAME, check, with_judges, with_keys
from tests.support.repositories import arena, commit, git, write

ANSWER = "return total / max(len(items), 1)"
PATCH = f"""\
--- a/src/app.py
+++ b/src/app.py
@@ -1 +1 @@
-return total / len(items)
+{ANSWER}
--- /dev/null
+++ b/docs/new.md
@@ -0,0 +1 @@
+New
"""


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, {"src/app.py": "return total / len(items)\n", "want/out.txt": "1\n"})
    git(tmp_path, "tag", "base")
    return write(tmp_path, {"packs/fix.patch": PATCH})


@pytest.fixture
def find(repository):
    def findings(text, name=NAME):
        return check_repository(analyse(text, name), repository / "packs" / name).findings

    return findings


def snapshot_judge(path):
    return with_judges(f"- {{type: snapshot, label: A, path: not/yet.txt, snapshotPath: {path}}}")


@pytest.mark.parametrize(
    ("text", "code", "fixed"),
    [
        (with_keys("baseCommit: «1234567»"), "missing-commit", None),
        (with_keys("hiddenFiles: [{commit: «abcdef0», paths: [a]}]"), "missing-commit", None),
        (with_keys("referenceSolution: {patch: «packs/fix.patch»}"), "missing-file", None),
        (with_keys("hiddenFiles: [{directory: «hidden»}]"), "missing-file", None),
        (with_keys("hiddenFiles: [{directory: «..»}]"), "invalid-value", None),
        (with_keys("repoSource: «builtin://absent»"), "missing-repository", None),
        (snapshot_judge("«want/ot.txt»"), "missing-answer-key", "want/out.txt"),
        (with_keys("protectedPaths: [«data/**»]"), "glob-matches-nothing", None),
        (with_keys("hiddenFiles: [{commit: base, paths: [«a.py»]}]"), "glob-matches-nothing", None),
        (with_keys("changePolicy: {forbiddenPaths: [«want», .env]}"), "misspelt-path", "want/**"),
        (with_keys("changePolicy: {allowedPaths: [«'*.py'»]}"), "misspelt-path", "'**/*.py'"),
        (with_keys("").replace("src/app.py", "«src/App.py»"), "misspelt-path", "src/app.py"),
        (with_keys("").replace("src/app.py", "«src/*.py»"), "misspelt-path", None),
        (
            with_judges("- {type: regex-match, label: A, path: «src», pattern: a}"),
            "misspelt-path",
            None,
        ),
    ],
)
def test_what_the_repository_lacks(find, text, code, fixed):
    check(text, code, fixed=fixed, find=find)


def test_files_that_the_agent_is_to_create_are_no_error(find):
    text = with_judges("- {type: glob, label: A, pattern: docs/*.md}")
    text = text.replace("src/app.py", "docs/new.md")
    assert [found.severity for found in find(text)] == ["info"]
    assert find(text + "referenceSolution: {patch: fix.patch}") == []


def test_a_snapshot_is_looked_for_at_the_base_commit_and_among_hidden_files(repository, find):
    commit(repository, {"want/later.txt": "2\n"})
    assert find(snapshot_judge("want/later.txt")) == []
    pinned = snapshot_judge("«want/later.txt»") + "baseCommit: base\n"
    check(pinned, "missing-answer-key", "at `baseCommit`", find=find)
    pinned = snapshot_judge("want/later.txt") + "baseCommit: base\n"
    assert find(pinned + "hiddenFiles: [{commit: main, paths: [want/]}]") == []
    write(repository, {"packs/hidden/want/later.txt": "2\n"})
    assert find(pinned + "hiddenFiles: [{directory: hidden}]") == []


def test_a_patch_is_tried_at_the_base_commit(repository, find):
    commit(repository, {"src/app.py": "rewritten\n"})
    check(
        with_keys("wrongSolutions: [{patch: «fix.patch»}]"),
        "patch-does-not-apply",
        "src/app.py",
        find=find,
    )
    assert find(with_keys("wrongSolutions: [{patch: fix.patch}]\nbaseCommit: base")) == []


def test_a_patch_saved_by_powershell_applies(repository, find):
    write(repository, {"packs/fix.patch": PATCH.replace("\n", "\r\n").encode("utf-16")})
    assert find(with_keys("referenceSolution: {patch: fix.patch}")) == []


@pytest.mark.parametrize("solution", ["{patch: fix.patch}", "{commit: main}"])
def test_a_prompt_that_quotes_the_reference(repository, find, solution):
    commit(repository, {"src/app.py": f"{ANSWER}\n"})
    text = with_keys(f"baseCommit: base\nreferenceSolution: {solution}")
    assert find(text) == []
    quoting = text.replace("Fix it.", f"|\n  Use this:\n    «{ANSWER}»")
    check(quoting, "prompt-quotes-solution", find=find)


def test_a_broken_judge_does_not_stop_the_checks(find):
    text = with_judges('- label: "open') + "baseCommit: «1234567»\n"
    check(text, "missing-commit", find=find)


def test_what_could_clear_a_finding_is_watched(repository):
    def watched(keys):
        return check_repository(analyse(with_keys(keys), NAME), repository / "packs" / NAME).watched

    assert watched("referenceSolution: {patch: a}") == {repository, repository / "packs/a"}
    assert watched("baseCommit: 1234567") == {repository / ".git"}
    assert watched("repoSource: builtin://later") == {repository / "repos/later"}


def test_nothing_of_the_pack_or_the_repository_is_run(repository, find):
    marker = repository / "ran"
    commit(repository, {"src/app.py": "new\n", ".gitattributes": "* diff=own filter=own\n"})
    for key in ("core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean"):
        git(repository, "config", key, f"touch {marker.as_posix()} #")
    steps = f"setupCommands: [{{label: A, command: touch {marker.as_posix()}}}]\n"
    assert find(with_keys(steps + "baseCommit: base\nreferenceSolution: {commit: main}")) == []
    assert len(find(with_keys(steps + "referenceSolution: {patch: fix.patch}"))) == 1
    assert not marker.exists()


SETUP = "setupCommands: [{label: A, command: 'true'}]\n"


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        (snapshot_judge("absent.txt"), "error"),
        (snapshot_judge("absent.txt, critical: false"), "warning"),
        (with_keys("referenceSolution: {patch: stale.patch}"), "error"),
        (with_keys("wrongSolutions: [{patch: stale.patch}]"), "warning"),
    ],
)
def test_a_finding_is_an_error_exactly_when_the_run_would_stop(repository, find, text, severity):
    write(
        repository, {"packs/stale.patch": PATCH.replace("-return", "-yield"), f"packs/{NAME}": text}
    )
    assert [found.severity for found in find(text)] == [severity]
    assert [found.severity for found in find(text + SETUP)] == ["warning"]
    run = arena("run", "--task", f"packs/{NAME}", "--agents", "noop", cwd=repository)
    assert (run.returncode == 2) == (severity == "error"), run.stderr
