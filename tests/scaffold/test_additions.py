import json

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.scaffold.additions import add_solution

START = "# Mine.\nid: sum\ntitle: Sum\nprompt: Add.\n"
END = "\n# What decides.\njudges:\n  - {type: file-exists, label: There, path: a}\n"
NEW = "sum.wrong-off-by-one.patch"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "referenceSolution:\n  patch: fix.patch  # right\n",
            f"referenceSolution:\n  patch: fix.patch  # right\nwrongSolutions:\n  - patch: {NEW}\n",
        ),
        (
            "wrongSolutions:  # bad\n# first\n- patch: a.patch # one\n",
            f"wrongSolutions:  # bad\n# first\n- patch: a.patch # one\n- patch: {NEW}\n",
        ),
        ("wrongSolutions: [] # none\n", f"wrongSolutions: [{{patch: {NEW}}}] # none\n"),
        (
            "wrongSolutions: [{patch: a.patch},]\n",
            f"wrongSolutions: [{{patch: a.patch}}, {{patch: {NEW}}},]\n",
        ),
    ],
)
@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_only_the_list_changes(tmp_path, before, after, newline, encoding):
    def saved(middle):
        return (START + middle + END).replace("\n", newline).encode(encoding)

    path = tmp_path / "sum.taskpack.yaml"
    path.write_bytes(saved(before))
    assert add_solution(path, b"patch", "wrong", "Off by one").read_bytes() == b"patch"
    assert path.read_bytes() == saved(after)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_pack_stays_json(tmp_path, indent):
    path = tmp_path / "sum.taskpack.json"
    judges = [{"type": "file-exists", "label": "There", "path": "a"}]
    pack = {"id": "sum", "title": "Sum", "prompt": "Add.", "judges": judges}
    path.write_text(json.dumps(pack, indent=indent))
    files = [add_solution(path, patch, "alternative", "x").name for patch in (b"1", b"2", b"1")]
    assert files[0] == files[2] != files[1]
    listed = [{"patch": name} for name in files[:2]]
    assert json.loads(path.read_text()) == {**pack, "alternativeSolutions": listed}


def test_a_patch_cannot_be_both_right_and_wrong(tmp_path):
    path = tmp_path / "sum.taskpack.yaml"
    path.write_text(START + END)
    add_solution(path, b"1", "alternative", "x")
    with pytest.raises(ArenaError, match=r"as a right solution, sum\.alternative-x\.patch"):
        add_solution(path, b"1", "wrong", "x")
    assert load_pack(path).pack.wrong_solutions == []


@pytest.mark.parametrize("kind", ["wrong", "alternative"])
def test_a_shared_list_is_refused_and_nothing_is_left(tmp_path, kind):
    path = tmp_path / "sum.taskpack.yaml"
    text = f"{START}wrongSolutions: &all\n  - patch: a\nalternativeSolutions: *all\n{END}"
    path.write_text(text)
    with pytest.raises(ArenaError, match="no anchor or alias"):
        add_solution(path, b"1", kind, "x")
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]


def test_a_bundled_pack_is_not_changed():
    with pytest.raises(ArenaError, match="bundled"):
        add_solution(pack_path("core:config-repair"), b"1", "wrong", "x")
