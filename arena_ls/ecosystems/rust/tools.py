"""Cargo's test runner, and the tests inside Rust's source files."""

from arena_ls.ecosystems.rust.doc_comments import doc_comments
from arena_ls.ecosystems.rust.grammar import GRAMMAR
from arena_ls.ecosystems.rust.inline_tests import SIGN, tests_in, with_tests_of
from arena_ls.ecosystems.rust.mutation import MUTATION
from arena_ls.ecosystems.rust.report import is_doctest
from arena_ls.ecosystems.rust.runner import CargoTest
from arena_ls.ecosystems.tools import InlineTests, Tools, ToolSettings

TOOLS = Tools(
    grammar=GRAMMAR,
    mutation=MUTATION,
    runners=(CargoTest(),),
    inline_tests=InlineTests(tests_in, with_tests_of, is_doctest, SIGN),
    doc_comments=doc_comments,
    settings=ToolSettings(
        sections={"Cargo.toml": "bin.test bin.harness package.autobins package.autolib"}
    ),
)
