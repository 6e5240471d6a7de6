"""Who uses a file: the product, or only its tests. A path suggests a role, and this corrects it."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from arena_ls.ecosystems.files import (
    MARKERS,
    PACKAGE_STEMS,
    ecosystem_of,
    folder_of_tests,
    holds_tests,
    is_dependency_file,
    is_named_as_test,
    is_test_file,
    lies_in_source_folder,
    may_be_source,
    supports_tests,
)
from arena_ls.ecosystems.inline_tests import may_hold_tests, with_tests_of
from arena_ls.ecosystems.roles.build_files import is_declared_test
from arena_ls.ecosystems.roles.definitions import defined_tests
from arena_ls.text.decoding import decode

Use = Literal["product", "tests", "unsure"]

_ASIDE = re.compile(
    r"(^|/)(\.[^/]*|docs?|examples?|bench(es|marks?)?|fuzz|scripts|tools)/"
    r"|\.(conf|config|stories|bench)\.\w+$|(^|/)(setup|noxfile|run_?tests)\.\w+$"
)
"""Code that may use the tests' files without being the product."""
_SUITE_FOLDER = re.compile(
    r"(?i)testing|test_?suite|t|e2e|qa|specs|integration|acceptance|regress\w*|\w+[_-]tests?"
    r"|tests?[_-]?(data|files|cases|assets|inputs|fixtures|resources)"
)
_FIXTURE = re.compile(
    r"(?i)(^|/)_*(\w+[_-])?(fixtures?|goldens?|\w*snapshots?|snaps|cassettes|expected|baselines?"
    r"|test[_-]?(data|files|cases|assets|inputs|resources))_*/"
    r"|\.(golden|ambr|stderr|stdout|expected|approved|verified)(\.\w+)?$"
)
_DATA = re.compile(
    r"(?i)\.(jsonl?|[ct]sv|txt|xml|ya?ml|toml|ini|html?|svg|png|jpe?g|gif|pdf|zip|gz|tar|bin|dat"
    r"|in|out|log|eml|pem|db|sqlite3?|parquet|xlsx?|docx|wav)$"
)
_TEST_HELPER = re.compile(
    r"(?i)(^|[/_.-])(test(ing)?[_-]?(utils?|helpers?|support|lib|kit|common|setup)|setup[_-]?tests?"
    r"|(jest|vitest|mocha)[._-]setup)[/.]"
)
_DOUBLE = re.compile(r"(?i)(^|[/_.-])(mocks?|fakes?|stubs?)[/_.]")
_HELPER_WORD = re.compile(
    r"(?i)util|helper|support|common|base|setup|fixture|mock|fake|stub|factor|harness|setting"
    r"|^tests?[_-]"
)


class Usage:
    def __init__(
        self,
        paths: Collection[str],
        read: Callable[[str], bytes],
        search: Callable[[str], Iterable[str]],
        collected: Collection[str] = (),
    ) -> None:
        """`search` gives at least the files that contain a text.

        `collected` are the files from which a runner took tests, those inside source aside.
        """
        self._paths = paths
        self._read = cache(read)
        self._search = cache(lambda text: [path for path in search(text) if path in paths])
        self._collected = collected
        self._tests = {*collected, *filter(is_named_as_test, paths)}
        self._suite_of = cache(self._find_suite)

    def of(self, path: str) -> Use:
        if path in self._collected:
            return "tests"
        if _looks_like_tests(path):
            return self._of_seeming_test(path)
        if is_dependency_file(path):
            return "product"
        if lies_in_source_folder(path):
            return "unsure" if self._is_in_helper_module(path) else "product"
        return self._of_code(path) if ecosystem_of(path) else self._of_data(path)

    def is_fixture(self, path: str) -> bool:
        """Whether only tests use a file whose path does not say so. Quick for ordinary source."""
        is_suspect = _FIXTURE.search(path) or "test" in path.lower() or self._is_in_suite(path)
        return bool(is_suspect) and not supports_tests(path) and self.of(path) == "tests"

    def is_loaded_by_product(self, path: str, seen: Collection[str] = ()) -> bool:
        return any(
            self._is_product(user) or self.is_loaded_by_product(user, {*seen, path})
            for user in self._importers(path)
            if user not in seen
        )

    def _of_seeming_test(self, path: str) -> Use:
        name, folder = posixpath.basename(path), folder_of_tests(path)
        if ecosystem_of(path) is None:
            is_read = not is_test_file(path) and self._product_mentions(name)
            return "product" if is_read else "tests"
        if self._is_plainly_a_test(path):
            return "tests"
        content = self._read(path)
        has_tests = bool(defined_tests(path, content))
        is_among_tests = bool(folder) and self._has_own_tests(folder)
        # A package may offer to run its own tests, and so import their folder.
        is_entrance = is_among_tests and _stem(path) != PurePosixPath(path).stem
        if not is_entrance and self.is_loaded_by_product(path):
            is_only_tests = may_hold_tests(path) and has_tests and b"pub " not in content
            return "tests" if is_only_tests else "product"
        if has_tests or is_among_tests:
            return "tests"
        is_helper = bool(_HELPER_WORD.search(name))
        if folder and self._is_subpackage(folder, path):
            return "unsure" if is_helper else "product"
        if folder:
            return "tests" if is_helper else "unsure"
        if not may_be_source(path):
            return "tests"
        if self._is_tested(path):
            return "product"
        if is_helper:
            return "tests"
        return "unsure" if holds_tests(content) else "product"

    def _of_code(self, path: str) -> Use:
        if is_declared_test(path, self._read) and not self.is_loaded_by_product(path):
            return "tests"
        is_helper, is_in_suite = bool(_TEST_HELPER.search(path)), self._is_in_suite(path)
        if may_hold_tests(path) and (is_helper or _DOUBLE.search(path) or "test" in _stem(path)):
            # Its declaration says whether it is compiled for the tests alone.
            is_declared = any(self._importers(path, with_inline_tests=True))
            return "tests" if is_declared and not any(self._importers(path)) else "product"
        if not (is_helper or is_in_suite or _DOUBLE.search(path) or _FIXTURE.search(path)):
            return "product"
        if self._is_tested(path) or self.is_loaded_by_product(path):
            return "product"
        # A helper that others can import may be what the project ships.
        return "tests" if is_in_suite or (is_helper and "/internal/" in f"/{path}") else "unsure"

    def _of_data(self, path: str) -> Use:
        place = PurePosixPath(path)
        is_fixture, is_in_suite = bool(_FIXTURE.search(path)), self._is_in_suite(path)
        if not (is_fixture or is_in_suite or _DATA.search(path)) or place.name in MARKERS:
            return "product"
        if self._product_mentions(place.name):
            return "product"
        folder = place.parent.name
        if is_in_suite or (is_fixture and not self._product_mentions(folder, as_path=True)):
            return "tests"
        if is_fixture:
            return "unsure"
        names = [folder, place.stem]
        if any(self._product_mentions(name, as_path=True) for name in names):
            return "product"
        is_named = self._mentions(self._is_test_code, place.name) or self._mentions(
            self._is_test_code, folder, as_path=True
        )
        return "unsure" if is_named else "product"

    def _is_in_helper_module(self, path: str) -> bool:
        """Modules share their test helpers through another, which has no tests of its own."""
        found = _TEST_HELPER.search(path)
        module = path[: found.end()] if found else ""
        is_module = module.endswith("/") and self._is_project(module[:-1])
        return is_module and not any(test.startswith(module) for test in self._tests)

    def _is_plainly_a_test(self, path: str) -> bool:
        """Settled without reading it, whoever imports it."""
        folder = folder_of_tests(path)
        if not folder:
            is_in_suite = _SUITE_FOLDER.fullmatch(path.partition("/")[0]) and self._is_in_suite(
                path
            )
            return path in self._collected or (path in self._tests and bool(is_in_suite))
        parent, name = posixpath.split(folder)
        return path in self._tests or name not in ("test", "tests") or self._is_project(parent)

    def _is_product(self, path: str) -> bool:
        is_for_tests = self._is_test_code(path) or _TEST_HELPER.search(path) or _DOUBLE.search(path)
        return not is_for_tests and not _ASIDE.search(path)

    def _is_test_code(self, path: str) -> bool:
        return path in self._tests or _looks_like_tests(path) or self._is_in_suite(path)

    def _is_project(self, folder: str) -> bool:
        return not folder or any(f"{folder}/{name}" in self._paths for name in MARKERS)

    def _is_subpackage(self, folder: str, path: str) -> bool:
        """Whether the folder is installed with the package around it."""
        ecosystem = ecosystem_of(path)
        marker = ecosystem.files.package_marker if ecosystem else ""
        parent = posixpath.dirname(folder)
        return bool(marker) and all(f"{each}/{marker}" in self._paths for each in (folder, parent))

    def _has_own_tests(self, folder: str) -> bool:
        """Those in a test folder of its own are tests of it, and do not count."""
        inside = (
            path.removeprefix(folder) for path in self._tests if path.startswith(f"{folder}/")
        )
        return any(not folder_of_tests(path) for path in inside)

    def _is_tested(self, path: str) -> bool:
        """Whether a test file is named after it."""
        stem = re.escape(_stem(path).strip("_"))
        named = re.compile(rf"(^|/)(test[_-]{stem}|{stem}[._-](test|spec))\.\w+$")
        ecosystem = ecosystem_of(path)
        return any(named.search(test) and ecosystem_of(test) is ecosystem for test in self._tests)

    def _is_in_suite(self, path: str) -> bool:
        return self._suite_of(posixpath.dirname(path))

    def _find_suite(self, folder: str) -> bool:
        """Whether it lies in a folder of tests that has none of the usual names."""
        if not folder or lies_in_source_folder(f"{folder}/"):
            return False
        parent, name = posixpath.split(folder)
        if self._suite_of(parent):
            return True
        if self._is_project(folder) or not any(p.startswith(f"{folder}/") for p in self._tests):
            return False
        code = [p for p in self._paths if p.startswith(f"{folder}/") and ecosystem_of(p)]
        others = [path for path in code if path not in self._tests and not _looks_like_tests(path)]
        if _SUITE_FOLDER.fullmatch(name) and self._is_project(parent):
            own = (path for path in others if posixpath.dirname(path) == folder)
            return not any(_stem(path) != name and self._is_tested(path) for path in own)
        return not others and any(posixpath.dirname(path) == folder for path in code)

    def _importers(self, path: str, *, with_inline_tests: bool = False) -> Iterable[str]:
        ecosystem = ecosystem_of(path)
        if ecosystem is None:
            return
        resolve, sign = ecosystem.tools().imported_files, ecosystem.files.import_sign
        word = _stem(path)
        if ecosystem.files.imports_folders:
            word = "" if is_named_as_test(path) else PurePosixPath(path).parent.name
        # Parsing costs far more than a look for the word on a line that could import it.
        name = re.escape(word)
        hint = re.compile(rf"(?m)\b(import|require|from)\b.*{name}|^\s*{name}\b".encode())
        for user in self._search(word) if word else ():
            if user == path or ecosystem_of(user) is not ecosystem or self._is_plainly_a_test(user):
                continue
            content = self._read(user)
            if not with_inline_tests:
                content = with_tests_of(user, content, b"")
            folder = posixpath.dirname(user)
            if (sign and re.search(sign.replace("NAME", name), decode(content))) or (
                resolve and hint.search(content) and path in resolve(user, content, folder)
            ):
                yield user

    def _product_mentions(self, name: str, *, as_path: bool = False) -> bool:
        return self._mentions(self._is_product, name, as_path=as_path)

    def _mentions(self, among: Callable[[str], bool], name: str, *, as_path: bool = False) -> bool:
        """Whether such code holds a file's name or, `as_path`, that word as one step of a path."""
        edge = r"""["'`/]""" if as_path else r"[^\w-]"
        start = r"""(["'`/]|embed )""" if as_path else edge
        pattern = re.compile(f"{start}{re.escape(name)}{edge}")
        users = filter(among, filter(ecosystem_of, self._search(name) if name else ()))
        return any(pattern.search(decode(self._own_part(user))) for user in users)

    def _own_part(self, path: str) -> bytes:
        """All of a test file, and of any other what is not a test inside it."""
        content = self._read(path)
        return content if self._is_test_code(path) else with_tests_of(path, content, b"")


def _looks_like_tests(path: str) -> bool:
    return is_test_file(path) or supports_tests(path)


def _stem(path: str) -> str:
    """The word by which it is imported."""
    place = PurePosixPath(path)
    return place.parent.name if place.stem in PACKAGE_STEMS else place.stem
