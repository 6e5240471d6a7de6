import pytest

from arena_ls.pack.model import Pack
from arena_ls.scaffold.commits import fairness
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.commits.drafting import draft_from
from arena_ls.scaffold.commits.roles.sorting import kind_of
from tests.support.repositories import commit

SOURCE = """\
def clamp(value, ceiling=10):
    if value < 0:
        raise ValueError("negative values are refused")
    result = min(value, ceiling)
    return result
"""
TESTS = """\
from limits import clamp

def test_clamp():
    result = clamp(12, ceiling=5)
    with pytest.raises(ValueError, match="values are refused"):
        clamp(-1)
"""
FAIR = "Add clamp in limits, with a ceiling. Below zero it says: negative values are refused."


def review(change, prompt):
    return fairness.review(change, Pack(id="a", title="A", prompt=prompt))


@pytest.fixture
def change(repo):
    commit(repo, {"main.py": "# TODO: clamp\n"})
    commit(repo, {"limits.py": SOURCE, "tests/test_limits.py": TESTS})
    return read_change(repo, "HEAD")


def test_a_fair_prompt_gets_no_warning(change):
    assert review(change, FAIR) == []


@pytest.mark.parser
def test_names_and_messages_that_cannot_be_guessed_are_listed(change):
    [needed] = review(change, "Keep the numbers that people enter within sensible bounds.")
    assert needed.startswith(
        "The hidden tests need the name `clamp`, the argument or option `ceiling`, the module "
        "`limits` and the text `values are refused`, which"
    )


@pytest.mark.parametrize("leak", ["result = min(value, ceiling)", "`min(value, ceiling)`"])
def test_quoted_code_is_a_leak(change, leak):
    [warning] = review(change, f"{FAIR} Use {leak}.")
    assert "leaks the solution" in warning


def test_trailers_go_and_prose_stays():
    draft = draft_from(
        "Fix x (#4)\n\nNote: keep y.\x1b\nFixes the crash.\n\nFixes #3\nCo-authored-by: A <a@b>\n"
    )
    assert (draft.title, draft.prompt) == ("Fix x", "Fix x\n\nNote: keep y.\nFixes the crash.")


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("CHANGELOG", "document"),
        ("packages/a/CHANGES.rst", "document"),
        ("docs/api.md", "document"),
        (".changeset/a.md", "document"),
        ("app/history.py", "source"),
        ("app/prompts/system.md", "source"),
        ("requirements.txt", "source"),
        ("conftest.py", "test"),
        (".github/workflows/ci.yml", "housekeeping"),
    ],
)
def test_kinds_of_file(path, kind):
    assert kind_of(path) == kind
