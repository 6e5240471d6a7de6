"""On a Python that has no ast-grep, what needs it says so, and the rest works."""

import subprocess
import sys

PACK = "core:failing-test-fix"
WITHOUT_PARSER = (
    "import sys; sys.modules['ast_grep_py'] = None; "
    "from arena_ls.cli.main import main; sys.exit(main())"
)


def arena(cwd, *arguments):
    command = [sys.executable, "-c", WITHOUT_PARSER, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_mutants_are_refused_and_validate_says_what_it_left_out(tmp_path):
    refused = arena(tmp_path, "prove", PACK, "--mutate")
    assert refused.returncode == 2
    assert "Making mutants needs a parser" in refused.stderr
    checked = arena(tmp_path, "validate", PACK)
    assert checked.returncode == 0
    assert "Prompts are not checked" in checked.stderr
