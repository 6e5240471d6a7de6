"""The former place of `ecosystems.files`, until its last importers have moved."""

from arena_ls.ecosystems.files import (
    holds_tests,
    is_named_as_test,
    is_test_file,
    may_be_source,
    names_tests,
)

__all__ = ["holds_tests", "is_named_as_test", "is_test_file", "may_be_source", "names_tests"]
