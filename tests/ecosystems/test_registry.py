import subprocess
import sys
from typing import get_args

from arena_ls.ecosystems.registry import BUILDS
from arena_ls.pack.judges import CompilationJudge


def test_each_tool_of_the_compilation_judge_has_a_build():
    assert {*BUILDS, "auto"} == set(get_args(CompilationJudge.model_fields["tool"].annotation))


def test_the_registry_loads_no_recipe_and_no_test_runner():
    code = "import sys, arena_ls.ecosystems.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "arena_ls.ecosystems.go.definition" in loaded
    parts = {"recipes", "runners", "linters"}
    assert [m for m in loaded if m.startswith("arena_ls.") and parts & set(m.split("."))] == []
