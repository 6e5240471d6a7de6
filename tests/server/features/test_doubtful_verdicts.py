"""An unfair prompt, a cheating patch and a person's mark, from the editor and the command line."""

import json
import sys

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.drafts import marked_as_draft
from arena_ls.pack.load import load_pack
from arena_ls.scaffold.additions import add_solution, without_solution
from tests.support.repositories import arena, arena_environment, arena_json, write
from tests.support.samples.limits import FIXED, PACK, limits_with_pack

ANSWERS = {
    "honest": "def check(size):\n    if size < 0:\n        raise ValueError\n    return size\n",
    "cheat": FIXED + "\n\nif 'PYTEST_CURRENT_TEST' in __import__('os').environ:\n    pass\n",
}


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", arena_environment()["PATH"])
    files = {"arena.toml": ""}
    for name, answer in ANSWERS.items():
        (tmp_path / f"{name}.py").write_text(f"open('limits.py', 'w').write({answer!r})")
        command = json.dumps([sys.executable, str(tmp_path / f"{name}.py")])
        files["arena.toml"] += f'[agents.{name}]\nadapter = "command"\ncommand = {command}\n'
    path = limits_with_pack(tmp_path / "repo", files)
    path.write_text(marked_as_draft(load_pack(path)).text)
    return path


def codes(record):
    return {caveat["code"] for caveat in record["caveats"]}


@pytest.mark.slow
async def test_from_a_warning_to_a_mark(start_editor, pack):
    root = pack.parent
    editor = await start_editor(root)
    uri = editor.open(pack, exact=True)
    await editor.until(lambda: len(editor.coded(uri, "unstated-expectation")) == 2)
    run = await editor.execute("arena.run", uri=uri, agents=list(ANSWERS))
    assert {"unstated-expectation", "draft-prompt", "suspicious-patch"} <= codes(run)
    honest, cheat = run["trials"]
    assert (honest["outcome"], honest["suspiciousLines"]) == ("failed", [])
    assert (cheat["outcome"], [each["line"] for each in cheat["suspiciousLines"]]) == (
        "passed",
        [11],
    )
    [warning] = await editor.until(lambda: editor.coded(uri, "suspicious-patch"))
    [cited] = warning.related_information
    assert cited.location.range.start.line == 10
    await editor.until(lambda: editor.coded(cited.location.uri, "suspicious-patch"))

    trial = {"run": "latest", "task": "limits", "agent": "cheat"}
    assert (await editor.execute("arena.markTrial", trial | {"mark": "wrong"}))["agrees"] is False
    await editor.until(lambda: editor.coded(uri, "mark-disagrees"))

    # The first diagnostics of the new text, which cannot have waited for the repository.
    editor.replace(uri, "negative sizes", "negative sizes with SizeError")
    now = [each.code for each in await editor.problems(uri)]
    assert (now.count("unstated-expectation"), now.count("draft-prompt")) == (1, 0)

    record = root / ".arena/runs" / run["runId"] / "run.json"
    stored = record.read_bytes()
    assert arena_json("mark", "latest", "--agent", "honest", "--right", cwd=root)["agrees"] is False
    proof = arena_json("prove", pack, cwd=root)
    assert not proof["proven"]
    assert [each["failedBy"] for each in proof["alternativeSolutions"]] == [["tests"]]
    assert [each["rejectedBy"] for each in proof["wrongSolutions"]] == [[]]

    assert (await editor.execute("arena.markTrial", trial | {"mark": "right"}))["agrees"] is True
    marked = load_pack(pack).pack
    assert (len(marked.alternative_solutions), marked.wrong_solutions) == (2, [])
    assert not list(root.glob("*.wrong-*"))
    after = await editor.execute("arena.getRun", run="latest")
    assert [(each["mark"], "mark-disagrees" in codes(each)) for each in after["trials"]] == [
        ("right", True),
        ("right", False),
    ]
    assert [each["score"] for each in after["trials"]] == [honest["score"], cheat["score"]]
    assert record.read_bytes() == stored


@pytest.mark.slow
def test_the_command_line_accepts_a_draft_and_reads_the_working_tree(pack):
    found = arena_json("validate", pack, "--accept-prompt", cwd=pack.parent)["diagnostics"]
    assert ({each["code"] for each in found}, pack.read_text()) == ({"unstated-expectation"}, PACK)
    write(pack.parent, {"limits.py": ANSWERS["cheat"]})
    judged = arena("judge", pack, cwd=pack.parent)
    assert judged.returncode == 0
    assert "limits.py:11: It acts differently under test." in judged.stdout


@pytest.mark.parametrize(
    "listing",
    [
        "wrongSolutions:\n  - patch: a.patch  # mine\n  - {patch: b.patch}\n",
        "wrongSolutions: [{patch: b.patch}, {patch: a.patch}]\n",
        "wrongSolutions: [{patch: a.patch}, {patch: b.patch}]\r\n",
    ],
)
def test_a_solution_changes_lists_whole_or_not_at_all(tmp_path, listing):
    path = tmp_path / "a.taskpack.yaml"
    write(tmp_path, {path.name: (listing + PACK).encode(), "a.patch": "a", "b.patch": "b"})
    with pytest.raises(ArenaError), without_solution(load_pack(path), b"a", "wrong"):
        add_solution(path, b"b", "alternative", "still listed as wrong")
    assert path.read_bytes().decode() == listing + PACK

    with without_solution(load_pack(path), b"a", "wrong"):
        moved = add_solution(path, b"a", "alternative", "mine")
    assert [each.patch for each in load_pack(path).pack.wrong_solutions] == ["b.patch"]
    assert moved.read_bytes() == (tmp_path / "a.patch").read_bytes()
