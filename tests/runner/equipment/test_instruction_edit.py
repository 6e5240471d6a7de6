import pytest

from arena_ls.agents.registry import disclosure, resolve
from arena_ls.errors import ArenaError
from arena_ls.runner.equipment.instruction_edit import InstructionEdit
from arena_ls.settings.project import load_settings
from tests.support.repositories import commit, write


def given(root, file, agent):
    """What each of the two variants lays over its workspace."""
    settings = load_settings(root)
    names = InstructionEdit.read(root, root / file, "New.\r\n").variants(agent, settings)
    return [
        {path: file and file.content.decode() for path, file in each.overlay.files.items()}
        for each in resolve(names, settings)
    ]


def test_a_file_with_no_commit_is_compared_with_its_absence(tmp_path):
    commit(tmp_path, {"a": ""})
    before, after = given(tmp_path, "sub/GEMINI.md", "gemini-cli:some-model")
    assert (before, after) == ({"sub/GEMINI.md": None}, {"sub/GEMINI.md": "New.\n"})


def test_other_line_endings_are_no_difference(tmp_path):
    commit(tmp_path, {"AGENTS.md": "Old.\nToo.\n"})
    write(tmp_path, {"AGENTS.md": "\ufeffOld.\r\nToo.\r\n".encode()})
    with pytest.raises(ArenaError, match="nothing to compare"):
        InstructionEdit.read(tmp_path, tmp_path / "AGENTS.md", None)


@pytest.mark.posix
def test_claude_code_reads_agents_md_on_an_old_snapshot_as_it_does_today(tmp_path):
    commit(tmp_path, {"AGENTS.md": "Old.\n"})
    alone = given(tmp_path, "AGENTS.md", "claude-code")[0]
    assert (alone["AGENTS.md"], alone["CLAUDE.md"]) == ("Old.\n", None)

    write(tmp_path, {"CLAUDE.md": "See @AGENTS.md.\n"})
    importing = given(tmp_path, "AGENTS.md", "claude-code")[1]
    assert importing == {"AGENTS.md": "New.\n", "CLAUDE.md": "See @AGENTS.md.\n"}

    write(tmp_path, {"CLAUDE.md": "Its own.\n"})
    with pytest.raises(ArenaError, match=r"claude-code does not read AGENTS\.md"):
        given(tmp_path, "AGENTS.md", "claude-code")

    (tmp_path / "CLAUDE.md").unlink()
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    linked = given(tmp_path, "CLAUDE.md", "claude-code")
    assert [each["CLAUDE.md"] for each in linked] == ["Old.\n", "New.\n"]


def test_a_variant_keeps_its_trust_and_one_with_its_own_instructions_is_not_offered(tmp_path):
    variants = (
        '[agents.mine]\nadapter = "command"\ncommand = ["x"]\n'
        '[agents.bare]\nadapter = "codex"\ninstructions = []\n'
    )
    commit(tmp_path, {"AGENTS.md": "Old.", "arena.toml": variants})
    settings, edit = (
        load_settings(tmp_path),
        InstructionEdit.read(tmp_path, tmp_path / "AGENTS.md", "New."),
    )
    offered = {choice.name for choice in edit.readers(settings)}
    assert offered & {"mine", "bare", "codex", "aider", "noop", "windsurf"} == {"mine", "codex"}
    assert disclosure(edit.variants("mine", settings)[1], settings) == ["Agent mine runs: x"]
