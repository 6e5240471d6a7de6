import os

import pytest

from arena_ls.pack.bundled import core_packs
from tests.support.repositories import arena_json

MUTANTS = os.environ.get("ARENA_TEST_MUTANTS", "5")
WITHOUT_CODE = ("config-repair", "focused-tests")
"""Their answers are a JSON file and a file of tests."""


@pytest.mark.parametrize("name", core_packs())
def test_the_pack_passes_its_audit(name, tmp_path):
    proof = arena_json("prove", f"core:{name}", f"--max-mutants={MUTANTS}", cwd=tmp_path)
    assert proof["proven"], proof["problems"]
    assert proof["wrongSolutions"]
    assert [each["change"] for each in proof["strength"]["survivors"]] == []
    assert (proof["strength"]["mutants"] == 0) == (name in WITHOUT_CODE)
    assert not [judge for judge in proof["judges"] if judge["after"] in ("failed", "error")]
