import json
import random
import sys

import pytest
from lsprotocol import types

from tests.support.samples.greeter import PACK, greeter

ERROR = types.DiagnosticSeverity.Error
AWKWARD = ["😀", "é", "\u2028", "\x85", "\x0c", "中", "\n", "\r\n", ": ", "- ", '"', "#", "x", "  "]


async def errors(editor, uri):
    return [each for each in await editor.problems(uri) if each.severity == ERROR]


async def fixes(editor, uri, where, diagnostics=()):
    context = types.CodeActionContext(diagnostics=list(diagnostics))
    params = types.CodeActionParams(editor.identify(uri), where, context)
    return await editor.text_document_code_action_async(params)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_and_edits_are_right_in_every_encoding(start_editor, tmp_path, encoding):
    editor = await start_editor(tmp_path, encoding=encoding)
    assert editor.initialization.capabilities.position_encoding == encoding
    codes = set()
    for newline in ("\n", "\r\n"):
        await check_a_typo_after_awkward_characters(editor, newline)
        codes |= await check_random_edits_against_a_fresh_open(editor, newline)
    assert len(codes) > 3, "the edits should make many kinds of mistake"


async def check_a_typo_after_awkward_characters(editor, newline):
    judge = '  - {label: "é😀 中", type: file-exists, path: a.txt}\n'
    text = PACK.replace("Greet the world", '"Greet\u2028the world"') + judge
    uri = editor.open("untitled:typo.taskpack.yaml", text.replace("\n", newline))
    assert await errors(editor, uri) == []

    editor.replace(uri, "file-exists", "file-exsts")
    [typo] = await errors(editor, uri)
    assert editor.text_at(uri, typo.range) == "file-exsts"

    [fix] = await fixes(editor, uri, typo.range)
    editor.apply(uri, fix.edit.changes[uri])
    assert editor.texts[uri] == text.replace("\n", newline)
    assert await errors(editor, uri) == []
    editor.close(uri)


async def check_random_edits_against_a_fresh_open(editor, newline):
    chance = random.Random(editor.encoding + newline)
    seen = set()
    for _ in range(6):
        text = PACK.replace("polite", "polite é😀").replace("\n", newline)
        uri = editor.open("untitled:edited.taskpack.yaml", text)
        for _ in range(8):
            text = editor.texts[uri]
            # No position lies between a CR and its LF.
            places = [at for at in range(len(text) + 1) if text[at - 1 : at + 1] != "\r\n"]
            first = chance.randrange(len(places))
            last = min(first + chance.choice([0, 0, 1, 3, 30]), len(places) - 1)
            new = "".join(chance.choices(AWKWARD, k=chance.randrange(4)))
            editor.edit(uri, places[first], places[last], new)
            edited = await editor.problems(uri)

            fresh = editor.open("untitled:fresh.taskpack.yaml", editor.texts[uri], exact=True)
            assert edited == await editor.problems(fresh), editor.texts[uri]
            editor.close(fresh)
            seen.update(each.code for each in edited)
        editor.close(uri)
    return seen


async def test_what_is_checked_and_what_is_left_alone(start_editor, tmp_path):
    editor = await start_editor(tmp_path)

    workflow = editor.open(tmp_path / "ci.yaml", "on: [push\njobs:\n\tbroken")
    assert await editor.lenses(workflow) == []

    settings = editor.open(tmp_path / "arena.toml", '[agents.mine]\nadapter = "codx"\n')
    [unknown] = await errors(editor, settings)
    assert "codex" in unknown.message
    assert unknown.range.start.line == 1

    as_json = {"id": "a", "title": "A", "prompt": "Do", "judges": [{"type": "glob", "label": "G"}]}
    in_json = editor.open(tmp_path / "a.taskpack.json", json.dumps(as_json))
    [missing] = await errors(editor, in_json)
    assert "pattern" in missing.message

    merged = PACK.replace(
        "judges:\n", "x-a: &a {type: file-exists}\nx-b: &b {<<: *a, path: b}\njudges:\n"
    )
    merged += "  - {<<: *b, label: Merged twice}\n"
    assert await errors(editor, editor.open(tmp_path / "merged.yaml", merged)) == []

    unnamed = editor.open(tmp_path / "task.yaml", "prompt: Do it\njudges: 3\n")
    assert await errors(editor, unnamed)
    editor.replace(unnamed, "prompt", "name")
    assert await editor.problems(unnamed) == []

    assert workflow not in editor.diagnostics


async def test_close_delete_and_rename_leave_nothing_stale(start_editor, tmp_path):
    broken = PACK.replace("pattern: world", "patern: world")
    editor = await start_editor(tmp_path)
    files = [tmp_path / name / "a.taskpack.yaml" for name in ("closed", "deleted", "renamed")]
    for file in files:
        file.parent.mkdir()
        file.write_text(broken, encoding="utf-8")
    closed, deleted, renamed = uris = [editor.open(file) for file in files]
    for uri in uris:
        assert await errors(editor, uri)

    editor.close(closed)
    files[1].unlink()
    editor.report_change(files[1], types.FileChangeType.Deleted)
    moved = files[2].parent.rename(tmp_path / "moved")
    rename = types.FileRename(files[2].parent.as_uri(), moved.as_uri())
    editor.workspace_did_rename_files(types.RenameFilesParams([rename]))
    await editor.until(lambda: not any(editor.diagnostics[uri] for uri in uris))

    files[1].write_text(broken, encoding="utf-8")
    editor.report_change(files[1], types.FileChangeType.Created)
    await editor.until(lambda: editor.diagnostics[deleted])
    assert not editor.diagnostics[renamed]


@pytest.mark.parametrize("watching", [True, False])
async def test_a_repository_finding_clears_when_its_cause_does(start_editor, tmp_path, watching):
    pack = greeter(tmp_path)
    patch = tmp_path / "right.patch"
    content = patch.read_bytes()
    patch.unlink()
    editor = await start_editor(tmp_path, watching=watching)
    uri = editor.open(pack)

    def missing():
        return [each for each in editor.diagnostics.get(uri, ()) if "right.patch" in each.message]

    await editor.until(missing)
    assert bool(editor.registrations) == watching
    editor.edit(uri, 0, 0, "# A comment 😀\n")
    await editor.problems(uri)
    assert [editor.text_at(uri, each.range) for each in missing()] == ["right.patch"]

    patch.write_bytes(content)
    if watching:
        editor.report_change(patch, types.FileChangeType.Created)
    await editor.until(lambda: not missing())


async def test_the_users_own_options_relax_the_command_policy(start_editor, tmp_path):
    text = PACK + "".join(
        f"  - {{type: command, label: {name}, command: {name} ps}}\n" for name in ("docker", "helm")
    )
    editor = await start_editor(tmp_path, options={"allow": ["docker"]})
    uri = editor.open("untitled:a.taskpack.yaml", text)
    await editor.problems(uri)
    refused = editor.coded(uri, "command-not-allowed")
    assert [editor.text_at(uri, each.range) for each in refused] == ["helm"]


async def test_a_failing_feature_is_contained(start_editor, tmp_path):
    faulty = (
        "import arena_ls.server.features.results.diagnostics as feature\n"
        "def register(server):\n"
        "    server.document_changed.connect(lambda document: print('stray') or 1 / 0)\n"
        "    server.diagnostics.add_source('faulty', lambda document: 1 / 0)\n"
        "    raise RuntimeError('half registered')\n"
        "feature.register = register\n"
        "from arena_ls.server.main import main\n"
        "main()\n"
    )
    editor = await start_editor(tmp_path, command=[sys.executable, "-c", faulty])
    editor.expects_bugs = True
    uri = editor.open(tmp_path / "a.taskpack.yaml", PACK.replace("title:", "titel:"))

    [typo] = await errors(editor, uri)
    assert editor.text_at(uri, typo.range) == "titel"
    [admission] = editor.coded(uri, "internal-error")
    assert "faulty" in admission.message
    assert "Run comparison" in await editor.titles(uri, 0)
    await editor.until(lambda: "The faulty checks failed" in editor.log)
    assert "stray" in editor.log
    assert "half registered" in editor.log


async def test_an_untitled_file_is_a_pack_by_its_language_and_keys(start_editor, tmp_path):
    editor = await start_editor(tmp_path)
    uri = editor.open("untitled:Untitled-1", PACK.replace("title:", "titel:"))
    assert [each.code for each in await errors(editor, uri)] == ["unknown-key"]
