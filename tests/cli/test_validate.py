import json

import pytest

from tests.support.editors.findings import NAME, with_judges, with_keys
from tests.support.repositories import arena, commit, write

TYPO = with_judges("- type: file-exists\n  label: A\n  paht: a")


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, {"src/app.py": "", NAME: with_keys("notes: mine"), "ci.yml": "on: [push"})
    return tmp_path


def test_warnings_alone_exit_0(repository):
    result = arena("validate", NAME, "core:failing-test-fix", cwd=repository)
    assert result.returncode == 0
    assert result.stdout.endswith("Checked 2 files: no errors, 1 warning.\n")


def test_an_error_is_shown_in_its_line_and_exits_1(repository):
    write(repository, {NAME: TYPO})
    result = arena("validate", NAME, cwd=repository)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:4] == [
        f"{NAME}:8:5: error[unknown-key]: Unknown key `paht`. Did you mean `path`?",
        "  8 |     paht: a",
        "    |     ^^^^",
        "    = quick fix in the editor: Change to path",
    ]


def test_a_folder_gives_its_packs_and_its_settings_as_json(repository):
    files = {
        "arena.toml": '[agents.mine]\nadapter = "codx"\n',
        "packs/old.taskpack.yaml": b"id: a\ntitle: Caf\xe9\n",
        "packs/pinned.yaml": with_keys("baseCommit: 1234567"),
    }
    result = arena("validate", "--json", cwd=write(repository, files))
    found = json.loads(result.stdout)["diagnostics"]
    assert result.returncode == 1
    assert [(d["file"], d["line"], d["column"], d["severity"], d["code"]) for d in found] == [
        ("packs/old.taskpack.yaml", 2, 11, "error", "encoding"),
        ("packs/pinned.yaml", 5, 13, "error", "missing-commit"),
        (NAME, 5, 1, "warning", "ignored-key"),
        ("arena.toml", 2, 11, "error", "unknown-adapter"),
    ]


def test_github_annotations_escape_what_they_quote(repository):
    write(repository, {"a,b.yaml": with_keys('"50%\\n::error::": 1')})
    result = arena("validate", "--github", repository / "a,b.yaml", cwd=repository)
    annotation, _summary = result.stdout.splitlines()
    assert annotation.startswith(
        "::warning file=a%2Cb.yaml,line=5,endLine=5,col=1,endColumn=17,title=ignored-key::"
        "Unknown key `50%25\\n::error::`"
    )


def test_flags_relax_the_command_policy(repository):
    judges = "- {label: A, command: node -e 1}\n- {label: B, command: docker ps}"
    write(repository, {NAME: with_judges(judges)})
    assert "2 errors" in arena("validate", cwd=repository).stdout
    assert arena("validate", "--allow-eval", "--allow", "docker", cwd=repository).returncode == 0


def test_excerpts_show_no_secret_and_no_control_character(repository):
    secret = "ghp_" + "a1B2" * 9
    judges = f"- {{label: A, command: docker ps, env: {{T: {secret}}}}}\n- label: \x1b[2J"
    write(repository, {NAME: with_judges(judges)})
    output = arena("validate", cwd=repository).stdout
    assert "secret-in-env" in output
    assert "ghp_" not in output
    assert "\x1b" not in output


@pytest.mark.parametrize(("name", "says"), [("absent.yaml", "no pack file"), ("src", "no pack in")])
def test_nothing_to_check_exits_2(repository, name, says):
    result = arena("validate", name, cwd=repository)
    assert result.returncode == 2
    assert says in result.stderr
