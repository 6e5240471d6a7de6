import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.authoring.analysis import analyse
from arena_ls.pack.checks import reading
from tests.support.editors.findings import NAME, apply_fix, with_judges

RICH = """\
# A pack with a little of everything. 🙂
id: rich
title: "Rich: a pack"
x-shared: &shared
  timeoutMs: 500
  env: {PORT: 80}
baseCommit: 1234567
prompt: |
  Fix it.
  - type: not a judge
changePolicy:
  allowedPaths: ["src/**"]
hiddenFiles:
  - {commit: 12e4567, paths: [tests/a.py]}
setupCommands:
  - label: Install
    command: cd web && npm ci && make
judges:
  - &first
    <<: *shared
    label: Tests
    command: CI=1 pytest a.py
  - <<: *first
    id: again
  - type: regex-match
    label: 'No TODO'
    path: src/a.py
    pattern: TODO\\d+
  - {type: json-schema, label: Shape, path: a.json, schema: {type: object}}
  - type: glob
    label: Same
    patern: src/*.py
  - type: glob
    label: Same
    patern: src/*.py
"""
RICH_JSON = json.dumps(yaml.safe_load(RICH), indent=2, ensure_ascii=False)
TYPED = [
    *"\n\r\t\"'[]{}:,#|>*&!%?\\-01 \xa0\u2028\x85\ufeff\x00🙂“\ud800",
    *(
        "\n  - ",
        "\n    ",
        "\r\n",
        ": ",
        "<<: ",
        "*shared",
        "*first",
        "&shared ",
        "\n---\n",
        "!!int ",
    ),
    *(
        "judges:",
        "\njudges:\n",
        "type: ",
        "null",
        ".nan",
        "critical: true",
        "id: again",
        "[]",
        "{}",
    ),
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 5000), st.sampled_from([0, 0, 1, 3, 12, 80]), st.sampled_from(["", *TYPED])
    ),
    min_size=1,
    max_size=8,
)


def tree(node):
    children = [tree(child) for entry in node.entries.values() for child in entry]
    return (
        node.kind,
        node.start,
        node.end,
        node.text,
        node.broken,
        children,
        [*map(tree, node.items)],
    )


def everything(analysis):
    document = analysis.document
    judges = [(j.id, j.type, j.label, j.start, j.end, j.head, j.model) for j in analysis.judges]
    root = document.root and tree(document.root)
    return analysis.findings, analysis.pack, judges, root, document.aliases


def assert_sane(analysis):
    for found in analysis.findings:
        assert 0 <= found.start <= found.end <= len(analysis.text), found
        for fix in found.fixes:
            analyse(apply_fix(analysis.text, fix), analysis.name, previous=analysis)
    if analysis.pack is None:
        assert any(found.severity == "error" for found in analysis.findings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "name"), [(RICH, NAME), (RICH_JSON, "a.json")], ids=["yaml", "json"]
)
@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(edits=EDITS)
def test_after_any_edits_the_cache_gives_what_a_fresh_analysis_gives(text, name, edits):
    cached = analyse(text, name)
    for at, removed, typed in edits:
        at %= len(text) + 1
        text = text[:at] + typed + text[at + removed :]
        cached = analyse(text, name, previous=cached)
        assert everything(cached) == everything(analyse(text, name))
        assert_sane(cached)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    text=st.lists(st.sampled_from(TYPED) | st.text(max_size=3), max_size=25).map("".join),
    start=st.sampled_from(
        ["", "id: ", "judges:\n  - ", "judges:\n- type: glob\n  ", '{"judges": [']
    ),
    name=st.sampled_from([NAME, "a.json"]),
)
def test_no_text_raises(text, start, name):
    assert_sane(analyse(start + text, name))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text("ab :-#'\"\n\\é🙂|*", max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(
    values=st.lists(VALUES, min_size=1, max_size=3), style=st.sampled_from([None, '"', "|", ">"])
)
def test_reading_in_pieces_gives_back_what_another_library_wrote(values, style):
    data = {"a": values[0], "judges": [{"a": value} for value in values], "b": values[-1]}
    written = yaml.safe_dump(data, default_style=style, allow_unicode=True, width=10)
    assert analyse(written, NAME).document.root.value == data
    assert analyse(json.dumps(data, indent=1), "a.json").document.root.value == data


def test_an_edit_checks_only_the_judge_that_changed(monkeypatch):
    judges = "".join(f"- <<: *shared\n  label: Judge {number}\n" for number in range(50))
    text = "x-shared: &shared {command: make}\n" + with_judges(judges)
    before = analyse(text, NAME)
    checked, read_judge = [], reading.read_judge
    monkeypatch.setattr(
        reading, "read_judge", lambda node: checked.append(node) or read_judge(node)
    )
    after = analyse("# Moved\n" + text.replace("Judge 7", "Judge seven"), NAME, previous=before)
    assert [node.value["label"] for node in checked] == ["Judge seven"]
    assert after.pack.judges[7].label == "Judge seven"


def test_judges_and_keys_have_their_places():
    analysis = analyse(RICH, NAME)
    regex = analysis.judge_at(RICH.index("TODO\\d"))
    assert (regex.id, regex.type, regex.label) == ("rich-3", "regex-match", "No TODO")
    assert RICH[slice(*regex.head)] == "type: regex-match"
    assert RICH[regex.start : regex.end].endswith("TODO\\d+")
    assert analysis.judge_at(0) is None
    title = analysis.keys["title"].value
    assert RICH[title.start : title.end] == '"Rich: a pack"'
    alias = analysis.document.aliases[0]
    assert (RICH[alias.start : alias.end], RICH[slice(*alias.target)]) == ("*shared", "&shared")


def test_a_judge_keeps_its_id_while_it_is_broken():
    analysis = analyse(with_judges('- id: mine\n  label: "Half\n  command: make'), NAME)
    assert (analysis.judges[0].id, analysis.judges[0].model) == ("mine", None)
