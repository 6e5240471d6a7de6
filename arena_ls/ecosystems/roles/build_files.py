"""The parts of a build file that decide what tests run and how."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase

from arena_ls.ecosystems.builds.statements import Parser, settings_in, with_settings_of
from arena_ls.ecosystems.files import ecosystem_of
from arena_ls.ecosystems.registry import ECOSYSTEMS
from arena_ls.text.decoding import decode


def is_build_file(path: str) -> bool:
    return _parser(path) is not None


def settings_of_tests(path: str, content: bytes) -> list[bytes]:
    parse = _parser(path)
    return settings_in(parse, content) if parse else []


def with_test_settings_of(path: str, content: bytes, other: bytes) -> bytes:
    parse = _parser(path)
    return with_settings_of(parse, content, other) if parse else content


def is_declared_test(path: str, read: Callable[[str], bytes]) -> bool:
    """Whether a build file in its folder or above runs it as a test. A missing one reads empty.

    That tells `xmltest.cpp` from `latest.cpp`. The path must still have `test` in it, since a
    test program may be all that compiles the product.
    """
    ecosystem = ecosystem_of(path)
    if ecosystem is None or "test" not in path.lower():
        return False
    declared, parts = ecosystem.tools().declared_tests, path.split("/")
    return declared is not None and any(
        "/".join(parts[depth:]) == posixpath.normpath(file)
        for depth in range(len(parts))
        for name in ecosystem.files.test_lists
        for file in declared(decode(read("/".join([*parts[:depth], name]))))
    )


def _parser(path: str) -> Parser | None:
    name = posixpath.basename(path)
    for ecosystem in ECOSYSTEMS:
        for glob, parse in ecosystem.build_files.items():
            if fnmatchcase(name, glob):
                return parse
    return None
