import json

import pytest

from arena_ls.authoring.analysis import analyse
from tests.support.editors.findings import (
    HEAD,
    NAME,
    apply_fix,
    check,
    findings_of,
    with_judges,
    with_keys,
)

JSON_PACK = """\
{
  "id": "task", "title": "Task", "prompt": "Fix it.", "expectedChangedPaths": ["src/**"],
  "judges": [
    %s
    {"type": "file-exists", "label": "There", "path": "src/app.py"}
  ]
}
"""


@pytest.mark.parametrize(
    ("judge", "says", "fixed"),
    [
        ('- label: «"Tests»\n  command: pytest', "never closed", 'label: "Tests"\n'),
        ("- label: «'Tests»\n  command: 'pytest'", "never closed", "label: 'Tests'\n"),
        ("- label: «Fix: the tests»\n  command: pytest", "holds `: `", "'Fix: the tests'"),
        ("- type: glob\n  label: A\n  pattern: «**/*.py» # all", "`*`", "'**/*.py' # all"),
        ("- type: glob\n  label: A\n  pattern: «*.py»", "starts with `*`", "'*.py'"),
        ("- type: regex-match\n  label: A\n  path: a\n  pattern: «[a-z]+»", "`[`", "'[a-z]+'"),
        ("- label: «@scope tests»\n  command: pytest", "`@`", "'@scope tests'"),
        ('- type: regex-match\n  label: A\n  path: a\n  pattern: "a«\\.»b"', "escape", "'a\\.b'"),
        ("- label: A\n  «command:»pytest", "needs a space", "command: pytest"),
        ("- {label: A, command: make}\n«-»label: B\n  command: make", "space", "- label: B"),
        ("- label: A\n  «comm»\n  command: pytest", "key: value", None),
        ("- «typ»\n  label: A\n  command: pytest", "key: value", None),
        ("- label: A\n   «command»: pytest", "indentation", None),
        ("- label: A\n «command»: pytest", "indentation", None),
        ("- label: A\n  envAllowList: «[»A, B\n  command: pytest", "never closed", None),
        ("- label: A\n  command: «*tset»", "No anchor", None),
        ("- label: A«\x07»\n  command: pytest", "U+0007", "label: A\n"),
        ("- label: A\n  command: pytest\n  «<<»: 3", "merges a map", None),
        ("- &me\n  label: A\n  x-self: «*me»", "inside the value", None),
    ],
)
def test_a_slip_in_a_judge_gives_one_message(judge, says, fixed):
    check(with_judges(judge), "syntax", says, fixed=fixed)


@pytest.mark.parametrize(
    ("keys", "says", "fixed"),
    [
        ("protectedPaths:\n  - «!tests/fixtures/**»", "`!`", "- '!tests/fixtures/**'"),
        ("protectedPaths:\n  - «*.snap»", "`*`", "- '*.snap'"),
        ("protectedPaths: [a, «**/*.snap»]", "`*`", "[a, '**/*.snap']"),
        ("x-text: &shared A\ndescription: «*shraed»", "Did you mean", "*shared"),
        ("description: |\n  One\n«two words»", "indent it further", None),
        ("«baseComm»", "key: value", None),
    ],
)
def test_a_slip_at_the_top_level_gives_one_message(keys, says, fixed):
    check(with_keys(keys), "syntax", says, fixed=fixed)


def test_a_repeated_key_is_an_error():
    check(with_keys("«title»: Again"), "duplicate-key")
    check(with_judges("- label: A\n  command: pytest\n  «label»: B"), "duplicate-key")


@pytest.mark.parametrize(
    "second", ["«label»: B\n  command: make b", "«label»: B\n  type: file-exists\n  path: b"]
)
def test_a_missing_dash_is_one_mistake(second):
    text = with_judges(f"- label: A\n  command: make a\n  {second}")
    check(text, "duplicate-key", "`-`", fixed="make a\n  - label: B")


def test_a_conflict_marker_is_named():
    text = with_judges("- label: A\n@@@\n  command: make").replace("  @@@", "«<<<<<<< HEAD»")
    check(text, "syntax", "merge conflict")


def test_a_tab_among_spaces_is_lined_up_with_the_key_above():
    text = f"{HEAD}judges:\n  - label: A\n«\t»command: pytest a\n"
    check(text, "syntax", "tab", fixed="A\n    command")


def test_a_second_document_is_an_error():
    check(with_keys("") + "«---»\nid: other\n", "syntax", "second YAML document")


def test_a_judge_that_is_indented_unlike_the_others_is_an_error():
    judge = "- {label: A, command: pytest a}\n"
    check(f"{HEAD}judges:\n   «-»{judge[1:]}  {judge}  {judge}", "syntax", "column 3")


def test_tabs_are_named_and_replaced():
    text = f"{HEAD}judges:\n«\t»- label: A\n\t\tcommand: pytest a\n"
    check(text, "syntax", "tab", fixed="judges:\n  - label: A\n    command")


@pytest.mark.parametrize("broken", ['label: "A', "label: [A", "label: A\n   path: b", "label: 'A"])
def test_a_broken_judge_does_not_hide_mistakes_above_or_below_it(broken):
    text = with_judges(f'- lable: "A"\n  command: pytest\n- {broken}\n- label: "B"\n  comand: make')
    analysis = analyse(text, NAME)
    assert [found.code for found in analysis.findings] == ["unknown-key", "syntax", "unknown-key"]
    assert analysis.judges[3].model.id == "task-4"
    assert analysis.pack is None


def test_a_broken_prompt_does_not_hide_the_judges():
    text = with_judges("- label: A\n  comand: make").replace("Fix it.", '"Fix it.')
    assert [found.code for found in findings_of(text)] == ["syntax", "unknown-key"]


@pytest.mark.parametrize(
    ("judge", "says", "fixed"),
    [
        ('{"label": "A", "command": "make"«,»},', "no `,` before", '"make"},'),
        ('{"label": "A", "command": "make"«}»', "`,` is missing", '"make"},'),
        ('{"label": "A«\\d»", "command": "make"},', "backslash", '"A\\\\d"'),
        ('{"label": "A«\t»", "command": "make"},', "must be written", '"A\\t"'),
        ('{"label": «"»A},', "not closed", None),
        ('{"label": «“»A”},', "straight double quotes", None),
        ('{«label»: "A"},', "double quotes", None),
        ('{"label": "A", "critical": «True»},', "Expected a value", None),
        ('{"label": «"\\ud83d"»},', "half a character", None),
        ("«//» the first judge", "no comments", None),
    ],
)
def test_a_slip_in_json_gives_one_message(judge, says, fixed):
    check(JSON_PACK % judge, "syntax", says, fixed=fixed, name="task.taskpack.json")


@pytest.mark.parametrize("layout", [None, 2])
def test_a_broken_json_judge_does_not_hide_the_next(layout):
    judges = [{"label": "BROKEN", "command": "make"}, {"label": "B", "comand": "make"}]
    lines = ",\n".join(json.dumps(judge, indent=layout) for judge in judges)
    text = JSON_PACK % (lines.replace("\n", "\n    ").replace('BROKEN"', "BROKEN") + ",")
    assert [found.code for found in findings_of(text, "a.json")] == ["syntax", "unknown-key"]


def test_no_break_spaces_in_the_layout_are_one_mistake():
    clean = with_judges("- label: A\n  command: pytest a")
    pasted = clean.replace("  ", "\xa0\xa0").replace("id: ", "id:\xa0")
    (found,) = findings_of(pasted)
    assert (found.code, found.start) == ("lookalike-character", 3)
    assert "no-break space" in found.message
    assert apply_fix(pasted, found.fixes[0]) == clean


def test_no_break_spaces_in_prose_are_kept():
    prose = "\xa0\xa0- key:\xa0value\xa0\nmore\xa0words\n"
    text = with_keys("description: |\n  \xa0\xa0- key:\xa0value\xa0\n  more\xa0words")
    assert analyse(text, NAME).pack.description == prose


def test_a_no_break_space_in_json_is_named():
    judge = '{"label":«\xa0»"A\xa0B", "command": "make"},'
    check(JSON_PACK % judge, "lookalike-character", fixed='"label": "A\xa0B"', name="a.json")


@pytest.mark.parametrize(
    ("judge", "says", "fixed"),
    [
        ("- type: file-exists\n  label: “A”\n  path: «“a.txt”»", "curly", "path: 'a.txt'"),
        ("- label: A\n  command: pytest -k «“»a b”", "curly quote", 'pytest -k "a b"'),
        ("- label: A\n  command: python«\xa0»-m pytest", "no-break space", "python -m"),
        ("- label: A\n  command: pytest «\u2013»quiet", "dash", None),
    ],
)
def test_lookalikes_in_exact_values_are_named(judge, says, fixed):
    check(with_judges(judge), "lookalike-character", says, fixed=fixed)


def test_a_key_that_lost_its_indentation_is_one_mistake():
    text = with_judges("- label: A\n  command: make\n  timeoutMs: 5")
    check(text.replace("    command", "«command»"), "syntax", "indentation")
    check(with_keys("changePolicy:\n«maxChangedFiles»: 1"), "unknown-key", "Indent it")
    check(with_judges("- label: A\n  command: make\n  env:\n  «PORT»: 1"), "unknown-key", "`env`")


def test_a_key_in_unreadable_text_is_not_also_missing():
    check(with_keys("").replace("title: ", "«title:»"), "syntax", fixed="title: Task")


@pytest.mark.parametrize(("text", "name"), [(with_keys(""), NAME), (JSON_PACK % "", "a.json")])
def test_markdown_fences_are_named(text, name):
    check(f"«```yaml»\n{text}```\n", "syntax", "Markdown", fixed=text, name=name)


def test_in_json_the_last_of_two_keys_wins():
    text = JSON_PACK % '{"label": "A", "command": "make", "label": "B"},'
    analysis = analyse(text, "a.json")
    assert [(f.code, f.severity) for f in analysis.findings] == [("duplicate-key", "warning")]
    assert analysis.pack.judges[0].label == "B"


def test_in_json_a_lost_closing_brace_is_one_mistake():
    judges = '\n  {\n    "label": "A",\n    "command": "make"\n  {"label": "B", "command": "make"},'
    assert [f.code for f in analyse(JSON_PACK % judges, "a.json").findings] == ["syntax"]
