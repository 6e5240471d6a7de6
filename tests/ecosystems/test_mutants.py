import pytest

from arena_ls.ecosystems.mutation.mutants import in_order, mutants_of
from arena_ls.ecosystems.mutation.source import same_behaviour

pytestmark = pytest.mark.parser

C_BODY = "if (a < 3 && b) { g(); } return a;"
FUNCTIONS = {
    "a.py": "def f(a, b):\n    if a < 3 and b:\n        g()\n    return a\n",
    "a.js": f"function f(a, b) {{ {C_BODY} }}",
    "a.ts": f"function f(a: number, b: boolean): number {{ {C_BODY} }}",
    "a.go": "package a\nfunc f(a int, b bool) int {\n\tif a < 3 && b {\n\t\tg()\n\t}\n}\n",
    "a.rs": "fn f(a: u8, b: bool) -> u8 { if a < 3 && b { g(); } a }",
    "A.java": f"class A {{ int f(int a, boolean b) {{ {C_BODY} }} }}",
    "a.c": f"int f(int a, int b) {{ {C_BODY} }}",
    "a.cpp": f"int f(int a, bool b) {{ {C_BODY} }}",
}


def mutants(path, after, before=""):
    return mutants_of(path, before.encode(), after.encode())


def summaries(path, after, before=""):
    return [each.change.summary for each in mutants(path, after, before)]


@pytest.mark.parametrize("path", FUNCTIONS)
def test_every_language_gets_the_same_mistakes(path):
    assert [each.replace(" and ", " && ") for each in summaries(path, FUNCTIONS[path])] == [
        "`a < 3 && b` is never true",
        "`a < 3 && b` is always true",
        "`a < 3` is dropped from `a < 3 && b`",
        "`b` is dropped from `a < 3 && b`",
        "`a < 3` becomes `a <= 3`",
        "`a < 3` becomes `a < 2`",
    ]
    assert all(each.parses() for each in mutants(path, FUNCTIONS[path]))


@pytest.mark.parametrize(
    ("path", "code", "mutated"),
    [
        ("a.py", 'x = {"é", "b"}', 'x = { "b"}'),
        ("a.py", 're.compile(r"[a-z_]+$")', 're.compile(r"[a-z]+$")'),
        ("a.py", 're.compile("(a|b|c)")', 're.compile("(a|c)")'),
        ("a.py", "x = s.strip().lower()", "x = s.lower()"),
        ("a.py", 'x = s.strip("ab")', 'x = s.strip("a")'),
        ("a.py", "x = a if b else c", "x = a if False else c"),
        ("a.py", "def f(x):\n    x = g(x)\n", "def f(x):\n    pass\n"),
        ("a.js", "x = /^a/i", "x = /^a/"),
        ("a.js", "x = a ?? b", "x = a || b"),
        ("a.go", "func f() error { return err }", "func f() error { return nil }"),
        ("a.go", "func f() { switch a { case 1, 2: } }", "func f() { switch a { case 1: } }"),
        ("a.rs", "fn f() { for i in a..b {} }", "fn f() { for i in a..=b {} }"),
        ("A.java", "class A { Set a = Set.of(b, c); }", "class A { Set a = Set.of(b); }"),
    ],
)
def test_plausible_mistakes(path, code, mutated):
    assert mutated in [each.text for each in mutants(path, code)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", '"""Doc."""\n# a < 1\nlog.debug("a %s", b + 1)\nx: Literal[1]\nassert a < 1'),
        ("a.py", "if a > 1:\n    self.logger.info(a)\n"),
        ("a.ts", "console.log(a + 1); type A = 1 | true; let b: [1, 2];"),
        ("a.go", 'package a\nfunc f() { log.Printf("%d", a+1) }'),
        ("a.rs", 'fn f() { debug!("{}", 1); }\n#[cfg(test)]\nmod tests {\nfn g() { h(1 + 2); }\n}'),
        ("A.java", 'class A { void f() { LOG.warn("a", 1 + 2); } }'),
        ("a.c", 'void f() { fprintf(stderr, "%d", a + 1); }'),
        ("a.json", "[1, 2]"),
    ],
)
def test_what_is_not_behaviour_is_left_alone(path, code):
    assert summaries(path, code) == []


@pytest.mark.parametrize(
    ("path", "code", "equivalent"),
    [
        ("a.js", "x = a > b ? a : b", ">="),
        ("a.py", "if a > b:\n    b = a\n", ">="),
        ("a.rs", "fn f() -> bool { if a != b { return a < b; } c }", "<="),
        ("a.py", 'if a:\n    raise ValueError("bad")\n', "bad"),
    ],
)
def test_harmless_changes_are_not_made(path, code, equivalent):
    found = summaries(path, code)
    assert found
    assert not any(equivalent in each for each in found)


def test_only_what_the_patch_changes_is_mutated():
    before = "a = 1\nf(quiet=True)\n"
    assert summaries("a.py", "a = 1\nx = f(quiet=True, deep=False)\n", before) == [
        "`deep=False` is dropped from `f(quiet=True, deep=False)`",
        "`deep=False` becomes `deep=True`",
    ]


def test_a_pattern_that_the_patch_only_carries_over_is_left_alone():
    before = "x = s.match(/^[ab]+$/i)"
    assert summaries("a.js", "x = t.match(/^[ab]+$/i)", before) == [
        "`x = t.match(/^[ab]+$/i)` is removed"
    ]
    assert "`a` is dropped from `[abc]`" in summaries("a.js", "x = s.match(/^[abc]+$/i)", before)
    assert summaries("a.py", 'x = re.match("a+$", t)', 'x = re.match("a+$", s)') == []


@pytest.mark.parametrize(
    ("code", "is_a_step"),
    [
        ("fn f() { g() }", True),
        ("fn f() { unsafe { g() } }", True),
        ("fn f() -> u8 { unsafe { g() } a }", True),
        ("fn f() -> u8 { for a in b { g() } a }", True),
        ("fn f() -> u8 { match a { A => g(), _ => {} } a }", True),
        ("fn f() { if a { b; } else { g() } }", True),
        ("fn f() -> u8 { g() }", False),
        ("fn f() -> u8 { unsafe { g() } }", False),
        ("fn f() { let a = unsafe { g() }; }", False),
        ("fn f() { match g() { _ => {} } }", False),
        ("fn f() { let a = || { g() }; }", False),
    ],
)
def test_a_step_in_rust_needs_no_semicolon(code, is_a_step):
    assert (code.replace("g()", "()") in [each.text for each in mutants("a.rs", code)]) == is_a_step


def test_ids_survive_shifted_lines_and_tell_equal_lines_apart():
    code = "a = b < c\na = b < c\n"
    ids = [each.id for each in mutants("a.py", code)]
    assert len(set(ids)) == 2
    assert [
        each.id for each in mutants("a.py", f"\ufeff# New.\n{code}".replace("\n", "\r\n"))
    ] == ids


def test_each_line_gets_a_mutant_before_any_gets_two():
    found = in_order(mutants("a.py", "a = [b, c, d, e, f]\ng = h + i\nj = True\n"))
    assert sorted(each.line for each in found[:3]) == [1, 2, 3]


def test_a_file_that_is_not_utf_8_keeps_its_bytes():
    [mutant] = mutants_of("a.py", b"", b"# \xe9\na = True\n")
    assert mutant.content == b"# \xe9\na = False\n"


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ('def f(a: int) -> None:\n    """Doc."""\n    if a:\n        g()  # Why.\n    h()\n', True),
        ("def f(a):\n    log.info(a)\n    if a:\n        g()\n    h()\n", True),
        ("def f(a):\n    if a:\n        g()\n        h()\n", False),
    ],
)
def test_same_behaviour(other, same):
    code = b"def f(a):\n    if a:\n        g()\n    h()\n"
    assert same_behaviour("a.py", code, other.encode()) == same
