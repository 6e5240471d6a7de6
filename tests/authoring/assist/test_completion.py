import json
from textwrap import dedent

import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.assist.completion import completion_at
from arena_ls.authoring.rules.placeholders import PROMPT, TITLE
from arena_ls.pack.judges import JUDGE_TYPES
from tests.support.editors.cursors import JSON, YAML, check

HEAD = "id: fix\ntitle: Fix\nprompt: Fix it.\n"
JSON_HEAD = '{\n  "id": "fix",\n  "title": "Fix",\n  "prompt": "Fix it.",\n'
SNAPSHOT_KEYS = ["path", "snapshotPath", "id", "critical", "weight"]


def assert_valid(text, name=YAML):
    errors = [found for found in analyse(text, name).findings if found.severity == "error"]
    assert errors == [], text


def test_keys_are_those_of_the_judges_own_type_less_those_present():
    offered = check("""
        judges:
          - type: command
            command: make
          - label: a
            ‸
            type: snapshot
          - type: glob
            path: x
        """)
    assert list(offered) == SNAPSHOT_KEYS


def test_a_judge_without_a_type_is_offered_one_and_else_is_a_command():
    assert list(check("judges:\n  - label: a\n    ‸"))[:2] == ["type", "command"]


def test_a_misspelt_type_leaves_the_keys_that_every_judge_has():
    assert list(check("judges:\n  - type: snapshoot\n    ‸")) == [
        "label",
        "id",
        "critical",
        "weight",
    ]


def test_top_level_keys_leave_out_those_above_and_below():
    offered = check("id: fix\n‸\njudges:\n  - label: a\ntitle: Fix\n")
    assert next(iter(offered)) == "prompt"
    assert "baseCommit" in offered
    assert not {"id", "title", "judges", "label", "successCommands"} & set(offered)


@pytest.mark.parametrize(
    ("marked", "label", "expected"),
    [
        ("judges:\n  - type: glob\n    pat‸\n", "pattern", "    pattern: \n"),
        ("judges:\n  - type: glob\n    pa‸tern: x # y\n", "pattern", "    pattern: x # y\n"),
        ("judges:\n  - type: glob\n    pattern‸: x\n", "pattern", "    pattern: x\n"),
        ("judges:\n  - type: glob\n    cr‸\n", "critical", "    critical: true\n"),
        ("judges:\n  - type: glob\n    critical: f‸\n", "false", "    critical: false\n"),
        ("judges:\n  - type: lint-check\n    format:‸\n", "ruff", "    format: ruff\n"),
        ("judges:\n  - type: lint-check\n    format: 'r‸'\n", "ruff", "    format: 'ruff'\n"),
        ('judges:\n  - type: lint-check\n    format: "r‸\n', "ruff", '    format: "ruff"\n'),
        ("judges:\n  - {type: lint-check, format: ‸}\n", "ruff", "format: ruff}\n"),
        ("judges:\n  - {type: lint-check, format:‸}\n", "ruff", "format: ruff}\n"),
        ("judges:\n  - {type: glob, ‸ label: a}\n", "id", "{type: glob, id: a}\n"),
        ("id: a\nmeta‸\n", "metadata", "metadata:\n  source: official\n  owner: owner\n"),
        ("id: a\nexp‸\n", "expectedChangedPaths", "expectedChangedPaths:\n  - \n"),
        ("metadata:\n  owner: me\n  difficulty: ‸\n", "hard", "  difficulty: hard\n"),
        ("metadata:\n  githubIssue:\n    ‸\n", "repo", "    repo: \n"),
        ("metadata:\n  githubIssue:\n    repo: a\n  ‸\n", "tags", "  tags:\n    - \n"),
        ("setupCommands:\n- label: a\n  ‸\n", "command", "  command: \n"),
        ("\ufeffid: a\nschemaVersion: ‸\n", "agentarena.taskpack/v1", "taskpack/v1\n"),
    ],
)
def test_accepting_writes(marked, label, expected):
    assert check(marked)[label].endswith(expected)


def test_a_type_brings_only_the_required_keys_that_are_missing():
    offered = check("""
        judges:
          - type: file-e‸xists
            label: Kept
        """)
    assert offered["snapshot"] == dedent("""\
        judges:
          - type: snapshot
            path: path
            snapshotPath: snapshotPath
            label: Kept
        """)


def test_every_type_is_documented():
    suggestions = completion_at("judges:\n- type: ", 16, YAML, snippets=True).suggestions()
    assert len(suggestions) == 15
    for each in suggestions:
        assert JUDGE_TYPES[each.label].__doc__ in each.documentation
    assert suggestions[0].text == "command\n  label: ${1:label}\n  command: ${2:npm test}"


@pytest.mark.parametrize("snippets", [True, False])
@pytest.mark.parametrize(
    ("name", "marked"),
    [
        (YAML, HEAD + "judges:\n  - type: ‸\n"),
        (YAML, HEAD + "judges:\n  - type:‸"),
        (YAML, HEAD + "judges:\n-   label: a\n    type: ‸ # which?\n"),
        (YAML, HEAD + "judges:\n  - ‸\n"),
        (YAML, HEAD + "judges:\n  -‸\n"),
        (YAML, HEAD + "judges:\n  ‸\n"),
        (YAML, HEAD + "judges:\n- fi‸\n- {label: b, command: make}\n"),
        (YAML, HEAD + "judges:\n  - label: a\n    command: make\n  ‸\nbaseCommit: abc\n"),
        (YAML, HEAD + "judges:\n  - {type: ‸}\n"),
        (YAML, HEAD + "judges: [‸]\n"),
        (YAML, HEAD + "judges: [\n  {‸},\n]\n"),
        (JSON, JSON_HEAD + '  "judges": [\n    ‸\n  ]\n}\n'),
        (JSON, JSON_HEAD + '  "judges": [\n    ‸\n    {"label": "b", "command": "make"}\n  ]\n}'),
        (JSON, JSON_HEAD + '  "judges": [{\n    "type": "‸"\n  }]\n}\n'),
        (JSON, JSON_HEAD + '  "judges": [{\n    "type": ‸\n    "label": "a"\n  }]\n}\n'),
        (JSON, JSON_HEAD + '  "judges": [{"type":‸}]\n}\n'),
    ],
)
def test_every_judge_snippet_is_valid_as_it_comes(name, marked, snippets):
    offered = list(check(marked, name, snippets=snippets).items())
    for kind, (label, text) in zip(JUDGE_TYPES, offered[:15], strict=True):
        assert label in (kind, f"{kind} judge")
        assert_valid(text, name)
        assert kind in [judge.type for judge in analyse(text, name).judges]


def test_two_judges_from_one_snippet_have_different_ids():
    one = check(HEAD + "judges:\n  - ‸\n")["command judge"]
    two = check(one + "  - ‸\n")["command judge"]
    judges = analyse(two, YAML, previous=analyse(one, YAML)).pack.judges
    assert [judge.id for judge in judges] == ["fix-1", "fix-2"]


def test_blanks_left_as_they_came_are_warnings():
    def left(text):
        found = analyse(text, YAML).findings
        return [text[each.start : each.end] for each in found if each.code == "placeholder"]

    judge = check(HEAD + "judges:\n  - ‸\n")["snapshot judge"]
    assert left(judge) == ["label", "path", "snapshotPath"]
    assert left(check("‸")["task pack"]) == [TITLE, PROMPT]
    assert left(HEAD + "judges: [{label: TODO lines go, command: make, env: {a: a}}]") == []


@pytest.mark.parametrize("key", ["setupCommands", "wrongSolutions", "hiddenFiles"])
def test_other_lists_offer_whole_items(key):
    offered = check(f"{HEAD}baseCommit: abc\njudges: [{{label: a, command: make}}]\n{key}:\n  ‸\n")
    assert offered
    for text in offered.values():
        assert_valid(text)


@pytest.mark.parametrize("snippets", [True, False])
@pytest.mark.parametrize(
    ("name", "marked"),
    [(YAML, "‸"), (YAML, "# A note\n---\nta‸\n"), (JSON, "‸"), (JSON, "{\n  ‸\n}"), (JSON, "{‸}")],
)
def test_an_empty_file_offers_a_whole_valid_pack(name, marked, snippets):
    analysis = analyse(check(marked, name, snippets=snippets)["task pack"], name)
    assert [found for found in analysis.findings if found.severity == "error"] == []
    assert analysis.pack.id == "fix"


def test_plain_text_has_no_snippet_syntax():
    for text in check("judges:\n  - ‸", snippets=False).values():
        assert "$" not in text


@pytest.mark.parametrize(
    "marked",
    [
        'judges:\n  - type: snapshot\n    label: "open\n    ‸\n',
        'judges:\n  - label: "open\n  - type: snapshot\n    label: "a"\n    ‸\n',
        "judges:\n  - buildArgs: [a,\n  - type: snapshot\n    label: a\n    ‸\n",
        "judges:\n  - type: snapshot\n    label: [a, {b\n    ‸\n",
        "title: 'open\njudges:\n  - type: snapshot\n    label: it's\n    ‸\n",
        "judges:\n  - type: snapshot\n      label: a\n    ‸\n",
        "judges:\n  - type: snapshot\n   label: a\n    ‸\n",
        "judges:\n  - type: snapshot\n  label: a\n    ‸\n",
        "judges:\n  - type: snapshot\n    label: a\n     ‸\n",
        "judges:\n  - type: snapshot\n\t\t\t\tlabel: a\n    ‸\n",
        "judges:\n  - type: glob\n   - type: snapshot\n     label: a\n     ‸\n",
        "judges:\n  - \n  - type: snapshot\n    label: a\n    ‸\n  -\n",
        "judges:\n  -\n    type: snapshot\n    label: a\n    ‸\n",
        "judges:\n  - type: snapshot\n    label: |\n      - type: glob\n        path: a\n    ‸\n",
        "prompt: |\n  judges:\n  - type: glob\njudges:\n  - type: snapshot\n    label: a\n    ‸\n",
        "judges:\n  - type: snapshot\n# - type: glob\n\n    label: 😀\u2028 a\n    ‸\n",
        "  judges:\n  - type: snapshot\n    label: a\n    ‸\n# The whole file is indented.",
        "judges: [{type: glob, label: b}, {type: snapshot, label: 'a, b', ‸}]",
        "judges:\n  - {type: snapshot,\n     label: a, ‸\n  - {type: glob}\n",
        '{"judges": [{"type": "glob"}, {"type":"snapshot","label":"a",‸}]}',
    ],
)
def test_broken_and_unusual_yaml_does_not_confuse_the_judge(marked):
    assert list(check(marked)) == SNAPSHOT_KEYS


@pytest.mark.parametrize(
    "earlier",
    [
        '{"label": "open},',
        '{"label": "a", "buildArgs": ["b"},',
        '{"label": "a", "env": {"A": "b"},',
        '{"label": "a"}',
        '{"label": "}]\\" {", "env": {"path": "b"}},',
    ],
)
def test_broken_json_does_not_confuse_the_judge(earlier):
    marked = f'{{"judges": [\n{earlier}\n{{"type": "snapshot",\n"‸"\n"label": "a"}}]}}'
    offered = check(marked, JSON)
    assert list(offered) == SNAPSHOT_KEYS
    assert offered["path"].endswith('\n"path": "",\n"label": "a"}]}')


def test_a_json_key_can_be_renamed():
    offered = check('{"judges": [{"type": "glob", "pa‸th": "src/**"}]}', JSON)
    assert json.loads(offered["pattern"])["judges"] == [{"type": "glob", "pattern": "src/**"}]


@pytest.mark.parametrize(
    "marked",
    [
        "prompt: |\n  Steps:\n  - type: ‸\n",
        "prompt: >-\n  judges:\n  - ‸\nid: a\n",
        "prompt: Fix the\n  bu‸\n",
        'judges:\n  - label: "two\n      ty‸ lines"\n',
        "judges:\n  - label: |\n      ‸\n",
        "judges:\n  # - type: ‸\n",
        "judges:\n  - type: glob # ‸\n",
        "judges:\n  - label: ‸\n",
        "judges:\n  - env:\n      ‸\n",
        "judges:\n  - type: json-schema\n    schema:\n      type: ‸\n",
        "x-notes:\n  - type: ‸\n",
        "judges: ‸\n",
    ],
)
def test_free_text_gets_no_suggestions(marked):
    assert check(marked) == {}


def test_the_type_may_come_through_a_chain_of_merges():
    offered = check("""
        x-base: &base
          type: snapshot
        judges:
          - &first
            <<: *base
            label: a
          - <<: *first
            ‸
        """)
    assert list(offered) == [*SNAPSHOT_KEYS, "type", "label"]


def test_aliases_complete_to_the_anchors_above():
    offered = check("""
        prompt: |
          Borrow &mut self.
        x-env: &env {A: b}
        judges:
          - env: *‸
          - &later {label: a}
        """)
    assert list(offered) == ["*env"]
