"""Splitting a Rust file into source and tests, and joining them again."""

import pytest

from arena_ls.ecosystems import inline_tests

SOURCE = r"""//! A crate.
#![deny(warnings)]
/* a /* nested */ #[test] fn commented() { */
use std::{fmt, io};
const TEXT: &str = r#"#[test] fn quoted() { " "#;
const SIZE: u8 = if true { b'{' } else { b'\'' };
#[cfg(not(test))]
fn real<'a>(x: &'a str) -> Wrap<{ 1 }> { '}'; 'é'; "}\"" }
#[cfg(any(test, feature = "x"))]
fn shared() {}
#[cfg(all(not(test), unix))]
fn unix() {}
pub mod inner {
    pub fn add() {} // Adds.
}
"""
TESTS = [
    "#[cfg(test)]\nmod checks {\n    use super::*;\n    #[test]\n    fn a() { '{'; }\n}\n",
    "/// About it.\n#[test]\n// Why.\n#[should_panic]\nfn alone() {}\n",
    '#[tokio::test(flavor = "x")]\nasync fn waits() {}\n',
    '#[cfg(all(any(unix, windows), test, feature = "x"))]\npub(crate) mod more;\n',
    "#[cfg(test)]\nconst CASES: [Case; 1] = [Case { a: 1 }];\n",
    "mod tests;\n",
    "proptest! {\n    #[test]\n    fn holds(x in 0..9) {}\n}\n",
]


def joined(source, other):
    return inline_tests.with_tests_of("src/lib.rs", source.encode(), other.encode()).decode()


@pytest.mark.parametrize("tests", TESTS)
@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_tests_come_out_and_go_back_where_they_were(tests, mark, ending):
    source = mark + SOURCE.replace("\n", ending)
    for place in ("use std", "pub mod", "    pub fn add"):
        whole = source.replace(place, tests.replace("\n", ending) + place)
        assert joined(whole, "") == source
        assert joined(source, whole) == whole


def test_tests_join_a_file_that_was_rewritten():
    theirs = "#[cfg(test)]\n#[macro_use]\nmod help;\nmod a;\nfn old() {}\n#[test]\nfn t() { x }\n"
    mine = "mod a;\n#[test]\n#[ignore]\nfn t() {}\nfn new() {} // Ends here."
    assert joined(mine, theirs).strip() == (
        "#[cfg(test)]\n#[macro_use]\nmod help;\nmod a;\nfn new() {} // Ends here.\n"
        "#[test]\nfn t() { x }"
    )


@pytest.mark.parametrize("ending", ["#[cfg(any())]", "fn open() {", "}", "\0"])
def test_an_unfinished_ending_takes_no_test_with_it(ending):
    tests = "#[test]\nfn t() {}"
    assert joined(f"fn a() {{}}\n{ending}", tests) == f"fn a() {{}}\n{tests}\n{ending}"


def test_other_languages_are_left_alone():
    assert inline_tests.with_tests_of("a.py", b"#[test]\nfn t() {}", b"") == b"#[test]\nfn t() {}"
