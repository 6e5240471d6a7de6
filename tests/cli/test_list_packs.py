import re

from arena_ls.pack.bundled import core_packs
from arena_ls.pack.load import load_pack
from tests.support.repositories import PROJECT, arena, arena_json


def test_lists_ten_packs_by_the_names_that_run_takes(tmp_path):
    packs = arena_json("list-packs", cwd=tmp_path)["packs"]
    assert [pack["id"] for pack in packs] == list(core_packs())
    assert len(packs) == 10
    table = arena("list-packs", cwd=tmp_path, env={"COLUMNS": "200"}).stdout
    for pack in packs:
        assert re.search(rf"core:{pack['id']} .* {re.escape(pack['title'])}", table)


def test_the_packs_validate_without_a_warning(tmp_path):
    diagnostics = arena_json("validate", *core_packs().values(), cwd=tmp_path)["diagnostics"]
    assert [each for each in diagnostics if each["severity"] != "info"] == []


def test_the_manual_names_each_packs_judge_types_and_all_are_used():
    manual = (PROJECT / "docs/reference/packs/core-packs.md").read_text(encoding="utf-8")
    used = set()
    for name, path in core_packs().items():
        types = {judge.type for judge in load_pack(path).pack.judges}
        cell = re.search(rf"^\| `{name}` .*\|(.*)\|$", manual, re.MULTILINE)[1]
        assert set(cell.split("`")[1::2]) == types, name
        used |= types
    assert len(used) == 15
