import json
import os
from pathlib import Path

import pytest
import yaml

from arena_ls.errors import ArenaError
from arena_ls.pack.load import find_packs, load_pack, named_files
from arena_ls.pack.recognition import is_pack
from arena_ls.pack.syntax import limits
from tests.support.editors.findings import NAME, findings_of, with_judges, with_keys
from tests.support.repositories import write

CLEAN = with_keys("description: |\n  Café 🙂\n  two\nchangePolicy: {requireAgentChange: true}")
AS_JSON = json.dumps(yaml.safe_load(CLEAN), indent="\t", ensure_ascii=False)


def saved(tmp_path, content, name=NAME):
    return (
        write(tmp_path, {name: content if isinstance(content, bytes) else content.encode()}) / name
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "name"), [(CLEAN, NAME), (AS_JSON, "A.JSON")], ids=["yaml", "json"]
)
def test_however_it_was_saved_it_is_the_same_pack(tmp_path, text, name, encoding, newline):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    path = saved(tmp_path, (mark + text.replace("\n", newline)).encode(encoding), name)
    assert load_pack(path).pack == load_pack(Path(NAME), CLEAN).pack


@pytest.mark.parametrize(
    "text",
    [
        f"---\n{CLEAN}",
        f"# Note\n--- # here\n{CLEAN}...\n",
        f"%YAML 1.2\n---\n{CLEAN}---\n",
        f"\ufeff{CLEAN}",
        CLEAN.rstrip(),
        "".join(f"    {line}" for line in CLEAN.splitlines(keepends=True)),
        yaml.safe_dump(yaml.safe_load(CLEAN)),
        yaml.safe_dump(yaml.safe_load(CLEAN), default_flow_style=True),
        AS_JSON,
    ],
)
def test_however_it_is_laid_out_it_is_the_same_pack(text):
    assert load_pack(Path(NAME), text).pack == load_pack(Path(NAME), CLEAN).pack


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (CLEAN.replace("🙂", "").encode("cp1252"), r":6:6: The file is not UTF-8.*0xE9"),
        (CLEAN.encode("utf-16-le"), "no byte order mark"),
        (CLEAN.encode("utf-32"), "UTF-32"),
        (b"#" * (4 * limits.MAX_CHARACTERS + 1), "longer than"),
    ],
    ids=["cp1252", "utf-16", "utf-32", "huge"],
)
def test_a_file_that_cannot_be_decoded_names_the_cause(tmp_path, content, says):
    with pytest.raises(ArenaError, match=says):
        load_pack(saved(tmp_path, content))


def test_a_missing_file_or_a_folder_names_the_cause(tmp_path):
    with pytest.raises(ArenaError, match="no pack file"):
        load_pack(tmp_path / NAME)
    with pytest.raises(ArenaError, match="is a folder"):
        load_pack(tmp_path)


def test_the_error_lists_every_mistake_with_its_place():
    with pytest.raises(ArenaError) as raised:
        load_pack(Path(NAME), with_judges("- lable: A\n  command: 3"))
    assert f"{NAME}:6:5: Unknown key `lable`" in str(raised.value)
    assert f"{NAME}:7:14: `command` must be text" in str(raised.value)


def test_warnings_and_refused_commands_do_not_stop_the_loading():
    text = with_judges("- label: A\n  command: docker ps") + "notes: mine\n"
    assert load_pack(Path(NAME), text).pack.judges[0].command == "docker ps"


def test_judges_know_their_lines():
    assert load_pack(Path(NAME), CLEAN).judge_lines == {"task-1": 10, "agentarena-change-policy": 8}


def alias_bomb(use):
    levels = [f"x-{n + 1}: &a{n + 1} {use.replace('@', f'*a{n}')}" for n in range(40)]
    return "\n".join(["x-0: &a0 {k: v}", *levels])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("#" * (limits.MAX_CHARACTERS + 1), NAME),
        ("a: " + "[" * 100_000, NAME),
        ("a:\n" + "- " * 100_000, NAME),
        ("[" * 100_000, "a.json"),
        ('{"judges": [' + '{"a":' * 100_000, "a.json"),
        (alias_bomb("[@, @, @, @]"), NAME),
        (alias_bomb("{<<: [@, @], a: @, b: @}"), NAME),
        (alias_bomb("[[[@]]]"), NAME),
        (f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 100}]", NAME),
        ("judges:\n" + "- a\n" * 20_000, NAME),
        ('{"judges": [' + "1," * 20_000 + "1]}", "a.json"),
        ("judges: [" + "a," * 20_000 + "]", NAME),
    ],
    ids=lambda value: value[:12],
)
def test_a_pack_past_a_limit_is_refused(text, name):
    assert [found.code for found in findings_of(text, name)] == ["too-large"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.TaskPack.YML", "", True),
        ("a.yaml", "schemaVersion: 'agentarena.taskpack/v1'", True),
        ("a.yaml", 'prompt: "unclosed\r\njudges:\r\n', True),
        ("a.yaml", "{prompt: a, judges: []}", True),
        ("a.json", '{"prompt": "a", "judges": [', True),
        ("a.json", '{"schemaVersion": "agentarena.taskpack/v1"}', True),
        ("a.json", '{"pack": {"schemaVersion": "agentarena.taskpack/v1"}}', False),
        ("a.yaml", "jobs:\n  prompt: a\n  judges: b\n", False),
        ("a.yaml", "prompt: Ask the judges\n", False),
        ("a.md", "prompt: a\njudges: []\n", False),
    ],
)
def test_recognition(name, text, expected):
    assert is_pack(name, text) is expected


def test_packs_are_found_at_any_depth_and_in_any_state(tmp_path):
    packs = {"a/b.yaml": CLEAN, "broken.taskpack.json": "{", "old.yml": b"prompt: \xe9\njudges:"}
    write(tmp_path, {**packs, "ci.yml": "on: push", "node_modules/c.taskpack.yaml": CLEAN})
    assert find_packs(tmp_path) == [tmp_path / name for name in packs]


def test_named_files_are_known_even_in_a_broken_pack():
    text = 'title: "open\nreferenceSolution: {patch: a}\nwrongSolutions:\n- patch: b\n'
    assert named_files(NAME, text + "hiddenFiles: [{directory: c}, 3]") == ["a", "b", "c"]


@pytest.mark.skipif("ARENA_PEER_PACKS" not in os.environ, reason="ARENA_PEER_PACKS is not set")
def test_every_pack_written_for_the_original_runner_loads():
    folder = Path(os.environ["ARENA_PEER_PACKS"])
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".yaml", ".json"))
    assert files
    assert find_packs(folder) == files
    for path in files:
        written = yaml.safe_load(path.read_text(encoding="utf-8"))
        pack = load_pack(path).pack
        assert pack.prompt == written["prompt"]
        assert [judge.label for judge in pack.judges] == [j["label"] for j in written["judges"]]
