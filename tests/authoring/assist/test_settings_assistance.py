import tomllib

import pytest

from arena_ls.authoring.assist.completion import completion_at
from arena_ls.authoring.assist.surroundings import Surroundings
from arena_ls.authoring.rules.settings import check_settings
from arena_ls.settings.adapters import ADAPTERS
from tests.support.editors.cursors import TOML, check
from tests.support.editors.findings import apply_fix
from tests.support.repositories import write

CLEAN = '# Ours 😀\n[agents.fast]\nadapter = "codex"\nmodel = "gpt"\nisolated = true\n'


def problem(text):
    """The one finding, the text under it, and the document once it is fixed."""
    results = []
    for saved in (text, text.replace("\n", "\r\n"), "\ufeff" + text):
        [found] = check_settings(saved)
        fixed = apply_fix(saved, found.fixes[0]) if found.fixes else ""
        fixed = fixed.replace("\r\n", "\n").removeprefix("\ufeff")
        results.append((found.message, saved[found.start : found.end], fixed))
    assert results[0] == results[1] == results[2]
    return results[0]


@pytest.mark.parametrize(
    "text",
    [CLEAN, "", "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace(" = ", "\t=\t")],
)
def test_a_good_file_has_no_findings(text):
    assert check_settings(text) == []


@pytest.mark.parametrize(
    ("right", "wrong", "marked", "says"),
    [
        ("model", "modle", "modle", "Did you mean `model`?"),
        ("adapter", "Adapter", "Adapter", "Did you mean `adapter`?"),
        ("agents", "agent", "agent", "Did you mean `agents`?"),
        ('"codex"', '"codx"', '"codx"', "Did you mean `codex`?"),
        ('"gpt"', "“gpt”", "“", "curly"),
        ("model =", "model\u00a0=", "\u00a0", "no-break space"),
        ("model =", "model\u200b =", "\u200b", "zero width space"),
        ("model =", "model:", ":", "`key = value`"),
        ('"gpt"', "gpt", "gpt", "needs quotes"),
        ('"gpt"', '"gpt', '"gpt', "never closed"),
        ("true", "True", "True", "lower case"),
    ],
)
def test_one_slip_gives_one_finding_whose_fix_restores_the_file(right, wrong, marked, says):
    message, under, fixed = problem(CLEAN.replace(right, wrong))
    assert (under, fixed) == (marked, CLEAN)
    assert says in message


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        (f"```toml\n{CLEAN}```\n", "```toml", "code fence"),
        ("---\n" + CLEAN, "---", "document marker"),
        (CLEAN + 'model = "b"\n', 'model = "b"', "already set"),
        (CLEAN + 'command = ["C:\\Users\\me.exe"]\n', '"C:\\Users\\me.exe"', "single quotes"),
        (CLEAN + 'pass_env = [\n  "A", # one\n  "B C",\n]\n', '"B C"', "variable's name"),
        (CLEAN + 'env = { A = "1", "B C" = "2" }\n', '"B C"', "variable's name"),
        (CLEAN + 'description = """\n[agents.x]\n"""\nprovider = "p"\n', '"p"', "[providers.p]"),
        (CLEAN + "max_turns = 3\n", "max_turns", "cannot apply"),
        (CLEAN + "command = []\n", "command", "program's name"),
        (CLEAN + '[agents."gpt 5.5"]\nmodel = "a"\n', '"gpt 5.5"', "`adapter`"),
        ('agents.a.adapter = "codex"\nagents.a.model = 5\n', "5", "text in quotes"),
        ('[agents]\ncodex = { adapter = "codex" }\n', "codex", "built in"),
    ],
)
def test_a_finding_is_on_its_token(text, marked, says):
    message, under, _ = problem(text)
    assert under == marked
    assert says in message


def test_old_mac_line_ends_are_named_and_fixed():
    [found] = check_settings(CLEAN.replace("\n", "\r"))
    assert "carriage return" in found.message
    assert apply_fix(CLEAN.replace("\n", "\r"), found.fixes[0]) == CLEAN


@pytest.mark.parametrize(
    "text", ["# a\n" * 60_000, "a." * 50_000 + "b = 1", "a = " + "[" * 50_000], ids=len
)
def test_an_enormous_file_is_refused(text):
    [found] = check_settings(text)
    assert found.code in ("too-large", "toml-syntax")


def test_keys_are_those_that_the_adapter_honours_less_those_present():
    offered = check('[agents.a]\n‸\nadapter = "cursor"\n[agents.b]\nmodel = "b"\n', TOML)
    assert list(offered) == [
        *("description", "version", "model", "command", "env", "pass_env"),
        *("instructions", "files"),
    ]


@pytest.mark.parametrize(
    ("line", "paths"),
    [('instructions = ["x/‸"]', ["x/a.md", "x/b/"]), ('files = "x/‸"', ["x/b/"])],
)
def test_paths_are_offered_from_the_files_folder(tmp_path, line, paths):
    write(tmp_path, {"x/a.md": "", "x/b/c": ""})
    before, _, after = f"[agents.a]\n{line}".partition("‸")
    completion = completion_at(before + after, len(before), TOML, snippets=False)
    offered = completion.suggestions(Surroundings(tmp_path / TOML))
    assert completion.reads_repository
    assert [each.label for each in offered] == paths


@pytest.mark.parametrize(
    ("marked", "label", "expected"),
    [
        ("[agents.a]\nad‸", "adapter", 'adapter = ""'),
        ("[agents.a]\nmo‸del = 1", "model", "\nmodel = 1"),
        ("[agents.a]\npass‸", "pass_env", 'pass_env = [""]'),
        ("[agents.a]\nisolated = ‸", "true", "isolated = true"),
        ('[agents.a]\nmodel = "open\nreasoning = "h‸"', "high", 'reasoning = "high"'),
        ('[agents.a]\ncommand = ["open",\nreasoning = ‸', "low", 'reasoning = "low"'),
        ("[agents]\na = { adapter = ‸ }", "aider", '{ adapter = "aider" }'),
        ("agents.a.‸", "model", 'agents.a.model = ""'),
        ("[providers.local]\n[agents.a]\nprovider = ‸", "local", 'provider = "local"'),
        ("[agents.a]\n[pro‸]", "providers", "[providers]"),
        ('[agents.a]\nmodel = "gpt-5.5"\n[prices.‸]', "gpt-5.5", '[prices."gpt-5.5"]'),
    ],
)
def test_accepting_writes(marked, label, expected):
    assert check(marked, TOML)[label].endswith(expected)


def test_every_adapter_is_offered():
    assert list(check('[agents.a]\nadapter = "‸"', TOML)) == list(ADAPTERS)


@pytest.mark.parametrize("snippets", [True, False])
def test_whole_tables_are_valid_as_they_come(snippets):
    offered = check("‸", TOML, snippets=snippets)
    assert list(offered) == ["agents", "providers", "prices"]
    for key, text in offered.items():
        assert [found.code for found in check_settings(text)] == ["placeholder"]
        assert check_settings(text.replace(".name]", ".mine]")) == []
        assert list(tomllib.loads(text)) == [key]
