from textwrap import dedent

import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.assist.links import alias_at, links
from arena_ls.authoring.assist.outline import outline
from arena_ls.authoring.assist.surroundings import Surroundings
from tests.support.editors.cursors import JSON, YAML
from tests.support.repositories import commit, write

pytestmark = pytest.mark.parametrize("newline", ["\n", "\r\n"])


def analysed(text, newline, name=YAML):
    return analyse(dedent(text).replace("\n", newline), name)


def linked(analysis, pack, root):
    return [
        (analysis.text[slice(*link.span)], link.file.relative_to(root).as_posix())
        for link in links(analysis, Surroundings(pack))
    ]


def test_the_outline_names_judges_and_steps_even_around_a_broken_one(newline):
    text = """
        id: fix
        setupCommands:
          - {command: npm ci, label: Install}
        judges:
          - label: Builds
            type: compilation
          - type: glob
            label: "open
          - {label: Tidy, command: make, critical: false}
        """
    identity, setup, judges = outline(analysed(text, newline))
    assert (identity.name, identity.detail) == ("id", "fix")
    assert [step.name for step in setup.children] == ["Install"]
    first, _, last = [(judge.name, judge.detail) for judge in judges.children]
    assert (first, last) == (("Builds", "compilation, critical"), ("Tidy", "command"))


def test_paths_link_from_the_repository_and_patches_from_the_pack(newline, tmp_path):
    files = ["a.txt", "web/check.js", "tests/test_a.py", "packs/fix.patch", "fix.patch"]
    commit(tmp_path, dict.fromkeys(files, ""))
    text = """
        title: a.txt
        referenceSolution: {patch: fix.patch}
        expectedChangedPaths: ["a.txt", "web/**"]
        judges:
          - {type: snapshot, path: new.txt, snapshotPath: ./a.txt}
          - {type: file-contains, pattern: a.txt}
          - {command: node check.js --fast, cwd: web}
          - type: patch-validation
            failToPassTests: [tests/test_a.py::test_one]
        """
    assert linked(analysed(text, newline), tmp_path / "packs" / YAML, tmp_path) == [
        ("fix.patch", "packs/fix.patch"),
        ("a.txt", "a.txt"),
        ("./a.txt", "a.txt"),
        ("check.js", "web/check.js"),
        ("tests/test_a.py", "tests/test_a.py"),
    ]


def test_json_packs_link_into_their_builtin_repository(newline, tmp_path):
    write(tmp_path, {"repos/shop/a.txt": "", "core/a.txt": ""})
    text = '{"repoSource": "builtin://shop",\n"judges": [{"type": "snapshot", "path": "a.txt"}]}'
    analysis = analysed(text, newline, JSON)
    assert linked(analysis, tmp_path / "core" / JSON, tmp_path) == [("a.txt", "repos/shop/a.txt")]


@pytest.mark.posix
def test_no_link_leaves_the_repository(newline, tmp_path):
    root = tmp_path / "repository"
    commit(root, {"a.txt": ""})
    write(tmp_path, {"outside.txt": ""})
    (root / "link.txt").symlink_to(tmp_path / "outside.txt")
    text = f"expectedChangedPaths:\n- ../outside.txt\n- link.txt\n- {tmp_path}/outside.txt\n"
    assert linked(analysed(text, newline), root / YAML, tmp_path) == []


def test_an_alias_leads_to_the_last_anchor_of_its_name(newline):
    analysis = analysed("x-a: &env {}\nx-b: &env {}\njudges:\n  - env: *env\n", newline)
    alias = alias_at(analysis, analysis.text.index("*env") + 2)
    assert alias.target.start == analysis.text.rindex("&env")
    assert alias_at(analysis, 0) is None
