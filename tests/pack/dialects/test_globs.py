"""The dialect by example. tests/e2e/judges/test_picomatch.py compares it with the original."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.pack.dialects.globs import glob_problem, is_literal, matches, matches_any, matching


@pytest.mark.parametrize(
    ("glob", "hits", "misses"),
    [
        ("*.ts", ["a.ts", ".a.ts"], ["src/a.ts", "a.TS", "a.ts\n"]),
        ("**/*.ts", ["a.ts", ".github/a/b.ts"], ["a.tsx"]),
        ("src/**", ["src", "src/a/b"], ["srcs/a"]),
        ("src", ["src"], ["src/a"]),
        ("./src/*", ["src/a"], ["src/a/b"]),
        ("/src/*", [], ["src/a"]),
        ("a/**/b", ["a/b", "a/x/y/b"], ["a/xb"]),
        ("{a,{b,c}}.js", ["c.js"], ["d.js"]),
        ("v{1..3}", ["v2"], ["v4"]),
        ("{a}", ["{a}"], ["a"]),
        ("(a|b).js", ["b.js"], ["ab.js"]),
        ("!(*.d).ts", ["a.ts"], ["a.d.ts"]),
        ("!src/**", ["docs/a"], ["src/a"]),
        ("[^a]", ["b"], ["a", "/"]),
        ("[!a]", ["a", "!"], ["b"]),
        ("app/[id]/*", ["app/[id]/page", "app/i/page"], ["app/id/page"]),
        ("app/(shop)/[...all].tsx", ["app/(shop)/[...all].tsx"], ["app/shop/all.tsx"]),
        ("[[:digit:]]?", ["1a"], ["a1", "1/"]),
        ("c++/\\*", ["c++/*"], ["c++/a"]),
        ("{a,b}" * 40, ["ab" * 20], ["ab" * 21]),
    ],
)
def test_dialect(glob, hits, misses):
    assert matching(glob, hits + misses) == hits
    assert [path for path in hits + misses if matches(glob, path)] == hits


def test_a_negated_glob_takes_nothing_from_the_others():
    assert matches_any(["src/**", "!src/a"], "src/a")
    assert not matches_any([], "src/a")


def test_literal_globs():
    assert is_literal("src/c++/a b.py")
    assert not any(map(is_literal, ["*.py", "a?", "[a]", "{a,b}", "!a", "./a", "(a|b)"]))


@pytest.mark.parametrize(
    ("glob", "advice"),
    [
        ("/src/**", "absolute"),
        ("../a", "`..`"),
        ("src/", "`src/**`"),
        ("src\\lib", "`/`"),
        ("*.{ts,js", "`{` is never closed"),
        ("[z-a]", "not a valid glob"),
        ("(" * 5000, "too deeply"),
    ],
    ids=lambda text: text[:12],
)
def test_problems(glob, advice):
    assert advice in glob_problem(glob)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text("ab/*?!+@()[]{},|\\^-.:&~", max_size=12), st.text("ab/.", max_size=6))
@pytest.mark.filterwarnings("error")
def test_any_text_is_answered_without_a_crash(glob, path):
    glob_problem(glob)
    assert matches(glob, glob)
    assert matches(glob, path) == bool(matching(glob, [path]))
