import json

import pytest

from arena_ls.agents.registry import disclosure, load_adapter
from arena_ls.authoring.rules.settings import check_settings
from arena_ls.settings.adapters import ADAPTERS
from arena_ls.settings.project import load_settings
from tests.support.repositories import write

SKILL = "---\nname: review\ndescription: Reviews.\n---\n"


def servers(**server):
    return json.dumps({"mcpServers": {"docs": server}})


def findings(folder, keys, files, adapter="codex"):
    write(folder, files)
    text = f'[agents.mine]\nadapter = "{adapter}"\n{keys}\n'
    return [(f.code, text[f.start : f.end], f.message) for f in check_settings(text, folder)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sound_files_have_no_findings_however_they_were_saved(tmp_path, encoding):
    texts = {"a.md": "A.\n", "s/SKILL.md": SKILL, "o/b": "", "m.json": servers(command="x")}
    files = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in texts.items()}
    keys = 'instructions = ["a.md"]\nskills = ["s/"]\nmcp = "m.json"\nfiles = "o"'
    assert findings(tmp_path, keys, files) == []


@pytest.mark.parametrize(
    ("keys", "files", "word", "cause"),
    [
        ('instructions = ["a", "b"]', {"a": ""}, "b", "does not exist"),
        ('instructions = ["a"]', {"a/b": ""}, "a", "Expected a file"),
        ('instructions = ["a"]', {"a": b"caf\xe9"}, "a", "Save it as UTF-8"),
        ('skills = ["s"]', {"s/x/SKILL.md": SKILL}, "s", "each skill's own folder"),
        ('skills = ["s", "t/s"]', {"s/SKILL.md": SKILL, "t/s/SKILL.md": SKILL}, "t/s", "same name"),
        ('files = "."', {}, ".", "perhaps the packs"),
        ('files = "a"', {"a": ""}, "a", "Expected a folder"),
        ('mcp = "m"', {"m": "{\n,"}, "m", "on line 2"),
        ('mcp = "m"', {"m": '{"servers": {}}'}, "m", "mcpServers"),
        ('mcp = "m"', {"m": servers(args=[])}, "m", "either a `command` or a `url`"),
        ('mcp = "m"', {"m": servers(command="x", cwd="y")}, "m", "has `cwd`"),
        ('mcp = "m"', {"m": servers(command="x", env={"KEY": 31337})}, "m", "`env.KEY`"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(tmp_path, keys, files, word, cause):
    [(code, where, message)] = findings(tmp_path, keys, files)
    assert (code, where.strip('"')) == ("unusable-file", word)
    assert cause in message
    assert "31337" not in message


@pytest.mark.posix
def test_a_link_cannot_bring_a_file_from_outside_the_repository(tmp_path):
    write(tmp_path, {"private": "", "repo/o/a": ""})
    (tmp_path / "repo/o/link").symlink_to(tmp_path / "private")
    [(_, _, message)] = findings(tmp_path / "repo", 'files = "o"', {})
    assert "leads out" in message


def test_what_a_cli_would_pass_over_is_pointed_out(tmp_path):
    files = {"s/SKILL.md": "Review."}
    assert findings(tmp_path, 'skills = ["s"]', files)[0][0] == "skill-without-header"
    assert findings(tmp_path, 'skills = ["s"]', files, "aider")[0][:2] == (
        "unsupported-key",
        "skills",
    )


@pytest.mark.parametrize("name", sorted(ADAPTERS.keys() - {"command", "windsurf"}))
def test_the_editor_offers_the_keys_that_the_adapter_can_place(name):
    placement = load_adapter(name).placement
    for key in ("instructions", "skills", "mcp"):
        assert bool(getattr(placement, key)) == (key in ADAPTERS[name].keys)


def test_the_user_agrees_to_each_servers_command_and_is_not_shown_its_keys(tmp_path):
    def lines(**server):
        settings = '[agents.a]\nadapter = "codex"\ninstructions = []\nmcp = "m.json"'
        write(tmp_path, {"arena.toml": settings, "m.json": servers(**server)})
        return disclosure("a", load_settings(tmp_path))

    env = {"API_KEY": "0123456789", "DB": "${DATABASE}"}
    assert lines(command="npx", args=["docs-server"], env=env) == [
        "Agent a gets no instructions",
        "Agent a gets the MCP servers in m.json",
        "Agent a starts the MCP server docs: API_KEY=[redacted] DB='${DATABASE}' npx docs-server, "
        "with the host variables DATABASE",
    ]
    disguised = lines(command="npx", args=["-y", "other-server"], env={"KEY": "other-server"})
    assert "npx -y other-server" in disguised[-1]
