import pytest
from markdown_it import MarkdownIt

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.assist.hover import hover_at
from arena_ls.authoring.assist.surroundings import NOWHERE, Surroundings
from arena_ls.authoring.markdown import plain_text
from tests.support.editors.cursors import JSON, TOML, YAML, in_both_line_endings
from tests.support.repositories import commit

HOSTILE = "![x](http://example.invalid/x.png) <b>`**y**`"


def check(marked, name=YAML, around=NOWHERE, verdicts=()):
    def ask(text, offset):
        hover = hover_at(text, offset, name)
        judge = None if name == TOML else analyse(text, name).judge_at(offset)
        return hover.markdown(around, judge, verdicts) if hover else ""

    return in_both_line_endings(marked, ask)


@pytest.fixture(scope="module")
def around(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    commit(root, {"src/a.py": "", "package.json": '{"scripts": {"test": "vitest run"}}'}, "Start")
    commit(root, {f"src/m{n:02}.py": "" for n in range(11)}, HOSTILE)
    return Surroundings(root / YAML, test_ids=["t.py::test_a"])


def test_a_key_has_its_meaning_for_that_type_and_its_default():
    assert check("judges:\n  - minMat‸ches: 2\n    type: glob") == (
        "**minMatches**: whole number\n\nThe fewest files that pass.\n\nDefault: `1`."
    )
    assert "fewest matches" in check(
        '{"judges": [{"type": "regex-match", "minMatches": ‸2}]}', JSON
    )


def test_a_type_says_what_it_checks_and_needs():
    text = check("judges:\n  - type: file-co‸unt")
    assert "Counts the files" in text
    assert "Needs `label`, `pattern`, `equals` or `min` or `max`." in text


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        ("", "", "`fix-1` is **critical** by default"),
        ("", ", critical: true", "`fix-1` is **not critical** by default"),
        (", critical: false", "", "`fix-1` is **not critical**:"),
        (", type: test-result", ", critical: true", "`fix-1` is **critical** by default"),
    ],
)
def test_a_judge_has_the_criticality_that_the_whole_pack_gives_it(own, other, expected):
    assert expected in check(f"""
        id: fix
        judges:
          - {{label: ‸a, command: make{own}}}
          - {{label: b, command: make{other}}}
        """)


def test_a_glob_lists_its_first_files(around):
    text = check("expectedChangedPaths:\n  - src/‸*.py", around=around)
    assert text.startswith("Matches **12 files** in the working tree.\n\n- `src/a.py`\n")
    assert "- `src/m08.py`\n- and 2 more\n" in text
    assert "Where a good answer makes its changes." in text


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("baseCommit: HEAD~1\nexpectedChangedPaths: [s‸rc/**]", "Matches **1 file** at `HEAD~1`."),
        ("expectedChangedPaths: ['‸*.py']", "Matches **no file**"),
        ("expectedChangedPaths: ['‸!src/**']", "Matches **1 file**"),
        ("hiddenFiles: [{commit: HEAD~1, paths: [‸src]}]", "Matches **1 file** at `HEAD~1`."),
        ("protectedPaths: ['‸!src/**']", "Takes away **12 files**"),
        ("judges: [{type: file-exists, path: ‸./src/a.py}]", "A file in the working tree."),
        ("judges: [{cwd: ‸src/}]", "A folder of 12 files"),
        ("judges: [{type: file-exists, path: ‸new.py}]", "Not among the files"),
        (
            "judges: [{command: ‸npm test 'a b'}]",
            "Runs as `npm` `test` `a b`\n\nThe script runs `vitest run`.",
        ),
        (
            "judges: [{type: patch-validation, passToPassTests: [‸t.py::test_a]}]",
            "baseline saw this test",
        ),
        ("baseCommit: HEAD‸~1", " Start\n\nTest"),
    ],
)
def test_values_are_looked_up(around, marked, expected):
    assert expected in check(marked, around=around)


def test_nothing_is_claimed_about_files_that_cannot_be_listed(around):
    assert "Matches" not in check("baseCommit: no\nexpectedChangedPaths: [s‸rc/**]", around=around)


def test_text_from_users_and_agents_stays_text(around):
    for text in (
        check("baseCommit: ‸HEAD", around=around),
        check("judges:\n  - label: ‸a\n    command: make", verdicts=[HOSTILE]),
        check(f"judges:\n  - command: ‸echo '{HOSTILE}'", around=around),
    ):
        html = MarkdownIt().render(text)
        assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<strong>y"))
        assert HOSTILE in plain_text(text)


@pytest.mark.parametrize(
    "marked", ["prompt: |\n  ty‸pe: glob", "# i‸d: a", "unkn‸own: 1", "judges:\n  - la‸b"]
)
def test_there_is_nothing_to_say_about(marked):
    assert check(marked) == ""


def test_settings_have_hovers_too():
    assert "reasoning effort" in check('[agents.a]\nreas‸oning = "high"', TOML)
    assert check('[agents.a]\nadapter = "co‸dex"', TOML).startswith("`codex`: OpenAI's")
    assert "under the name that results show" in check("[agents.mi‸ne]", TOML)
