"""What hidden tests need that an agent cannot know, in each language."""

from textwrap import dedent

import pytest

from arena_ls.repository.fairness.expectation import unstated
from arena_ls.repository.fairness.needs import HiddenWork, expectations
from arena_ls.repository.patches.revisions import Revision

pytestmark = pytest.mark.parser


def needed(source, tests, *, before=None, prompt="", listed=()):
    before = before or {}

    def revisions(files):
        return tuple(Revision(p, before.get(p, "\n"), dedent(text)) for p, text in files.items())

    def search(strings):
        lines = ((path, line) for path, text in before.items() for line in text.splitlines())
        return [(path, line) for path, line in lines if any(each in line for each in strings)]

    found = expectations(HiddenWork(revisions(source), revisions(tests), listed), search)
    assert unstated(found, " ".join(each.requirement for each in found)) == []
    return sorted(each.text for each in unstated(found, prompt))


LANGUAGES = {
    "python": (
        "a.py",
        '''
        class RangeFault(Exception):
            def __repr__(self): return ""
        def clamp(value, ceiling=10, unused=0):
            """Keeps it within bounds."""
            result = sorted([value], reverse=True)
            if value < 0:
                raise RangeFault(f"value {value!r} is below the floor")
        ''',
        "tests/test_a.py",
        '''
        def test_clamp():
            """Keeps it within bounds."""
            result = value = sorted([1], reverse=True)
            with raises(a.RangeFault, match=r"is below the fl\\w+"):
                a.clamp(value, ceiling=5).__repr__()
        ''',
        ["RangeFault", "ceiling", "clamp", "is below the fl"],
    ),
    "node": (
        "a.js",
        """
        exports.clamp = function (value, options) {
          const result = Number.isInteger(value);
          if (options.ceiling < 0) throw new TypeError(`option ${value} is not a size`);
        };
        """,
        "test/a.js",
        """
        it("option x is not a size", () => {
          const result = Number.isInteger(1);
          assert.throws(() => a.clamp(result, { ceiling: -1 }), /is not a size/);
        });
        """,
        ["ceiling", "clamp", "is not a size"],
    ),
    "go": (
        "a.go",
        """
        package a
        var ErrRange = errors.New("out of range")
        type Limits struct { Ceiling int }
        func (l Limits) Clamp(value int) error { result := 1; return fmt.Errorf("bad size %d", 1) }
        """,
        "a_test.go",
        """
        package a
        func TestClamp(t *testing.T) {
            result := Limits{Ceiling: 1}.Clamp(1)
            if result == ErrRange || result.Error() != "bad size 1" { t.Errorf("out of range") }
        }
        """,
        ["Ceiling", "Clamp", "ErrRange", "Limits", "bad size 1"],
    ),
    "java": (
        "src/main/java/A.java",
        """
        class A {
          @Override public void flush() {}
          int clamp(int value) { int result = 1; throw new Fault("The size " + value + " is bad"); }
        }
        """,
        "src/test/java/ATest.java",
        """
        class ATest { @Test void clamps() {
          int result = a.clamp(1); a.flush();
          assertEquals("The size 1 is bad", e.getMessage());
        } }
        """,
        ["The size 1 is bad", "clamp"],
    ),
    "kotlin": (
        "src/main/kotlin/A.kt",
        "fun clamp(ceiling: Int): Int { val result = 1; return result }",
        "src/test/kotlin/ATest.kt",
        "class ATest {\n @Test fun t() {\n val result = clamp(ceiling = 1)\n check(result) } }",
        ["ceiling", "clamp"],
    ),
    "c": (
        "a.c",
        "#define CEILING 3\nint clamp(int value) { int result = abs(value); return result; }",
        "tests/a.c",
        "int main(void) { int result = abs(clamp(CEILING)); return result; }",
        ["CEILING", "clamp"],
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_only_what_the_reference_introduces_and_a_test_relies_on(language):
    path, source, test_path, test, expected = LANGUAGES[language]
    assert needed({path: source}, {test_path: test}) == expected


def test_rust_tests_inside_the_source_are_told_from_it():
    code = """
        impl Hash for A {
            fn hash(&self) {}
        }
        impl A {
            pub fn clamp(&self) -> String { format!("size {} is too large", 1) }
        }
        #[cfg(test)]
        mod tests {
            fn helper() -> A { A }
            #[test]
            fn clamps() { helper().hash(); assert_eq!(helper().clamp(), "size 1 is too large"); }
        }
    """
    assert needed({"src/lib.rs": code}, {"src/lib.rs": code}) == ["clamp", "size 1 is too large"]


SOURCE = {"a.py": "def set_limit(): raise ValueError('no such limit')\ndef clamp(): pass"}
TESTS = {
    "test_a.py": """
        def test_set():
            assert error_of(a.set_limit) == "no such limit"
        @mark.parametrize("x", [1])
        def test_clamp(x):
            a.clamp()
    """
}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"prompt": "Add set-limit and `Clamp`, saying: No such\n  limit."}, []),
        ({"prompt": "unset_limit, clamped, no limit"}, ["clamp", "no such limit", "set_limit"]),
        ({"before": {"README": "set_limit says no such limit; see clamp()"}}, []),
        ({"before": {"b.py": "# we clamp here"}}, ["clamp", "no such limit", "set_limit"]),
        ({"listed": ("test_a.py::test_clamp[1]",)}, ["clamp"]),
        ({"listed": ("test_a.py::*",)}, ["clamp", "no such limit", "set_limit"]),
    ],
)
def test_what_is_stated_or_shown_or_decides_nothing_is_left_out(given, expected):
    assert needed(SOURCE, TESTS, **given) == expected


def test_options_settings_and_expected_output():
    source = """
        parser.add_argument("--dry-run")
        if getattr(settings, "STRIP_ACCENTS", False): print("Nothing was written to", path)
    """
    test = "@override_settings(STRIP_ACCENTS=True)\ndef test_a(): run('tool --dry-run', 'input')"
    tests = {"test_a.py": test, "tests/a.expected": "Nothing was written to x\n"}
    expected = ["--dry-run", "Nothing was written to x", "STRIP_ACCENTS"]
    assert needed({"a.py": source}, tests) == expected


SIGNATURES = {
    "a.py": ("def cut(text{}): pass", ", width: int = 4", "test_a.py", "def test_a(): a.cut({})"),
    "b.py": (
        "class cut:\n def __init__(self, text{}, *, by=0): pass",
        ", width=4",
        "test_a.py",
        "def test_a(): cut({})",
    ),
    "a.js": ("exports.cut = (text{}) => 1;", ", width = 4", "test/a.js", "a.cut({});"),
    "a.ts": ("function cut(text: T{}) {{}}", ", width?: T", "test/a.ts", "cut({});"),
    "a.go": (
        "package a\nfunc cut(text{} int) {{}}",
        ", width",
        "a_test.go",
        "package a\nfunc TestA(t *T) {{ cut({}) }}",
    ),
    "src/a.rs": (
        "impl A {{ fn cut(&self, text: T{}) {{}} }}",
        ", width: T",
        "tests/a.rs",
        "fn t() {{ a.cut({}); }}",
    ),
    "src/main/java/A.java": (
        "class A {{ void cut(T text{}) {{}} }}",
        ", T width",
        "src/test/java/ATest.java",
        "class ATest {{ void t() {{ a.cut({}); }} }}",
    ),
    "a.c": ("int cut(char *text{}) {{}}", ", int *width", "tests/a.c", "int main() {{ cut({}); }}"),
}


@pytest.mark.parametrize("path", SIGNATURES)
def test_an_argument_that_only_the_reference_takes(path):
    code, added, test_path, test = SIGNATURES[path]
    source, before = {path: code.format(added)}, {path: code.format(""), "README": "`width`"}
    longer, as_before = ({test_path: test.format(given)} for given in ("1, 2", "1"))
    [signature] = needed(source, longer, before=before)
    assert signature.startswith("cut(")
    assert "width" in signature
    assert needed(source, as_before, before=before) == []
    for prompt in ("Take a width.", "Its second argument limits it.", "So `cut(f(a, b), 2)` is 2."):
        assert needed(source, longer, before=before, prompt=prompt) == []
    assert needed(source, longer, before=before, prompt="`cut(f(a, b))` is wrong.") == [signature]


def test_a_dropped_argument_counts_and_any_number_of_them_does_not():
    source, tests = {"a.py": "def cut(text): pass"}, {"test_a.py": "def test_a(): cut(1)"}
    assert needed(source, tests, before={"a.py": "def cut(text, width): pass"}) == ["cut(text)"]
    assert needed(source, tests, before={"a.py": "def cut(*texts): pass"}) == []


def test_a_fix_in_a_folder_of_tests_is_read_unless_it_is_a_test():
    source = {
        "kit/test/client.py": "def sign_in(user): assert user",
        "tests/test_b.py": "def helper_of_b(): pass\ndef test_b(): pass",
    }
    tests = {"tests/test_a.py": "def test_a(): client.sign_in(b.helper_of_b)"}
    assert needed(source, tests) == ["sign_in"]


@pytest.mark.parametrize(
    ("checked", "expected"), [("Invalid size: 3", ["Invalid size: 3"]), ("Invalid size", [])]
)
def test_a_message_with_new_punctuation(checked, expected):
    before = {"a.py": 'fail(f"Invalid size {size}")'}
    source = {"a.py": 'fail(f"Invalid size: {size!r}")'}
    tests = {"test_a.py": f"def test_a(): assert {checked!r} in error"}
    assert needed(source, tests, before=before) == expected


@pytest.mark.parametrize(
    ("line", "is_needed"), [("## Other commands", True), ("    Other commands", False)]
)
def test_a_heading_of_a_document_gives_no_text_away(line, is_needed):
    source = {"a.py": 'section("Other commands")'}
    tests = {"test_a.py": 'def test_a(): assert "Other commands" in out'}
    assert bool(needed(source, tests, before={"docs/a.md": line})) == is_needed
