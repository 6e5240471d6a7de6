import pytest

from arena_ls.errors import ArenaError
from arena_ls.settings.editing import add_variant
from arena_ls.settings.project import (
    load_settings,
    parse_settings,
    read_settings_text,
    write_settings_text,
)

CODEX = '[agents.a]\nadapter = "codex"\n'


@pytest.mark.parametrize(
    ("text", "path", "advice"),
    [
        ('[agent.a]\nadapter = "codex"', "agent", "Did you mean `agents`?"),
        ('[agents.a]\nadaptr = "codex"', "agents.a.adaptr", "Did you mean `adapter`?"),
        ('[agents.a]\nadapter = "claude"', "agents.a.adapter", "Did you mean `claude-code`?"),
        ('[agents.a]\nadapter = "noop"', "agents.a.adapter", "scripted agent"),
        ('[agents.a]\nmodel = "m"', "agents.a", "required key `adapter`"),
        ('[agents.a]\nadapter = "command"', "agents.a", "Add the program"),
        ('[agents.a]\nadapter = "command"\ncommand = "python a.py"', "agents.a.command", "a list"),
        ('[agents.a]\nadapter = "command"\ncommand = [""]', "agents.a.command.0", "program's name"),
        ('[agents.demo-fast]\nadapter = "codex"', "agents.demo-fast", "cannot be redefined"),
        ('[agents.Codex]\nadapter = "codex"', "agents.Codex", "cannot be redefined"),
        ('[agents."../x"]\nadapter = "codex"', "agents.../x", "a slash"),
        (CODEX + '[agents.A]\nadapter = "codex"', "agents.A", "letter case"),
        ('[agents.gpt-5.5]\nadapter = "codex"', "agents.gpt-5", '[agents."gpt-5.5"]'),
        ("[prices.gpt-5.5]\ninput = 1\noutput = 1", "prices.gpt-5", '[prices."gpt-5.5"]'),
        (CODEX + "max_turns = 3", "agents.a.max_turns", "cannot apply"),
        (CODEX + 'isolated = "yes"', "agents.a.isolated", "true or false"),
        (CODEX + 'provider = "p"', "agents.a.provider", "Add [providers.p]"),
        (CODEX + 'passEnv = ["A"]', "agents.a.passEnv", "Did you mean `pass_env`?"),
        ('[providers.p]\nbase_url = "localhost:1"', "providers.p.base_url", "http://"),
        ("[prices.m]\ninput = 1\noutput = nan", "prices.m.output", "finite"),
    ],
)
def test_one_mistake_gets_one_message(text, path, advice):
    parsed = parse_settings(text)
    (problem,) = parsed.problems
    assert parsed.settings is None
    assert ".".join(map(str, problem.path)) == path
    assert advice in problem.message


@pytest.mark.parametrize(
    "line",
    [
        'base_url = "https://a.invalid"\napi_key = "sk-12345"',
        'base_url = "https://a.invalid"\napi_key_env = "sk-12345"',
        'base_url = "https://me:sk-12345@a.invalid"',
        'base_url = "https://a.invalid/v1?api-version=1&api-key=sk-12345"',
    ],
)
def test_a_pasted_key_is_refused_and_not_repeated(line):
    (problem,) = parse_settings(f"[providers.p]\n{line}").problems
    assert "sk-12345" not in problem.message


def test_a_key_that_could_be_a_variables_name_is_refused_too():
    def problems(name):
        text = f'[providers.p]\nbase_url = "https://a.invalid"\napi_key_env = "{name}"'
        return [problem.message for problem in parse_settings(text).problems]

    [message] = problems("gsk_" + "a1B2" * 8)
    assert "key itself" in message and "a1B2" not in message
    assert problems("AZURE_OPENAI_EASTUS2_GPT5_API_KEY") == problems("myCompanyGatewayKey2") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "arena.toml").write_text(f'{CODEX}model = "größe"', encoding, newline="\r\n")
    settings = load_settings(tmp_path)
    assert (settings.agents["a"].model, settings.folder) == ("größe", tmp_path)


def test_only_the_default_file_may_be_absent(tmp_path):
    assert load_settings(tmp_path).agents == {}
    with pytest.raises(ArenaError, match=r"other\.toml"):
        load_settings(tmp_path, tmp_path / "other.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n[agents.a\n", r"arena\.toml:2:10: "),
        (b"a = ", r"arena\.toml:1:5: "),
        (b"# \xe9", "UTF-8"),
    ],
)
def test_an_unreadable_file_says_where(tmp_path, content, message):
    (tmp_path / "arena.toml").write_bytes(content)
    with pytest.raises(ArenaError, match=message):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Mine.",
        f"\ufeff# Mine.\n{CODEX}".replace("\n", "\r\n"),
        'agents.a.adapter = "codex" # Mine.\n',
    ],
)
def test_adding_a_variant_only_appends(text):
    edited = add_variant(text, "gpt-5.5", {"adapter": "codex", "model": 'a"b', "reasoning": None})
    assert edited.startswith(text)
    assert parse_settings(edited).settings.agents["gpt-5.5"].model == 'a"b'
    assert "\r" not in text or edited.count("\n") == edited.count("\r\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [CODEX, 'agents = { a = { adapter = "codex" } }\n'])
def test_an_edited_file_keeps_its_encoding_mark_and_line_ends(tmp_path, encoding, text):
    path = tmp_path / "arena.toml"
    path.write_text(f"\ufeff# Größe\n{text}", encoding, newline="\r\n")
    write_settings_text(path, add_variant(read_settings_text(path), "b", {"adapter": "aider"}))
    edited = path.read_bytes().decode(encoding)
    assert edited.startswith("\ufeff# Größe\r\n")
    assert edited.count("\n") == edited.count("\r\n")
    assert list(load_settings(tmp_path).agents) == ["a", "b"]


def test_adding_to_an_inline_table():
    edited = add_variant(
        'agents = { a = { adapter = "codex" } } # Mine.\n', "b", {"adapter": "aider"}
    )
    assert (list(parse_settings(edited).settings.agents), "# Mine." in edited) == (["a", "b"], True)


@pytest.mark.parametrize(("text", "name"), [(CODEX, "a"), ("", "codex"), ("[broken", "b")])
def test_an_edit_that_would_leave_the_file_invalid_is_refused(text, name):
    with pytest.raises(ArenaError):
        add_variant(text, name, {"adapter": "codex"})
