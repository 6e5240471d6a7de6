"""The commands behind a side bar, pickers and a test explorer, over real stdio."""

import json
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.support.repositories import git, write
from tests.support.samples.shop import BUGGY, FIXED, PACK, SUBJECT, shop_with_bug, shop_with_history

AGENT = f"""\
from pathlib import Path
Path("prices.py").write_text({FIXED!r})
Path("新 notes.txt").write_text("done")
Path("old.txt").unlink()
Path("huge.txt").write_text("x" * (3 << 20))
"""


def read(uri):
    return uri and Path(to_fs_path(uri)).read_text(encoding="utf-8")


def variant(name, *command):
    return (
        f'[agents.{name}]\nadapter = "command"\ncommand = {json.dumps(list(map(str, command)))}\n'
    )


async def test_packs_are_listed_from_disk_and_as_they_are_shown(start_editor, tmp_path):
    pack = shop_with_bug(tmp_path)
    write(tmp_path, {"deep/broken.taskpack.yaml": "id: [", "compose.yaml": "services: {}"})
    editor = await start_editor(tmp_path)
    editor.open(tmp_path / "compose.yaml")

    broken, saved = (await editor.execute("arena.listPacks"))["packs"]
    assert (broken["title"], bool(broken["problem"])) == ("broken.taskpack.yaml", True)
    assert (saved["id"], saved["title"], saved["problem"]) == ("discount", "Fix the discount", None)
    [judge] = saved["judges"]
    assert (judge["id"], judge["range"]["start"]["line"]) == ("percentage", 5)

    uri = editor.open(pack, "\n" + PACK.replace('"100"', '"percent"'), exact=True)
    [shown] = (await editor.execute("arena.listPacks", uri=uri))["packs"]
    assert shown["judges"][0]["range"]["start"]["line"] == 6
    assert shown["judges"][0]["fingerprint"] != judge["fingerprint"]


@pytest.mark.slow
async def test_a_run_leads_to_its_files_and_its_patch(start_editor, tmp_path):
    root = tmp_path / "my 商店"
    settings = variant("mine", sys.executable, "agent.py")
    pack = shop_with_bug(root, {"agent.py": AGENT, "arena.toml": settings, "old.txt": "old"})
    editor = await start_editor(root)
    run = await editor.execute("arena.run", uri=pack.as_uri(), agents=["mine", "noop"])
    write(root, {".arena/runs/0-damaged/run.json": "{"})

    listed = await editor.execute("arena.listRuns")
    heading, damaged = listed["runs"]
    assert (heading["summary"], heading["packs"]) == (
        "1 of 2 succeeded",
        {"discount": pack.as_uri()},
    )
    assert heading["headline"].startswith("Undecided")
    assert "cannot be read" in damaged["problem"]
    assert await editor.execute("arena.getRun", run=heading["uri"]) == run

    trial = {"run": heading["uri"], "task": "discount", "agent": "mine"}
    files = {
        each["path"]: each for each in (await editor.execute("arena.trialFiles", trial))["files"]
    }
    assert not files.pop("huge.txt")["kept"]
    versions = {
        "prices.py": (BUGGY, FIXED),
        "新 notes.txt": (None, "done"),
        "old.txt": ("old", None),
    }
    assert {path: (read(f["before"]), read(f["after"])) for path, f in files.items()} == versions
    assert all(each["kept"] for each in files.values())

    stale = await editor.execute("arena.previewPatch", trial)
    assert git(root, "diff") == ""
    write(root, {"old.txt": "edited since"})
    with pytest.raises(JsonRpcException, match="differ from the preview"):
        await editor.execute("arena.applyPatch", trial | {"digest": stale["digest"]})
    with pytest.raises(JsonRpcException, match=r"does not fit the working tree \(old.txt"):
        await editor.execute("arena.previewPatch", trial)
    assert read((root / "prices.py").as_uri()) == BUGGY

    write(root, {"old.txt": "old"})
    preview = await editor.execute("arena.previewPatch", trial)
    shown = {each["path"]: read(each["after"]) for each in preview["files"]}
    await editor.execute("arena.applyPatch", trial | {"digest": preview["digest"]})
    assert (shown["prices.py"], shown["old.txt"]) == (FIXED, None)
    for path, text in shown.items():
        assert (read((root / path).as_uri()) if (root / path).exists() else None) == text

    with pytest.raises(JsonRpcException, match="has no trial 2 of mine"):
        await editor.execute("arena.trialFiles", trial | {"repeat": 2})
    report = await editor.execute("arena.reportPage", run=run["runId"], nonce="n0nce")
    history = await editor.execute("arena.historyPage", nonce="n0nce")
    pair = {"before": run["runId"], "after": heading["uri"]}
    compared = await editor.execute("arena.comparePage", pair | {"nonce": "n0nce"})
    for page in (report["html"], history["html"], compared["html"]):
        assert 'nonce="n0nce"' in page
        assert "mine" in page
    assert (await editor.execute("arena.compare", pair))["tasks"] == ["discount"]

    export = {"runs": [run["runId"]], "format": "markdown"}
    whole, shared = [
        await editor.execute("arena.export", export | {"redact": redact})
        for redact in (False, True)
    ]
    assert whole["name"] == f"{run['runId']}.md"
    assert ("prices.py" in whole["text"], "prices.py" in shared["text"]) == (True, False)


async def test_preflight_starts_no_program_of_arena_toml_without_consent(start_editor, tmp_path):
    git_alone = tmp_path / "bin"
    git_alone.mkdir()
    shop_with_bug(tmp_path / "shop", {"arena.toml": variant("mine", sys.executable)})
    editor = await start_editor(tmp_path / "shop", env={"PATH": str(git_alone)})

    async def states(preflight):
        agents = (await editor.execute("arena.listAgents", preflight=preflight))["agents"]
        return {each["name"]: each["preflight"] and each["preflight"]["state"] for each in agents}

    assert set((await states("none")).values()) == {None}
    before = await states("trusted")
    assert (before["mine"], before["codex"], editor.questions) == (None, "missing", [])
    editor.answers = ["Cancel"]
    assert (await states("all"))["mine"] is None
    assert sys.executable in editor.questions[0].message
    assert (await states("all"))["mine"] in ("ready", "unverified")
    assert (await states("trusted"))["mine"] in ("ready", "unverified")


async def test_a_variant_is_added_to_the_file_or_to_its_unsaved_text(start_editor, tmp_path):
    shop_with_bug(tmp_path, {"arena.toml": "# Ours.\n"})
    editor = await start_editor(tmp_path)
    fields = {"adapter": "command", "command": "python 'my agent.py'"}
    added = await editor.execute("arena.addVariant", name="mine", fields=fields)
    saved = read(added["uri"])
    assert saved.startswith("# Ours.\n")
    assert saved.splitlines()[added["line"]] == "[agents.mine]"
    assert '"my agent.py"' in saved

    def apply_edit(params):
        for uri, edits in params.edit.changes.items():
            editor.apply(uri, edits)
        return types.ApplyWorkspaceEditResult(applied=True)

    editor.protocol.fm.features[types.WORKSPACE_APPLY_EDIT] = apply_edit
    uri = editor.open(tmp_path / "arena.toml", saved + "# Unsaved 🙂\n")
    await editor.execute("arena.addVariant", name="high", fields={"adapter": "codex"})
    assert editor.texts[uri] == saved + '# Unsaved 🙂\n\n[agents.high]\nadapter = "codex"\n'
    assert read(uri) == saved
    with pytest.raises(JsonRpcException, match="already has a variant"):
        await editor.execute("arena.addVariant", name="high", fields={"adapter": "codex"})


async def test_adding_a_variant_keeps_the_files_encoding(start_editor, tmp_path):
    before = "# Ours.\r\n".encode("utf-16")
    shop_with_bug(tmp_path, {"arena.toml": before})
    editor = await start_editor(tmp_path)
    await editor.execute("arena.addVariant", name="high", fields={"adapter": "codex"})
    saved = (tmp_path / "arena.toml").read_bytes()
    assert saved.startswith(before)
    assert saved.decode("utf-16").endswith('[agents.high]\r\nadapter = "codex"\r\n')


async def test_new_packs_are_valid_and_overwrite_nothing(start_editor, tmp_path):
    editor = await start_editor(shop_with_history(tmp_path))
    [commit, *_] = (await editor.execute("arena.listCommits"))["commits"]
    assert (commit["commit"], commit["subject"]) == (git(tmp_path, "rev-parse", "HEAD"), SUBJECT)
    templates = (await editor.execute("arena.listTemplates"))["templates"]
    assert "repo-health" in [each["name"] for each in templates]

    for source in ({"template": "repo-health"},) * 2 + ({"goal": "折扣", "expect": ["*.py"]},):
        await editor.execute("arena.newPack", source)
    packs = (await editor.execute("arena.listPacks"))["packs"]
    assert {each["uri"].rsplit("/")[-1]: each["problem"] for each in packs} == {
        f"{stem}.taskpack.yaml": None for stem in ("repo-health", "repo-health-2", "task")
    }
    with pytest.raises(JsonRpcException, match="needs one of"):
        await editor.execute("arena.newPack", goal="a", template="b")


@pytest.mark.slow
async def test_the_demo_keeps_the_users_edits_and_its_own_repository(start_editor, tmp_path):
    (tmp_path / "work").mkdir()
    editor = await start_editor(tmp_path / "work")
    demo = await editor.execute("arena.createDemo", uri=(tmp_path / "demo").as_uri())
    pack = Path(to_fs_path(demo["uri"]))
    pack.write_bytes(pack.read_bytes() + b"# Mine.\n")
    assert await editor.execute("arena.createDemo", uri=(tmp_path / "demo").as_uri()) == demo
    assert read(demo["uri"]).endswith("# Mine.\n")

    await editor.execute("arena.run", uri=editor.open(pack), agents=["demo-thorough"])
    [heading] = (await editor.execute("arena.listRuns"))["runs"]
    assert heading["summary"] == "1 of 1 succeeded"
    trial = {"run": heading["uri"], "task": "failing-test-fix", "agent": "demo-thorough"}
    with pytest.raises(JsonRpcException, match="not yours"):
        await editor.execute("arena.previewPatch", trial)


async def test_restricted_mode_refuses_whatever_runs_or_patches(start_editor, tmp_path):
    editor = await start_editor(tmp_path, options={"restricted": True})
    trial = {"run": "latest", "task": "discount", "agent": "mine"}
    for command, argument in {
        "arena.listAgents": {"preflight": "trusted"},
        "arena.newPack": {"commit": "HEAD"},
        "arena.previewPatch": trial,
        "arena.markTrial": trial | {"mark": "right"},
        "arena.applyPatch": trial | {"digest": ""},
    }.items():
        with pytest.raises(JsonRpcException, match="restricted mode"):
            await editor.execute(command, argument)
