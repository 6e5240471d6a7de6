"""The commands that set up, narrow and skip Cargo's tests."""

from types import SimpleNamespace

import pytest

from arena_ls.ecosystems.recipe import suite
from arena_ls.ecosystems.rust.recipes import recipes
from arena_ls.ecosystems.rust.runner import CargoTest
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import commit

MEMBER = {
    "Cargo.toml": '[workspace]\nmembers = ["a"]\n',
    "a/Cargo.toml": '[package]\n[dependencies]\nlog = "0.4"\n',
    "a/src/lib.rs": "/// ```\n/// ```\n",
}


@pytest.mark.parametrize(
    ("files", "options", "first"),
    [
        ({"Cargo.lock": ""}, "--publish-time", "cargo fetch --locked"),
        ({}, "--publish-time", "cargo generate-lockfile -Zunstable-options --publish-time {}"),
        ({}, "", "cargo fetch"),
    ],
)
def test_a_commit_gets_the_crates_of_its_time_if_it_can(tmp_path, files, options, first):
    host = SimpleNamespace(has=lambda _: True, output_of=lambda _: options)
    with tree_of(tmp_path, commit(tmp_path, MEMBER | files)) as tree:
        found = recipes(tree.at("a"), host)
        time = tree.date.isoformat().replace("+00:00", "Z")
    assert found[0].setup[0].command == first.format(time)
    assert found[0].tests.env["CARGO_BUILD_RUSTFLAGS"] == "--cap-lints=warn"
    assert found[-1].setup[0].env == {"CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS": "fallback"}


@pytest.mark.parametrize(
    ("command", "flags", "gone"),
    [
        ("cargo test -p a", " -- --exact --skip t::a", {"b.rs::t::a"}),
        ("cargo test t::", " -- --skip t::a", {"b.rs::t::a", "a.rs::t::ab"}),
    ],
)
def test_skipping_says_which_other_tests_go(command, flags, gone):
    unwanted, known = ["a.rs::t::a", "a.rs::f (doctest)"], ["b.rs::t::a", "a.rs::t::ab", "a.rs::c"]
    check, lost = CargoTest().skip(suite(command, "", "cargo"), unwanted, [], known)
    assert (check.command, lost) == (command + flags, gone)


def test_only_integration_tests_can_run_alone():
    tests = suite("cargo test -- --skip x", "", "cargo")
    assert CargoTest().only(tests, ["tests/a.rs"]).command == "cargo test --test=a -- --skip x"
    assert CargoTest().only(tests, ["tests/a.rs", "src/tests.rs"]) is None


def test_features_that_need_a_nightly_compiler_are_left_out(tmp_path):
    files = {
        "Cargo.toml": "[dependencies]\nserde = {optional = true}\n"
        '[features]\nwrite = []\ndangle = []\nall = ["dangle"]\nunstable = []\n',
        "src/lib.rs": '#![cfg_attr(feature = "dangle", feature(dropck_eyepatch))]\n#[test]',
    }
    host = SimpleNamespace(has=lambda _: True, output_of=lambda _: "")
    with tree_of(tmp_path, commit(tmp_path, files)) as tree:
        assert recipes(tree, host)[-1].tests.command == "cargo test --features write,serde"
