import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.rules.repository.checking import check_repository
from tests.support.editors.findings import NAME, check, with_judges, with_keys
from tests.support.repositories import commit, git, write

FILES = ["src/app.py", "src/store/cache.py", "scripts/check.sh", "web/index.js", "db/001_init.sql"]
TESTS = "class TestCache:\n    def test_expiry(self): ...\n"
PATCH = "--- /dev/null\n+++ b/docs/guide.md\n@@ -0,0 +1 @@\n+New\n"
REFERENCE = "referenceSolution: {patch: fix.patch}\n"
INSTALL = "setupCommands: [{label: A, command: npm ci}]\n"
BUILD = "setupCommands: [{label: A, command: make}]\n"


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    commit(root, {**dict.fromkeys(FILES, ""), "tests/test_cache.py": TESTS})
    git(root, "tag", "base")
    write(
        root, {"packs/fix.patch": PATCH, "packs/hidden/tests/test_exam.py": "def test_new(): ..."}
    )

    def findings(text, name=NAME):
        return check_repository(analyse(text, name), root / "packs" / name).findings

    return findings


def running(command, more=""):
    return with_judges(f"- label: A\n  command: {command}\n  {more}")


def exists(path):
    return with_judges(f"- {{type: file-exists, label: A, path: {path}}}")


def listing(test):
    keys = f"testSuite: pytest, failToPassTests: ['{test}']"
    return with_judges(f"- {{type: patch-validation, label: A, {keys}}}")


def asking(request, text):
    return text.replace("Fix it.", request)


@pytest.mark.parametrize("more", ["", REFERENCE])
@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (exists("«src/ap.py»"), "path: src/app.py}"),
        (exists("«scr/store/cahce.py»"), "path: src/store/cache.py}"),
        (asking("Fix cache.py", exists("«src/stroe/cache.py»")), "path: src/store/cache.py}"),
        (asking("Write docs/guide.md.", exists("«docs/giude.md»")), "path: docs/guide.md}"),
        (exists("«src/ap.py»") + BUILD, "path: src/app.py}"),
        (running("node index.js", "cwd: «wbe»"), "cwd: web\n"),
        (running("node «idnex.js»", "cwd: web"), "node index.js\n"),
        (running("node «web/index.js»", "cwd: web"), "node index.js\n"),
        (running("«./script/check.sh» -q"), " ./scripts/check.sh -q"),
        (running('"sh «check.sh»"'), '"sh scripts/check.sh"'),
        (running("pytest -q «tests/test_cach.py»::TestCache"), "tests/test_cache.py::TestCache"),
        (asking("Add a test", running("python -m pytest «test»")), "pytest tests\n"),
        (running("python «src/apq.py»"), "python src/app.py\n"),
        (running("ruff check «scr»/"), "check src/\n"),
        (
            running("pytest --junitxml=out.xml", "type: test-result\n  reportFile: «uot.xml»"),
            ": out",
        ),
        (listing("«test/test_cache.py»::TestCache::test_expiry"), "'tests/test_cache.py::Test"),
        (with_keys("setupCommands: [{label: A, command: sh «scripts/chek.sh»}]"), "check.sh}"),
        (with_keys("teardownCommands: [{label: A, command: make, cwd: «webb»}]"), ": web}"),
        (with_keys("changePolicy: {allowedPaths: [«scr/**»]}"), "['src/**']"),
        (with_keys("changePolicy: {forbiddenPaths: [«'tests/tset_*.py'»]}"), "tests/test_*.py"),
        (with_keys("changePolicy: {forbiddenPaths: [«scirpts»]}"), "scripts/**"),
        (with_keys("protectedPaths: [«'!**/stor/**'»]"), "!**/store/**"),
        (with_judges("- {type: glob, label: A, pattern: «'src/**/*.pyy'»}"), "'src/**/*.py'"),
        (with_keys("hiddenFiles: [{commit: base, paths: [«tests/test_cahe.py»]}]"), "_cache.py"),
    ],
)
def test_a_slip_is_put_right(find, text, fixed, more):
    check(text + more, "misspelt-path", "Did you mean", fixed=fixed, find=find)


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("referenceSolution: {patch: «fxi.patch»}", "patch: fix.patch"),
        ("wrongSolutions: [{patch: «packs/fix.patch»}]", "patch: fix.patch"),
        ("hiddenFiles: [{directory: «hiden»}]", "directory: hidden"),
    ],
)
def test_a_slip_in_a_path_from_the_pack(find, text, fixed):
    check(with_keys(text), "missing-file", fixed=fixed, find=find)


def test_a_slip_in_the_name_of_a_test(find):
    in_class = listing("tests/test_cache.py::TestCache::«test_expiyr»[1 s]")
    check(in_class, "misspelt-test", fixed="::test_expiry[1 s]'", find=find)
    hidden = listing("tests/test_exam.py::«test_nwe»") + "hiddenFiles: [{directory: hidden}]"
    check(hidden, "misspelt-test", fixed="::test_new'", find=find)
    assert find(listing("tests/test_cache.py::TestCache::test_eviction")) == []


@pytest.mark.parametrize("keys", ["baseCommit: 1234567", "repoSource: builtin://absent"])
def test_no_message_holds_the_repositorys_path(find, tmp_path_factory, keys):
    (found,) = find(with_keys(keys))
    assert tmp_path_factory.getbasetemp().name not in found.message


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        (exists("«src/other.py»") + REFERENCE, "warning"),
        (exists("«src/other.py»") + REFERENCE + INSTALL, "warning"),
        (with_keys("setupCommands: [{label: A, command: sh «prepare.sh»}]"), "warning"),
        (running("pytest «tests/test_other.py»"), "info"),
    ],
)
def test_a_file_that_nothing_creates(find, text, severity):
    assert check(text, "missing-path", find=find).severity == severity


@pytest.mark.parametrize(
    "text",
    [
        exists("src/api.py"),
        exists("db/002_init.sql"),
        exists("web/index.ts"),
        exists("tests/app.py"),
        asking("Add apps.py to src.", exists("src/apps.py")),
        asking("Add tests/test_app.py", running("pytest tests/test_app.py")),
        exists("docs/guide.md") + REFERENCE,
        exists("src/generated.py") + REFERENCE + BUILD,
        exists("src/apps.py") + "setupCommands: [{label: A, command: cp src/app.py src/apps.py}]",
        running(".venv/bin/pytest tests") + REFERENCE + INSTALL,
        running("node node_modules/jest/bin/jest.js") + REFERENCE + INSTALL,
        running("make") + "  - {type: file-exists, label: B, path: src/made.py}\n" + REFERENCE,
        running("pytest tests/test_exam.py") + "hiddenFiles: [{directory: hidden}]\n" + REFERENCE,
        running("npm test") + REFERENCE,
        running("npm run script") + REFERENCE,
        running("node web/index") + REFERENCE,
        running("go test ./...") + REFERENCE,
        running("pytest -k test --junitxml src/apps.py") + REFERENCE,
        running("grep -q src/ap.py src/app.py") + REFERENCE,
        with_keys("changePolicy: {forbiddenPaths: ['**/*.pyc', .env]}"),
        listing("tests/test_*.py::*") + REFERENCE,
    ],
)
def test_a_file_that_is_yet_to_be_made_or_a_word_that_is_no_path_is_left_alone(find, text):
    assert find(text) == []
