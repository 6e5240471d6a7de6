import json

import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.pack.checks.health import only_health_checks
from arena_ls.pack.dialects.policy import CommandPolicy
from tests.support.editors.findings import (
    HEAD,
    NAME,
    apply_fix,
    check,
    findings_of,
    with_judges,
    with_keys,
)

KEY = "sk-" + "a1B2" * 8


def judge(*keys):
    return with_judges("\n  ".join(["- label: A", *keys]))


def fixed_pack(text, name=NAME):
    (found,) = findings_of(text, name)
    analysis = analyse(apply_fix(text, found.fixes[0]), name)
    assert analysis.findings == []
    return analysis.pack


@pytest.mark.parametrize(
    ("text", "code", "fixed"),
    [
        (judge("command: make «&&» pytest"), "shell-operator", "make\n  - label: A\n"),
        (judge("command: \"grep '&&' a «&&» make\""), "shell-operator", 'command: "make"'),
        (judge("command: cd web «&&» npm test"), "shell-operator", "npm test\n    cwd: web"),
        (judge("command: «CI=1» npm test"), "env-assignment", 'npm test\n    env: {"CI": "1"}'),
        (judge("command: pytest -k «'a b»"), "command-syntax", None),
        (judge("command: «docker» build ."), "command-not-allowed", None),
        (judge("command: python «-c» 'import a'"), "inline-eval", None),
        (with_keys("setupCommands: [{label: A, command: «curl» a}]"), "command-not-allowed", None),
        (judge("type: patch-validation", "testSuite: «sudo» pytest"), "command-not-allowed", None),
        (judge("command: pytest «$TESTS»"), "no-shell", None),
        (judge("command: |", "  make", "  «pytest» -q"), "no-shell", None),
    ],
)
def test_commands(text, code, fixed):
    check(text, code, fixed=fixed)


@pytest.mark.parametrize(
    "command", ["a || b", "a | b", "a > b", "a; b", "source env && make", "make &&", "a && b | c"]
)
def test_no_split_is_offered_where_it_would_change_the_meaning(command):
    (found,) = findings_of(judge(f"command: {command}"))
    assert (found.code, found.fixes) == ("shell-operator", ())


def test_a_split_keeps_the_settings_and_leaves_the_id_with_the_last_command():
    keys = ("id: tests", "type: test-result", "env: {PORT: 010}", "timeoutMs: 5", "critical: true")
    pack = fixed_pack(judge(*keys, "command: cd web && npm ci && npm run build && npm test"))
    judges = pack.judges[:3]
    assert [j.command for j in judges] == ["npm ci", "npm run build", "npm test"]
    assert [j.type for j in judges] == ["command", "command", "test-result"]
    assert judges[2].id == "tests"
    for each in judges:
        assert (each.cwd, each.env, each.timeout_ms) == ("web", {"PORT": "010"}, 5)
        assert each.critical


@pytest.mark.parametrize(
    "steps",
    [
        "setupCommands:\n-   label: A\n    command: cd a && npm ci && make",
        "setupCommands:\n  - {label: A, command: cd a && npm ci && make}",
        "setupCommands: [{label: A, command: cd a && npm ci && make}]",
    ],
)
def test_steps_split_in_any_layout(steps):
    pack = fixed_pack(with_keys(steps))
    assert [(s.cwd, s.command) for s in pack.setup_commands] == [("a", "npm ci"), ("a", "make")]


def test_a_json_judge_splits():
    judges = [{"label": "A", "command": "cd a && make && pytest a.py"}]
    pack = {"id": "a", "title": "A", "prompt": "A", "expectedChangedPaths": ["a"], "judges": judges}
    split = fixed_pack(json.dumps(pack, indent=2), "a.json").judges
    assert [(j.cwd, j.command) for j in split] == [("a", "make"), ("a", "pytest a.py")]


def test_a_relaxed_policy_clears_its_findings_even_with_a_cache():
    text = judge("command: node -e 1") + "  - {label: B, command: docker ps}\n"
    strict = analyse(text, NAME)
    assert len(strict.findings) == 2
    relaxed = CommandPolicy(allow_eval=True, allow=frozenset({"docker"}))
    assert analyse(text, NAME, policy=relaxed, previous=strict).findings == []


@pytest.mark.parametrize(
    ("env", "left"),
    [
        (f"\n      API: «{KEY}»", {}),
        (f"\n      API: «{KEY}»\n      B: 1", {"B": "1"}),
        (f"\n      B: 1\n      API: «{KEY}»", {"B": "1"}),
        (f" {{B: 1, API: «{KEY}»}}", {"B": "1"}),
    ],
)
def test_a_secret_is_moved_out_of_the_pack_and_never_repeated(env, left):
    text = with_keys("") + f"  - label: A\n    command: make\n    env:{env}\n"
    found = check(text, "secret-in-env", fixed="envAllowList")
    assert KEY not in found.message
    moved = fixed_pack(text.replace("«", "").replace("»", "")).judges[1]
    assert (moved.env, moved.env_allow_list) == (left, ["API"])


def test_a_secret_is_known_by_its_name_or_its_address():
    check(judge("command: make", "env: {DB_PASSWORD: «h7Gk2mQ9xL4pZ8vB»}"), "secret-in-env")
    check(judge("command: make", "env: {DB: «'pg://me:h7Gk2mQ9@db.corp/a'»}"), "secret-in-env")


@pytest.mark.parametrize(
    ("text", "code", "fixed"),
    [
        (judge("command: «echo done»"), "cannot-fail", None),
        (judge("command: «ruff check --exit-zero»"), "cannot-fail", None),
        (judge("type: glob", "pattern: a", "minMatches: «0»"), "cannot-fail", None),
        (judge("type: file-count", "pattern: a", "min: «0»"), "cannot-fail", None),
        (
            judge("type: regex-match", "path: a", "pattern: a", "minMatches: «0»"),
            "cannot-fail",
            None,
        ),
        (judge("type: regex-match", "path: a", "pattern: «.*»"), "cannot-fail", None),
        (judge("type: regex-match", "path: a", "pattern: «a|b|»"), "cannot-fail", None),
        (judge("type: json-schema", "path: a", "«schema»: {}"), "cannot-fail", None),
        (judge("type: snapshot", "path: a", "snapshotPath: «./a»"), "cannot-fail", None),
        (judge("type: «token-efficiency»"), "cannot-fail", None),
        (judge("type: file-contains", "path: a", "pattern: a", "«flags»: i"), "ignored-key", None),
        (judge("type: patch-validation", "testSuite: make", "«command»: a"), "ignored-key", None),
        (
            judge("type: file-contains", "path: a", "pattern: «a\\s+b»"),
            "suspicious-pattern",
            "regex",
        ),
        (judge("type: regex-match", "path: a", "pattern: «/todo/i»"), "suspicious-pattern", None),
        (judge("type: regex-match", "path: a", 'pattern: «"\\ba"»'), "suspicious-pattern", None),
    ],
)
def test_judges_that_would_mislead_are_warnings(text, code, fixed):
    assert check(text, code, fixed=fixed).severity == "warning"


@pytest.mark.parametrize(
    "text",
    [
        judge("command: python -m pytest -k 'a and $b'"),
        judge("command: ./scripts/check.sh"),
        judge("command: |", "  pytest \\", "  tests/a.py", "  -q"),
        judge(
            "command: make", "env: {API_KEY: test-key-1234567890, TOKEN_FILE: /run/a1b2c3d4e5f6g7}"
        ),
        judge("type: glob", "pattern: a", "minMatches: 0", "maxMatches: 0"),
        judge("type: regex-match", "path: a", "pattern: '^$'"),
        judge("type: regex-match", "path: a", "pattern: 'a\\|'"),
        judge("type: regex-match", "path: a", "pattern: /api/users"),
        judge("type: regex-match", "path: a", "pattern: .*", "shouldNotMatch: true"),
        judge("type: file-contains", "path: a", "pattern: a\\s+b", "regex: false"),
        judge("type: token-efficiency") + "metadata: {source: community, owner: a, tokenBudget: 9}",
    ],
)
def test_sound_judges_get_no_finding(text):
    assert findings_of(text) == []


def test_a_pack_with_no_critical_judge():
    text = with_keys("").replace("judges", "«judges»") + "    critical: false\n"
    check(text, "no-critical-judge")


def test_a_pack_with_no_scope():
    text = with_keys("").replace("expectedChangedPaths: [src/**]\n", "")
    assert check(text.replace("prompt", "«prompt»"), "scope-unconstrained").severity == "info"
    assert findings_of(text + "changePolicy: {allowedPaths: [a]}") == []


HEALTH = f"""{HEAD}judges:
  - {{type: test-result, label: Tests, command: python -m pytest -q tests/}}
  - {{type: lint-check, label: Lint, command: ruff check .}}
  - {{label: Build, command: go build ./...}}
  - {{type: file-exists, label: Readme, path: README.md}}
"""
TAG = "metadata: {source: community, owner: me, tags: [basic-checks]}\n"


@pytest.mark.parametrize(
    ("text", "is_basic"),
    [
        (HEALTH, True),
        (with_keys(TAG), True),
        (HEALTH + TAG + "referenceSolution: {patch: a}", True),
        (HEALTH.replace("tests/", "tests/test_cache.py"), False),
        (HEALTH.replace("README.md", "src/cache.py"), False),
        (HEALTH + "hiddenFiles: [{directory: hidden}]", False),
        (HEALTH + "referenceSolution: {patch: a}", False),
    ],
)
def test_the_editor_and_the_runner_agree_on_health_checks(text, is_basic):
    analysis = analyse(text, NAME)
    assert only_health_checks(analysis.pack) is is_basic
    assert [found.code for found in analysis.findings] == ["basic-checks"] * is_basic


def test_a_timeout_in_another_unit_is_not_just_renamed():
    text = with_judges("- label: A\n  command: make\n  «timeout»: 30")
    assert not check(text, "unknown-key", "milliseconds").fixes


def test_a_shortened_key_is_a_near_miss():
    text = with_judges("").replace("expectedChangedPaths", "«expectedPaths»")
    check(text, "unknown-key", fixed="expectedChangedPaths")


def test_a_misspelt_schema_keyword_is_not_silently_ignored():
    schema = "{properties: {tpye: {«requierd»: [a], const: {tpye: 1}, x-note: 1}}}"
    text = with_judges(f"- type: json-schema\n  label: A\n  path: a.json\n  schema: {schema}")
    check(text, "ignored-key", "`required`", fixed="{required: [a]")
