import pytest

from arena_ls.pack.bundled import core_packs
from tests.support.repositories import arena_json


@pytest.mark.parametrize("name", core_packs())
def test_the_pack_is_proven(name, tmp_path):
    proof = arena_json("prove", f"core:{name}", cwd=tmp_path)
    assert proof["proven"], proof["problems"]
    assert proof["wrongSolutions"]
    assert not [judge for judge in proof["judges"] if judge["after"] in ("failed", "error")]
