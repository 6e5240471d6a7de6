"""No text and no cursor makes completion, hover, the outline or the settings check raise."""

import json

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.assist.completion import completion_at
from arena_ls.authoring.assist.hover import hover_at
from arena_ls.authoring.assist.outline import outline
from arena_ls.authoring.assist.structure.cursor import cursor_for_reading, syntax_of
from arena_ls.authoring.rules.settings import check_settings
from tests.support.editors.cursors import JSON, TOML, YAML

PACK = """\
id: fix
prompt: |
  - type: glob
x-base: &base {type: glob, pattern: "src/**"}
hiddenFiles:
- {commit: abc, paths: [a, 'b c']}
judges:
  - <<: *base
    label: "One 😀"
  - type: patch-validation
    env:
      A: b
    failToPassTests:
      - a::b
  - *base
"""
SEEDS = {
    YAML: PACK,
    JSON: json.dumps(yaml.safe_load(PACK), indent=1),
    TOML: '[agents.a]\nadapter = "codex"\nenv = { A = "b" }\n'
    'command = [\n "a",\n]\n[prices."a.b"]\n',
}
PIECES = [
    *"\n\r\t :-,#&*!|>'\"\\[]{}=.\ufeff\u2028\0",
    "\r\n",
    "- ",
    ": ",
    "\n  ",
    "<<: ",
    '"""',
    "type",
]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@st.composite
def damaged(draw):
    name = draw(st.sampled_from(list(SEEDS)))
    text, offset = SEEDS[name], 0
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        new = "".join(draw(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=4)))
        text = text[:start] + new + text[start + draw(st.sampled_from([0, 1, 5, 1000])) :]
        offset = start + len(new)
    return name, text, offset


@seeded
@given(damaged(), st.booleans())
def test_a_completion_replaces_part_of_the_cursors_own_line(case, snippets):
    name, text, offset = case
    if completion := completion_at(text, offset, name, snippets=snippets):
        word = completion.cursor.word
        assert 0 <= word.start <= offset <= word.end <= len(text)
        assert not {"\r", "\n"} & set(text[word.start : word.end].rstrip("\r"))
        assert all(each.label and each.text for each in completion.suggestions())
    if hover := hover_at(text, offset, name):
        assert isinstance(hover.markdown(), str)


@seeded
@given(damaged())
def test_findings_and_headings_lie_where_editors_demand(case):
    name, text, _ = case
    if name == TOML:
        assert all(0 <= found.start <= found.end <= len(text) for found in check_settings(text))
        return
    for top in outline(analyse(text, name)):
        for heading in (top, *top.children):
            assert heading.name.strip()
            assert top.span.start <= heading.span.start <= heading.selection.start
            assert heading.selection.end <= heading.span.end <= top.span.end


KEYS = st.sampled_from(["judges", "type", "env", "a b"])
VALUES = st.recursive(
    st.text("ab :#-'\"[{,", min_size=1, max_size=6),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(KEYS, inner, min_size=1, max_size=3)
    ),
    max_leaves=8,
)


def scalars(node, path=()):
    if isinstance(node, yaml.ScalarNode):
        yield path, node
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from scalars(item, (*path, None))
    else:
        for key, value in node.value:
            yield from scalars(value, (*path, key.value))


@settings(seeded, max_examples=150)
@given(st.dictionaries(KEYS, VALUES, min_size=1), st.sampled_from([False, None, True, "json"]))
def test_in_valid_text_the_cursor_is_where_a_real_parser_says(data, flow):
    name = JSON if flow == "json" else YAML
    text = (
        json.dumps(data, indent=1)
        if flow == "json"
        else yaml.dump(data, default_flow_style=flow, width=10**6)
    )
    for path, node in scalars(yaml.compose(text)):
        place = cursor_for_reading(text, node.end_mark.index, syntax_of(name)).place
        assert (tuple(step.key for step in place.lineage()[1:]), place.text) == (path, node.value)
