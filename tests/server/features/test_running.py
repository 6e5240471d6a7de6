import asyncio
import os
import shutil
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from arena_ls.server.server import Server
from tests.support.repositories import PROJECT, arena, git, write
from tests.support.samples.greeter import PACK, greeter

Severity = types.DiagnosticSeverity
WORLD, POLITE = 8, 13
"""The lines of the two judges."""


def failures(editor, uri):
    return {each.range.start.line: each for each in editor.coded(uri, "judge-failed")}


async def ranking(editor, uri):
    [lens] = [lens for lens in await editor.lenses(uri) if lens.data["kind"] == "ranking"]
    return lens.command.title


def saved(path):
    return types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(path.as_uri()))


async def refusal(editor, command, *argument, **keys):
    with pytest.raises(JsonRpcException) as raised:
        await editor.execute(command, *argument, **keys)
    return raised.value


async def test_a_run_from_the_lens_ends_on_the_lines_that_it_concerns(start_editor, tmp_path):
    root = tmp_path / "my répo 中"
    pack = greeter(root)
    editor = await start_editor(root)
    uri = editor.open(pack)
    editor.answers = ["demo-fast", "demo-thorough", "Start: demo-fast, demo-thorough", "Run"]

    run = await editor.click(uri, "Run comparison")

    assert run["schemaVersion"] == "arena.run/v1"
    assert run["tasks"][0]["ranking"] == ["demo-thorough", "demo-fast"]
    assert [action.title for action in editor.questions[-1].actions] == ["Run", "Cancel"]
    [reports] = editor.progress_reports.values()
    assert (reports[0].cancellable, reports[-1].kind) == (True, "end")
    assert any("demo-fast" in (report.message or "") for report in reports[1:-1])
    assert "Undecided: demo-thorough succeeded" in editor.messages[-1].message
    assert editor.events == editor.changed_results == []

    found = failures(editor, uri)
    assert {line: each.severity for line, each in found.items()} == {
        WORLD: Severity.Error,
        POLITE: Severity.Warning,
    }
    assert found[WORLD].message.startswith("demo-fast failed: ")
    assert "world" in found[WORLD].message
    for caveat in run["caveats"]:
        shown = editor.coded(uri, caveat["code"])
        assert shown and all(each.severity != Severity.Error for each in shown), caveat
    assert editor.coded(uri, "run-local")[0].severity == Severity.Hint
    assert await editor.titles(uri, WORLD) == ["Run this judge", "✗ demo-fast · ✓ demo-thorough"]
    assert (await ranking(editor, uri)).startswith("1. demo-thorough: passed (")
    assert editor.lens_refreshes
    assert (await editor.click(uri, "Rejudge"))["rejudgeOf"] == run["runId"]

    await editor.quit()
    editor = await start_editor(root)
    renamed = editor.open(pack.rename(root / "renamed.yaml"))
    await editor.until(lambda: failures(editor, renamed))
    assert failures(editor, renamed)[WORLD].message == found[WORLD].message

    editor.replace(renamed, "pattern: world", "pattern: earth")
    await editor.problems(renamed)
    assert failures(editor, renamed)[WORLD].message.startswith("Stale")
    assert failures(editor, renamed)[POLITE].severity == Severity.Warning

    await editor.execute("arena.clearResults")
    assert failures(editor, renamed) == {}
    editor.close(renamed)
    editor.open(root / "renamed.yaml")
    await editor.until(lambda: has_title(editor, renamed, "No proof yet"))
    assert failures(editor, renamed) == {}
    assert len(list((root / ".arena" / "runs").glob("*/run.json"))) == 2


async def has_title(editor, uri, title):
    return title in await editor.titles(uri, 0)


@pytest.mark.slow
async def test_trust_is_asked_once_for_what_is_shown(start_editor, tmp_path):
    pack = greeter(tmp_path)
    editor = await start_editor(tmp_path, options={"runEvents": True})
    uri = editor.open(pack, PACK + "  - {type: command, label: Unsaved, command: ls agents}\n")

    for answer in ("Cancel", None):
        editor.answers = [answer]
        declined = await refusal(editor, "arena.run", uri=uri, agents=["noisy"])
        assert declined.data == {"reason": "declined"}
        assert "Nothing was run" in declined.message
    assert "ls agents" in editor.questions[0].message
    assert "agents/noisy.py" in editor.questions[0].message
    assert not (tmp_path / ".arena").exists()

    run = await editor.execute("arena.run", uri=uri, agents=["noisy", "absent"])
    assert [judge["label"] for judge in run["trials"][0]["judges"]][-1] == "Unsaved"
    assert [trial["outcome"] for trial in run["trials"]] == ["failed", "unscored"]
    assert "out of ideas" in editor.coded(uri, "agent-failed")[0].message
    assert "no-such-agent-program" in editor.coded(uri, "unscored-trials")[0].message
    kinds = [event["kind"] for event in editor.events]
    assert (kinds[0], kinds[-1], kinds.count("trialEnded")) == ("jobStarted", "jobEnded", 2)
    assert {"stage", "runStarted", "trialStarted", "agentActed"} <= set(kinds)
    assert {"uri": uri} in editor.changed_results

    asked = len(editor.questions)
    editor.replace(uri, "Unsaved", "Relabelled")
    await editor.execute("arena.run", uri=uri, agents=["noop", "absent"])
    assert len(editor.questions) == asked

    editor.replace(uri, "ls agents", "ls -l agents")
    editor.answers = ["Cancel"]
    await refusal(editor, "arena.run", uri=uri, agents=["noisy", "absent"])
    assert "ls -l agents" in editor.questions[-1].message

    def swap_the_agent():
        write(tmp_path, {"arena.toml": '[agents.noisy]\nadapter = "command"\ncommand = ["date"]\n'})
        return "Run"

    editor.answers = [swap_the_agent, "Cancel"]
    await refusal(editor, "arena.run", uri=uri, agents=["noisy"])
    assert "runs: date" in editor.questions[-1].message


async def test_bad_input_names_its_cause(start_editor, tmp_path):
    uri = greeter(tmp_path).as_uri()
    editor = await start_editor(tmp_path)
    broken = editor.open(tmp_path / "broken.taskpack.yaml", PACK.replace("label:", "lable:"))
    untitled = editor.open("untitled:Untitled-1", PACK)
    good = {"uri": uri, "agents": ["noop"]}
    causes = [
        ({"agents": ["noop"]}, '"uri"'),
        (good | {"agents": ["demo-fsat"]}, "demo-fast"),
        (good | {"agents": []}, "agents"),
        (good | {"agents": "noop"}, "agents"),
        (good | {"repeat": 0}, "repeat"),
        (good | {"repeats": 2}, "repeats"),
        (good | {"scoreMode": "kind"}, "practical"),
        (good | {"repo": "nowhere"}, "nowhere"),
        (good | {"uri": (tmp_path / "gone.yaml").as_uri()}, "gone.yaml"),
        (good | {"uri": broken}, "lable"),
        (good | {"uri": untitled}, "Save the pack"),
        ("just a string", "one object"),
    ]
    for argument, cause in causes:
        error = await refusal(editor, "arena.run", argument)
        assert cause in error.message
        assert error.data != {"reason": "bug"}
    assert editor.questions == []
    assert "arena.run" in (await refusal(editor, "arena.walk")).message
    assert "greet-1" in (await refusal(editor, "arena.judge", uri=uri, id="greet-9")).message


async def test_nothing_runs_in_restricted_mode(start_editor, tmp_path):
    editor = await start_editor(tmp_path, options={"restricted": True})
    pack = greeter(tmp_path, PACK.replace("wrong.patch", "gone.patch"))
    git(tmp_path, "config", "core.fsmonitor", "touch hook-ran")
    uri = editor.open(pack)
    await editor.until(lambda: editor.coded(uri, "missing-file"))

    for command in ("arena.run", "arena.prove", "arena.judge"):
        assert (await refusal(editor, command, uri=uri)).data == {"reason": "restricted"}

    assert editor.questions == []
    assert not (tmp_path / ".arena").exists()
    assert not (tmp_path / "hook-ran").exists()


def test_every_command_is_in_the_manual():
    server = Server()
    server.load_features()
    manual = (PROJECT / "docs/reference/editors/commands.md").read_text(encoding="utf-8")
    commands = server.protocol.fm.commands
    assert "arena.run" in commands
    assert [name for name in commands if f"`{name}`" not in manual] == []


async def test_a_proof_goes_stale_only_after_a_change_that_matters(start_editor, tmp_path):
    editor = await start_editor(tmp_path)
    uri = editor.open(greeter(tmp_path))

    proof = await editor.click(uri, "Prove pack")

    assert proof["proven"] is True
    assert await has_title(editor, uri, "✓ Proven")
    assert "catches the defect" in await editor.titles(uri, WORLD)
    assert "guards against regressions" in await editor.titles(uri, POLITE)

    editor.replace(uri, "Stays polite", "Is still polite # as before")
    assert await has_title(editor, uri, "✓ Proven")
    editor.replace(uri, "pattern: world", "pattern: earth")
    assert await has_title(editor, uri, "Proof is stale")
    editor.replace(uri, "pattern: earth", "pattern: world")
    await editor.until(lambda: has_title(editor, uri, "✓ Proven"))

    write(tmp_path, {"more.txt": "The snapshot is another one now.\n"})
    editor.report_change(tmp_path / "more.txt", types.FileChangeType.Created)
    await editor.until(lambda: has_title(editor, uri, "Proof is stale"))
    (tmp_path / "more.txt").unlink()
    editor.report_change(tmp_path / "more.txt", types.FileChangeType.Deleted)
    await editor.until(lambda: has_title(editor, uri, "✓ Proven"))

    editor.replace(uri, "pattern: world", "pattern: earth")
    assert (await editor.execute("arena.prove", uri=uri))["proven"] is False
    assert WORLD in [each.range.start.line for each in editor.coded(uri, "proof-failed")]


async def test_one_judge_runs_on_the_working_tree(start_editor, tmp_path):
    editor = await start_editor(tmp_path, watching=False)
    uri = editor.open(greeter(tmp_path))

    judgement = await editor.click(uri, "Run this judge", WORLD)
    assert [(each["id"], each["verdict"]) for each in judgement["judges"]] == [
        ("greet-1", "failed")
    ]
    assert failures(editor, uri)[WORLD].message.startswith("The working tree failed")

    write(tmp_path, {"greeting.txt": "Hello, world\n"})
    await editor.until(lambda: not failures(editor, uri))
    assert "Stale: ✗ working tree" in await editor.titles(uri, WORLD)
    for greeting, is_current in (("Hello\n", True), ("Hello, world\n", False)):
        write(tmp_path, {"greeting.txt": greeting})
        editor.text_document_did_save(saved(tmp_path / "greeting.txt"))
        await editor.until(lambda wanted=is_current: bool(failures(editor, uri)) == wanted)

    await editor.click(uri, "Run this judge", WORLD)
    assert await editor.titles(uri, WORLD) == ["Run this judge", "✓ working tree"]


@pytest.mark.slow
async def test_verdicts_go_stale_with_what_the_judges_work_under(start_editor, tmp_path):
    pack = greeter(tmp_path, PACK + "hiddenFiles: [{directory: exam}]\n", {"exam/a.txt": "a"})
    editor = await start_editor(tmp_path)
    uri = editor.open(pack)
    run = await editor.execute("arena.run", uri=uri, agents=["demo-fast"])
    await editor.click(uri, "Run this judge", POLITE)

    async def listed():
        return (await editor.execute("arena.listPacks", uri=uri))["packs"][0]

    async def stale(command):
        return (await listed())["stale"][command]

    assert (await listed())["lastRun"] == run["runId"]
    assert await stale("run") == await stale("judge") == []

    editor.replace(uri, "hiddenFiles", "envAllowList: [CI]\nhiddenFiles")
    assert (await editor.titles(uri, POLITE))[1:] == ["Stale: ✗ demo-fast", "Stale: ✓ working tree"]
    assert await stale("judge") == ["greet-2"]
    editor.replace(uri, "envAllowList: [CI]\n", "")

    write(tmp_path, {"exam/a.txt": "stricter", "more.txt": "Work goes on."})
    editor.report_change(tmp_path / "exam" / "a.txt")
    await editor.until(lambda: failures(editor, uri)[WORLD].message.startswith("Stale, as a hid"))
    assert (await ranking(editor, uri)).startswith("Stale: 1. demo-fast")
    assert await stale("run") == ["greet-1", "greet-2"]

    write(tmp_path, {"exam/a.txt": "a"})
    editor.report_change(tmp_path / "exam" / "a.txt")
    await editor.until(lambda: failures(editor, uri)[WORLD].severity == Severity.Error)

    # The run's first judge is found by what it means, in a pack that was renamed and reordered.
    editor.close(uri)
    pack.unlink()
    wanted = {"run": run["runId"], "task": "greet", "id": "greet-1"}
    assert "is gone" in (await refusal(editor, "arena.findJudge", wanted)).message
    first = "judges:\n  - {type: file-exists, label: New, path: more.txt}\n"
    write(tmp_path, {"moved.taskpack.yaml": PACK.replace("judges:\n", first)})
    found = await editor.execute("arena.findJudge", wanted)
    assert found["uri"] == (tmp_path / "moved.taskpack.yaml").as_uri()
    assert found["range"]["start"]["line"] == WORLD + 1


@pytest.mark.slow
async def test_a_run_from_the_terminal_leads_to_the_failing_line(start_editor, tmp_path):
    test = """\
        def test_greeting():
            with open("greeting.txt") as file:
                assert "world" in file.read()
    """
    judge = "  - {type: test-result, label: Tests, critical: true, command: python -m pytest}\n"
    pack = greeter(tmp_path, PACK + judge, {"test_greeting.py": test})
    editor = await start_editor(tmp_path, watching=False)
    uri = editor.open(pack)
    await editor.problems(uri)

    await asyncio.to_thread(arena, "run", "--task", pack, "--agents", "demo-fast", cwd=tmp_path)

    failed = await editor.until(lambda: failures(editor, uri).get(editor.line_of(uri, judge)))
    place = failed.related_information[0].location
    file = Path(to_fs_path(place.uri))
    assert file.is_relative_to(os.environ["ARENA_HOME"])
    assert [each.severity for each in editor.diagnostics[place.uri]] == [Severity.Hint]
    opened = editor.open(file, exact=True)
    assert editor.text_at(opened, place.range) == 'assert "world" in file.read()'
    await editor.until(lambda: editor.diagnostics[opened][0].severity == Severity.Error)

    hover = await editor.text_document_hover_async(
        types.HoverParams(editor.identify(uri), editor.position(uri, PACK.index("file-contains")))
    )
    assert "demo-fast" in hover.contents.value.replace("\\", "")

    editor.close(uri)
    editor.close(opened)
    await editor.until(lambda: not editor.diagnostics[opened])
    editor.open(file, exact=True)
    [alone] = await editor.until(lambda: editor.diagnostics[opened])
    assert (alone.range, alone.severity) == (place.range, Severity.Error)


@pytest.mark.slow
async def test_several_packs_run_in_another_repository(start_editor, tmp_path):
    greeter(tmp_path / "code")
    first = greeter(tmp_path / "packs", files={"second.yaml": PACK.replace("id: greet", "id: two")})
    editor = await start_editor(tmp_path / "packs")
    uris = [editor.open(first), (first.parent / "second.yaml").as_uri()]
    agents = ["noop", "reference"]

    run = await editor.execute("arena.run", uris=uris, agents=agents, repeat=4, repo="../code")

    assert [trial["task"] for trial in run["trials"]] == ["greet"] * 8 + ["two"] * 8
    assert (tmp_path / "code" / ".arena" / "runs" / run["runId"]).is_dir()
    assert failures(editor, uris[0])[WORLD].message.startswith("noop failed 4 of 4")
    assert (await ranking(editor, uris[0])).endswith("reference wins this task of 2")
    assert failures(editor, uris[1])[WORLD].message.startswith("noop failed 4 of 4")

    await editor.quit()
    editor = await start_editor(tmp_path / "packs")
    await editor.until(lambda: all(failures(editor, uri) for uri in uris))
    editor.open(first)
    await editor.until(lambda: has_title(editor, uris[0], "Rerun"))
    [again] = (await editor.lenses(uris[0]))[0].command.arguments
    assert Path(again["repo"]).resolve() == tmp_path / "code"


@pytest.mark.slow
async def test_packs_that_are_not_open_show_their_last_run_until_it_goes(start_editor, tmp_path):
    others = {f"{name}.yaml": PACK.replace("id: greet", f"id: {name}") for name in ("two", "three")}
    root = tmp_path / "link"
    greeter(tmp_path / "real", files=others)
    root.symlink_to(tmp_path / "real")
    packs = [root / name for name in ("greet.taskpack.yaml", *others)]
    one, two, three = uris = [pack.as_uri() for pack in packs]
    tasks = [word for pack in packs for word in ("--task", pack)]
    await asyncio.to_thread(arena, "run", *tasks, "--agents", "noop,demo-fast", cwd=root)

    editor = await start_editor(root)
    await editor.until(lambda: all(failures(editor, uri) for uri in uris))
    assert editor.diagnostics.keys() == set(uris)
    assert failures(editor, one)[WORLD].message.startswith("noop and demo-fast failed")
    assert all(pack["lastRun"] for pack in (await editor.execute("arena.listPacks"))["packs"])

    write(root, {"two.yaml": "# Moved down.\n" + others["two.yaml"].replace(": world", ": earth")})
    editor.report_change(packs[1])
    moved = await editor.until(lambda: failures(editor, two).get(WORLD + 1))
    assert moved.message.startswith("Stale")
    packs[1].unlink()
    editor.report_change(packs[1], types.FileChangeType.Deleted)
    await editor.until(lambda: not editor.diagnostics[two])

    editor.open(packs[0])
    await editor.problems(one)
    editor.close(one)
    await editor.until(lambda: editor.published_versions[one] is None and failures(editor, one))
    later = await editor.execute("arena.run", uri=one, agents=["reference"])
    assert not failures(editor, one)
    assert failures(editor, three)
    shutil.rmtree(root / ".arena" / "runs" / later["runId"])
    await editor.until(lambda: failures(editor, one))

    await editor.execute("arena.clearResults")
    await editor.until(lambda: not any(editor.diagnostics.values()))


@pytest.mark.slow
async def test_the_demo_outside_the_workspace_keeps_its_failures(start_editor, tmp_path):
    (tmp_path / "work").mkdir()
    editor = await start_editor(tmp_path / "work")
    demo = await editor.execute("arena.createDemo", uri=(tmp_path / "demo").as_uri())
    uri = demo["uri"]
    await editor.execute("arena.run", uri=uri, agents=["demo-fast"])
    before = failures(editor, uri)
    assert before

    await editor.quit()
    editor = await start_editor(tmp_path / "work")
    assert await editor.until(lambda: failures(editor, uri)) == before


async def test_an_unreadable_last_run_is_named_and_hides_the_one_before(start_editor, tmp_path):
    editor = await start_editor(tmp_path)
    uri = editor.open(greeter(tmp_path))
    editor.answers = ["Run"]
    await editor.execute("arena.run", uri=uri, agents=["demo-fast"])
    later = tmp_path / ".arena" / "runs" / "99990101-000000-0000000"

    write(later, {"run.json": '{"schemaVersion": "arena.run/v9"}'})
    await editor.until(lambda: editor.coded(uri, "run-damaged"))
    assert "Upgrade arena-ls" in editor.coded(uri, "run-damaged")[0].message
    assert not failures(editor, uri)
    assert (await editor.titles(uri, 0))[-1] == "The last run cannot be read"

    (later / "run.json").unlink()
    await editor.until(lambda: failures(editor, uri))
    assert not editor.coded(uri, "run-damaged")
