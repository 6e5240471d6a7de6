import pytest

from arena_ls.authoring.analysis import analyse
from tests.support.editors.findings import HEAD, NAME, check, findings_of, with_judges, with_keys


def pack_of(text):
    analysis = analyse(text, NAME)
    assert analysis.pack, analysis.findings
    return analysis.pack


def judge(kind, *keys):
    return with_judges("\n  ".join([f"- type: {kind}", "label: A", *keys]))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((word, word) for word in ("yes", "no", "on", "2024-01-02", "1:30", "1_000", "0b11")),
        ("010", 10),
        ("0o10", 8),
        ("0x1F", 31),
        ("1e3", 1000),
        ("TRUE", True),
        ("~", None),
        ("", None),
        ("'1'", "1"),
        ("!!str 1", "1"),
        ("!mine text", "text"),
        ("a\u2028b\x85c", "a\u2028b\x85c"),
        ("{1: a, true: [b]}", {"1": "a", "true": ["b"]}),
    ],
)
def test_scalars_are_those_of_yaml_1_2(written, value):
    text = judge("json-value", "path: a.json", "pointer: /a", f"expected: {written}")
    expected = pack_of(text).judges[0].expected
    assert expected == value
    assert isinstance(expected, bool) == isinstance(value, bool)


def test_a_directive_asks_for_yaml_1_1():
    text = "%YAML 1.1\n---\n" + judge("command", "command: make", "critical: no")
    assert pack_of(text).judges[0].critical is False


@pytest.mark.parametrize("commit", ["1234567", "12e4567", "0012345", "1e999999"])
def test_a_commit_is_read_from_its_text(commit):
    pack = pack_of(with_keys(f"baseCommit: {commit}\nreferenceSolution: {{commit: {commit}}}"))
    assert pack.base_commit == pack.reference_solution.commit == commit


def test_env_values_are_taken_as_typed():
    text = judge("command", "command: make", "env: {PORT: 08080, V: 3.10, CI: True, EMPTY: ''}")
    assert pack_of(text).judges[0].env == {"PORT": "08080", "V": "3.10", "CI": "True", "EMPTY": ""}


def test_chained_merges_read_like_their_expansion():
    anchors = """
        x-base: &base {timeoutMs: 5, cwd: a, label: Base}
        x-slow: &slow {<<: *base, timeoutMs: 9}
        x-other: &other {cwd: b, network: true}
    """
    merged = with_keys(anchors) + "  - label: Own\n    <<: [*slow, *other]\n    command: make\n"
    keys = "label: Own, timeoutMs: 9, cwd: a, network: true, command: make"
    assert findings_of(merged) == []
    assert pack_of(merged) == pack_of(with_keys("") + f"  - {{{keys}}}\n")


def test_a_mistake_under_an_anchor_is_reported_once_where_it_is():
    uses = "  - {<<: *base, label: A}\n  - {<<: *base, label: B}\n"
    text = with_keys("x-base: &base {command: make, «timeoutMS»: 5}") + uses
    check(text, "unknown-key", fixed="timeoutMs: 5")


def test_a_prompt_may_hold_what_looks_like_judges():
    prompt = "judges:\n  - type: nonsense\n---\n- item\n"
    text = with_keys("description: |\n  judges:\n    - type: nonsense\n  ---\n  - item")
    assert pack_of(text).description == prompt


def test_judges_get_their_ids_and_criticality_from_the_pack():
    judges = "- {label: A, command: make, type: null}\n- {label: B, type: compilation, id: build}"
    plain = pack_of(with_judges(judges)).judges
    assert [(j.id, j.critical) for j in plain] == [("task-1", 1), ("build", 1), ("task-3", 1)]
    marked = pack_of(with_judges(judges) + "    critical: true\n").judges
    assert [j.critical for j in marked] == [False, True, True]


def test_whole_numbers_may_be_written_as_floats():
    assert pack_of(judge("command", "command: make", "timeoutMs: 1e3")).judges[0].timeout_ms == 1000


def test_null_is_allowed_only_where_the_format_says():
    assert findings_of(with_keys("setupCommands:\nteardownCommands: null\ndescription:")) == []
    check(with_keys("«baseCommit»:"), "wrong-type", "has no value")
    check(judge("command", "command: make", "cwd: «null»"), "wrong-type", "has no value")
    check(judge("command", "command: make", "env: {«A»: }"), "wrong-type", "has no value")


def test_success_commands_stand_in_for_absent_judges():
    text = with_keys("").replace("judges:", "«successCommands»:")
    check(text, "deprecated-key", fixed="judges:")
    assert len(pack_of(with_keys("").replace("judges:", "judges:\nsuccessCommands:")).judges) == 1
    check(with_keys("«successCommands»: [{label: A, command: make}]"), "deprecated-key", "ignored")


@pytest.mark.parametrize(
    ("text", "code", "says", "fixed"),
    [
        (with_keys("").replace("judges", "«judge»"), "unknown-key", "`judges`?", "judges:"),
        (with_keys("").replace("title", "«Title»"), "unknown-key", "`title`?", "title: Task"),
        (with_keys("«base_commit»: abc"), "unknown-key", "`baseCommit`?", "baseCommit: abc"),
        (with_keys("«setup»: []"), "unknown-key", "`setupCommands`?", "setupCommands: []"),
        (with_keys("changePolicy: {«alowedPaths»: [a]}"), "unknown-key", "", "allowedPaths"),
        (with_keys("«allowedPaths»: [a]"), "unknown-key", "under `changePolicy`", None),
        (with_keys("«notes»: mine"), "ignored-key", "ignored", "x-notes: mine"),
        (with_keys("«description»: 3"), "ignored-key", "not text", None),
        (judge("glob", "«patern»: a"), "unknown-key", "`pattern`?", "pattern: a"),
        (judge("glob", "«path»: a"), "unknown-key", "`file-exists`", None),
        (judge("file-exists", "«file»: a"), "unknown-key", "`path`?", "path: a"),
        (with_judges("- {«tpye»: glob, label: A, pattern: a}"), "unknown-key", "", "type: glob"),
        (judge("«file-exist»", "path: a"), "invalid-value", "`file-exists`?", "type: file-exists"),
        (judge("«Test_Result»", "command: make"), "invalid-value", "", "type: test-result"),
        (judge("«nonsense»", "path: a"), "invalid-value", "`token-efficiency`", None),
        (with_judges("- «label»: A\n  path: a"), "missing-key", "`type`", 'type: "file-exists"'),
        (with_judges("- «type»: glob\n  label: A"), "missing-key", "`pattern` is missing", None),
        (with_judges("- «type»: snapshot\n  label: A"), "missing-key", "are missing", None),
        (with_judges("- {«type»: file-count, label: A, pattern: a}"), "missing-key", "`min`", None),
        (
            with_judges("- {«type»: json-schema, label: A, path: a}"),
            "missing-key",
            "`schema`",
            None,
        ),
        (with_keys("«metadata»: {owner: me}"), "missing-key", "`source`", None),
        (with_keys("").replace("id: task\ntitle", "«title»"), "missing-key", "`id`", None),
        (with_judges("«-»"), "wrong-type", "A judge is a map", None),
        (with_judges("- «pytest»"), "wrong-type", "A judge is a map", None),
        (judge("compilation", "critical: «yes»"), "wrong-type", "`true`", "critical: true"),
        (judge("compilation", 'timeoutMs: «"5"»'), "wrong-type", "whole", "timeoutMs: 5"),
        (judge("compilation", "timeoutMs: «true»"), "wrong-type", "whole number", None),
        (judge("compilation", "timeoutMs: «1.5»"), "wrong-type", "whole number", None),
        (judge("compilation", "id: «12»"), "wrong-type", "text", 'id: "12"'),
        (with_keys("protectedPaths: «data/**»"), "wrong-type", "a list", "['data/**']"),
        (with_keys("«setupCommands»: {label: A}"), "wrong-type", "a list", None),
        (HEAD + "«judges»: {label: A}", "wrong-type", "a list", None),
        (judge("compilation", "timeoutMs: «0»"), "invalid-value", "more than 0", None),
        (judge("compilation", "weight: «.inf»"), "invalid-value", "finite", None),
        (judge("compilation", "tool: «crago»"), "invalid-value", "`cargo`?", "tool: cargo"),
        (judge("command", "command: «' '»"), "invalid-value", "blank", None),
        (judge("compilation", "envAllowList: [«A=b»]"), "invalid-value", "variable", None),
        (with_keys("").replace("task", "«My Task»"), "invalid-value", "", "id: my-task"),
        (with_keys("").replace("task", '«"task\\n"»'), "invalid-value", "", 'id: "task"'),
        (with_keys("schemaVersion: «other/v2»"), "invalid-value", "agentarena.taskpack/v1", None),
        (with_keys("repoSource: «https://example.com/a»"), "invalid-value", "Clone", None),
        (with_keys("repoSource: «builtin://../up»"), "invalid-value", "builtin://name", None),
        (HEAD + "«judges»: []", "no-judges", "", None),
        ("«id»" + HEAD[2:], "no-judges", "", None),
        ("«»", "not-a-pack", "", None),
        ("«-» a\n- b", "not-a-pack", "", None),
    ],
)
def test_one_mistake_of_shape_gives_one_message(text, code, says, fixed):
    check(text, code, says, fixed=fixed)


@pytest.mark.parametrize(
    ("text", "code", "fixed"),
    [
        (
            judge("glob", "pattern: a", "minMatches: 3", "maxMatches: «2»"),
            "impossible-bounds",
            None,
        ),
        (judge("glob", "pattern: a", "maxMatches: «0»"), "impossible-bounds", "minMatches: 0"),
        (judge("file-count", "pattern: a", "min: 3", "max: «1»"), "impossible-bounds", None),
        (judge("file-count", "pattern: a", "min: 3", "equals: «1»"), "impossible-bounds", None),
        (
            with_keys("changePolicy: {minChangedFiles: 2, maxChangedFiles: «1»}"),
            "impossible-bounds",
            None,
        ),
        (with_keys("«changePolicy»: {}"), "missing-key", None),
        (with_keys("«changePolicy»: {allowedPaths: []}"), "empty-change-policy", None),
        (with_keys("«referenceSolution»: {}"), "missing-key", None),
        (with_keys("referenceSolution: {commit: a, «patch»: b}"), "conflicting-keys", None),
        (with_keys("wrongSolutions: [{commit: «a»}, {commit: b}]"), "needs-base-commit", None),
        (with_keys("hiddenFiles: [{commit: «a»}]"), "missing-key", None),
        (with_keys("hiddenFiles: [{directory: a, «paths»: [b]}]"), "conflicting-keys", None),
        (with_keys("baseCommit: «--output=a»"), "bad-commit", None),
        (judge("regex-match", "path: a", "pattern: «(a»"), "bad-regex", None),
        (judge("regex-match", "path: a", "pattern: «(?i)a»"), "bad-regex", None),
        (judge("regex-match", "path: a", "pattern: a", "flags: «x»"), "bad-regex", None),
        (judge("file-contains", "path: a", "pattern: «(a»", "regex: true"), "bad-regex", None),
        (judge("glob", "pattern: «src/»"), "bad-glob", "'src/**'"),
        (
            judge("json-value", "path: a", "expected: 1", "pointer: «a.b[0]»"),
            "bad-pointer",
            "/a/b/0",
        ),
        (judge("json-value", "path: a", "expected: 1", "pointer: /a«~»b"), "bad-pointer", None),
        (judge("json-schema", "path: a", "schema: {type: «strng»}"), "bad-schema", None),
        (judge("json-schema", "path: a", "schema: {required: «a»}"), "bad-schema", None),
        (
            judge("json-schema", "path: a", "schema: {$ref: «'https://a.test/s'»}"),
            "bad-schema",
            None,
        ),
        (judge("file-exists", "path: «a/../../b»"), "outside-workspace", None),
        (judge("file-exists", "path: «/etc/hosts»"), "outside-workspace", None),
        (judge("compilation", "cwd: «C:\\work»"), "outside-workspace", None),
        (judge("compilation", "id: a") + "    id: «a»\n", "duplicate-id", "id: a-2"),
        (judge("compilation", "id: «task-2»"), "duplicate-id", "id: task-2-2"),
        (judge("compilation", "id: «agentarena-change-policy»"), "duplicate-id", None),
    ],
)
def test_one_mistake_of_meaning_gives_one_message(text, code, fixed):
    check(text, code, fixed=fixed)


@pytest.mark.parametrize(
    "text",
    [
        judge("regex-match", "path: a", "pattern: (a|b)+", "minMatches: 2", "maxMatches: 0"),
        judge("file-contains", "path: a/../b", "pattern: (a", "x-note: [1]"),
        judge("json-schema", "path: a", "schema: {x-own: 1, items: {$ref: '#'}}"),
        with_keys("changePolicy: {maxChangedFiles: 0}\nx-anything: {at: all}\n$schema: a.json"),
        with_keys("hiddenFiles: [{commit: a, paths: [tests/]}]"),
    ],
)
def test_what_only_resembles_a_mistake_is_left_alone(text):
    assert findings_of(text) == []


def test_a_bad_schema_names_what_is_allowed():
    check(judge("json-schema", "path: a", "schema: {type: «strng»}"), "bad-schema", "'string'")


def test_every_mistake_is_reported_at_once():
    text = judge("glob", "patern: 3", "critical: yes", "weight: 0").replace("title", "titel")
    codes = [found.code for found in findings_of(text)]
    assert codes == ["unknown-key", "unknown-key", "wrong-type", "wrong-type", "invalid-value"]
