"""The `toolchain` key, from the pack's text to what the user is told."""

from pathlib import Path

from arena_ls.pack.identity import judging_fingerprint
from arena_ls.pack.load import load_pack
from arena_ls.runner.consent import involved
from arena_ls.runner.request import Options
from tests.support.editors import cursors, findings

PACK = "id: a\ntitle: A\nprompt: B\njudges: [{type: file-exists, label: A, path: a}]\n"


def loaded(keys):
    return load_pack(Path("a.taskpack.yaml"), PACK + keys)


def test_a_version_is_read_as_typed_and_is_part_of_the_judging():
    packs = [loaded(f"toolchain: {{python: {each}}}").pack for each in ("3.10", "3.1")]
    assert packs[0].toolchain == {"python": "3.10"}
    assert len(set(map(judging_fingerprint, [*packs, loaded("").pack]))) == 3


def test_anything_but_a_version_is_refused():
    marked = findings.with_keys("toolchain: {node: «../18»}")
    findings.check(marked, "invalid-value", "must be one version")


def test_keys_and_versions_are_completed():
    assert {"python", "node", "java"} <= set(cursors.check("toolchain:\n  ‸"))
    assert "18" in "".join(cursors.check("toolchain:\n  node: ‸"))


def test_the_download_is_part_of_the_consent():
    lines = involved([loaded("toolchain: {node: 14}")], [], Options())
    assert lines == ["Toolchain: Node 14, downloaded if it is not installed"]
