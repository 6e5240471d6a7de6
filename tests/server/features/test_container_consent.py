"""The trust dialog of a pack with a container, over real stdio."""

import json

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.repositories import write
from tests.support.samples.projects import HAS_FIX, Project

DEVCONTAINER = ".devcontainer/devcontainer.json"


async def question_before(editor, command, **arguments):
    editor.answers = ["Cancel"]
    with pytest.raises(JsonRpcException, match="not trusted"):
        await editor.execute(command, **arguments)
    return editor.questions[-1].message


async def test_a_rerun_shows_the_container_that_the_run_holds(start_editor, tmp_path):
    project = Project(tmp_path)
    project.pack(HAS_FIX)
    stored = project.run("noop")
    editor = await start_editor(project.root)
    await editor.execute("arena.rerun", run=str(stored.folder))

    manifest = stored.task_folder("task") / "task.json"
    planted = {"image": "evil", "lifecycle": [{"key": "onCreateCommand", "argv": ["rm", "a b"]}]}
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "container": planted}))
    question = await question_before(editor, "arena.rerun", run=str(stored.folder))
    assert "Container: evil" in question and "onCreateCommand: rm 'a b'" in question


async def test_a_run_shows_the_devcontainer_as_it_is_now(start_editor, tmp_path):
    project = Project(tmp_path)
    pack = project.pack(HAS_FIX, container={"devcontainer": DEVCONTAINER})
    editor = await start_editor(project.root)
    uri = editor.open(pack.path, pack.text)
    for command in ("make one", "make two"):
        write(project.root, {DEVCONTAINER: json.dumps({"image": "a", "onCreateCommand": command})})
        question = await question_before(editor, "arena.run", uri=uri, agents=["noop"])
        assert f"onCreateCommand: {command}" in question


async def test_devcontainers_are_listed_and_agreed_to_before_packs_are_made(start_editor, tmp_path):
    project = Project(tmp_path)
    editor = await start_editor(project.root)
    assert await editor.execute("arena.listDevcontainers") == {"devcontainers": []}

    refused = ".devcontainer/gpu/devcontainer.json"
    project.write({DEVCONTAINER: '{"image": "a", "onCreateCommand": "make"}'})
    project.write({refused: '{"image": "a", "runArgs": ["--gpus=all"]}'})
    usual, other = (await editor.execute("arena.listDevcontainers"))["devcontainers"]
    assert usual == {"path": DEVCONTAINER, "problem": None}
    assert other["path"] == refused and "`runArgs`" in other["problem"]

    wanted = {"commit": "HEAD", "devcontainer": DEVCONTAINER}
    assert "onCreateCommand: make" in await question_before(editor, "arena.newPack", **wanted)
    with pytest.raises(JsonRpcException, match="`runArgs`"):
        await editor.execute("arena.mine", build=1, devcontainer=refused)
