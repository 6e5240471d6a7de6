"""The parts of a build file that decide what tests run and how."""

import posixpath
from fnmatch import fnmatchcase

from arena_ls.ecosystems.builds.statements import Parser, settings_in, with_settings_of
from arena_ls.ecosystems.registry import ECOSYSTEMS


def is_build_file(path: str) -> bool:
    return _parser(path) is not None


def settings_of_tests(path: str, content: bytes) -> list[bytes]:
    parse = _parser(path)
    return settings_in(parse, content) if parse else []


def with_test_settings_of(path: str, content: bytes, other: bytes) -> bytes:
    parse = _parser(path)
    return with_settings_of(parse, content, other) if parse else content


def _parser(path: str) -> Parser | None:
    name = posixpath.basename(path)
    for ecosystem in ECOSYSTEMS:
        for glob, parse in ecosystem.build_files.items():
            if fnmatchcase(name, glob):
                return parse
    return None
