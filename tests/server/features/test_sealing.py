import pytest
from pygls.exceptions import JsonRpcException

from tests.support.launchers import isolating_backend
from tests.support.repositories import commit, git
from tests.support.samples.projects import FIX, FIXED, HAS_FIX

pytestmark = [pytest.mark.linux, pytest.mark.slow]


@pytest.fixture
def uri(project):
    fix = commit(project.root, {"calc.py": FIXED})
    git(project.root, "remote", "add", "origin", "git@git.test:acme/calc.git")
    project.pack(HAS_FIX, baseCommit=project.head, referenceSolution={"commit": fix})
    project.config = project.root / "arena.toml"
    project.config.touch()
    project.agent("mine", FIX)
    return project.pack_path.as_uri()


async def test_an_editor_is_offered_the_seal_for_a_mined_pack(start_editor, project, uri):
    isolating_backend()
    editor = await start_editor(project.root)
    sealed = {"uri": uri, "agents": ["noop"], "network": "sealed"}
    offer = await editor.execute("arena.checkNetwork", **sealed, allowedHosts=["B.test.", "a.test"])
    assert offer == {"obstacle": None, "risk": None, "allowedHosts": ["a.test", "b.test"]}
    with pytest.raises(JsonRpcException, match=r"Write a\.test alone"):
        await editor.execute("arena.checkNetwork", **sealed, allowedHosts=["https://a.test"])

    editor.answers = ["mine", "Start sealed: mine", "Run"]
    run = await editor.execute("arena.run", uri=uri)
    assert (run["settings"]["network"], run["trials"][0]["outcome"]) == ("sealed", "passed")
    first, second, _ = (question.message for question in editor.questions)
    assert ("real fix" in first, "real fix from git.test/acme/calc" in second) == (False, True)


async def test_with_no_sandbox_it_is_not_offered_and_is_refused(start_editor, project, uri):
    editor = await start_editor(project.root, options={"sandbox": "off"})
    offer = await editor.execute("arena.checkNetwork", uri=uri, agents=["mine"])
    assert "sandbox is switched off" in offer["obstacle"]
    with pytest.raises(JsonRpcException, match=r"cannot be sealed here[^-]*$"):
        await editor.execute("arena.run", uri=uri, agents=["mine"], network="sealed")
    editor.answers = ["mine", None]
    with pytest.raises(JsonRpcException, match="no agents were chosen"):
        await editor.execute("arena.run", uri=uri)
    assert not any("sealed" in action.title for action in editor.questions[-1].actions)
