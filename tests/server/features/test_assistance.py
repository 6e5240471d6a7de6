"""Completion, hover and navigation, over real stdio."""

import pytest
from lsprotocol import types

from tests.support.editors.cursors import expand
from tests.support.repositories import commit, write

PACK = """\
id: fix
title: Fix
prompt: Fix it.
x-shared: &shared {critical: true}
judges:
  - {label: "😀 é", type: file-exists, path: src/a.py, <<: *shared}
"""


def at(editor, uri, before):
    """The request's document and position, just after this text."""
    offset = editor.texts[uri].index(before) + len(before)
    return {"text_document": editor.identify(uri), "position": editor.position(uri, offset)}


async def complete(editor, uri, before):
    params = types.CompletionParams(**at(editor, uri, before))
    answer = await editor.text_document_completion_async(params)
    return answer and {item.label: item for item in answer.items}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_a_pack_is_completed_explained_and_navigated(start_editor, tmp_path, encoding):
    commit(tmp_path, {"src/a.py": ""})
    editor = await start_editor(tmp_path, encoding=encoding)
    uri = editor.open(tmp_path / "fix.taskpack.yaml", PACK.replace("\n", "\r\n"))

    paths = await complete(editor, uri, "path: src/")
    assert list(paths) == ["src/a.py"]
    assert editor.text_at(uri, paths["src/a.py"].text_edit.range) == "src/a.py"
    editor.report_change(write(tmp_path, {"src/b.py": ""}) / "src/b.py")

    async def new_file_is_offered():
        return "src/b.py" in await complete(editor, uri, "path: src/")

    await editor.until(new_file_is_offered)

    hover = await editor.text_document_hover_async(types.HoverParams(**at(editor, uri, "file-")))
    assert "`fix-1` is **critical**:" in hover.contents.value
    assert editor.text_at(uri, hover.range) == "file-exists"

    define = editor.text_document_definition_async
    anchor = await define(types.DefinitionParams(**at(editor, uri, "*sh")))
    assert editor.text_at(uri, anchor.range) == "&shared"
    file = await define(types.DefinitionParams(**at(editor, uri, "src/")))
    params = types.DocumentLinkParams(text_document=editor.identify(uri))
    [link] = await editor.text_document_document_link_async(params)
    assert file.uri == link.target == (tmp_path / "src/a.py").as_uri()
    assert editor.text_at(uri, link.range) == "src/a.py"

    params = types.DocumentSymbolParams(text_document=editor.identify(uri))
    symbols = await editor.text_document_document_symbol_async(params)
    assert [judge.name for judge in symbols[-1].children] == ["😀 é"]

    end = len(editor.texts[uri])
    editor.edit(uri, end, end, "  - type: ")
    offered = await complete(editor, uri, "  - type: ")
    assert len(offered) == 15
    new = expand(offered["glob"].text_edit.new_text, editor.texts[uri], end + 10)
    editor.edit(uri, end + 10, end + 10, new)
    assert editor.texts[uri].endswith("glob\r\n    label: label\r\n    pattern: src/**")
    severities = [problem.severity for problem in await editor.problems(uri)]
    assert types.DiagnosticSeverity.Error not in severities


async def test_a_commit_is_listed_with_its_subject(start_editor, tmp_path):
    commit(tmp_path, {"src/a.py": ""}, "Fix eviction")
    editor = await start_editor(tmp_path)
    uri = editor.open(tmp_path / "fix.taskpack.yaml", PACK + "baseCommit: evict")
    [item] = (await complete(editor, uri, "baseCommit: evict")).values()
    listed = item.label + (item.label_details.detail if item.label_details else "")
    assert listed == item.text_edit.new_text.strip('"') + " Fix eviction"


async def test_settings_are_assisted_and_other_yaml_is_not(start_editor, tmp_path):
    editor = await start_editor(tmp_path)
    settings = editor.open(tmp_path / "arena.toml", '[agents.a]\nadapter = "codx"\n')
    [problem] = await editor.problems(settings)
    assert editor.text_at(settings, problem.range) == '"codx"'
    assert (await complete(editor, settings, '"cod'))["codex"].filter_text == '"codex'

    other = editor.open(tmp_path / "compose.yaml", "id: a\n")
    assert await complete(editor, other, "id: a\n") is None
    assert (
        await editor.text_document_hover_async(types.HoverParams(**at(editor, other, "i"))) is None
    )
