"""What the reference introduces and a deciding test relies on. None of it reads the prompt."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from arena_ls.ecosystems.code.tokens import grammar_of
from arena_ls.ecosystems.documents import is_document
from arena_ls.ecosystems.files import is_named_as_test, is_test_file, may_be_source
from arena_ls.ecosystems.roles.definitions import defined_tests
from arena_ls.pack.judges import AnyJudge, PatchValidationJudge, RunningJudge
from arena_ls.repository.fairness.additions import Addition, additions
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.fairness.names import needed_modules, needed_names
from arena_ls.repository.fairness.signatures import needed_signatures
from arena_ls.repository.fairness.texts import needed_numbers, needed_texts
from arena_ls.repository.patches.revisions import Revision

Search = Callable[[tuple[str, ...]], Iterable[tuple[str, str]]]
"""Gives the path and the text of each line of the snapshot that holds one of these strings."""

_MOST = 200
_LONGEST_HEADING = 3
"""In words."""
_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(^|\s)(#(?!\s*define)|//).*|^\s*(/\*|\*).*""")


class HiddenWork(NamedTuple):
    """What an agent does not see."""

    reference: tuple[Revision, ...]
    """Without the files that are hidden whole."""
    tests: tuple[Revision, ...]
    listed: tuple[str, ...] = ()
    """The ids of the deciding tests. Empty if any test may decide."""


def listed_tests(judges: Iterable[AnyJudge]) -> tuple[str, ...]:
    """Nothing, unless the lists are all that decides."""
    deciding = [each for each in judges if each.critical and isinstance(each, RunningJudge)]
    lists = [
        [*each.fail_to_pass_tests, *each.pass_to_pass_tests]
        if isinstance(each, PatchValidationJudge)
        else []
        for each in deciding
        if each.type not in ("compilation", "lint-check")
    ]
    return tuple(name for names in lists for name in names) if all(lists) else ()


def expectations(work: HiddenWork, search: Search) -> list[Expectation]:
    """Those that the snapshot does not give away."""
    candidates = _candidates(work)
    parts = tuple(dict.fromkeys(part for each in candidates for part in each.parts))
    lines = list(search(parts)) if parts else []
    found: dict[str, Expectation] = {}
    for each in candidates:
        new = tuple(part for part in each.parts if not _is_shown(each, part, lines))
        if any(part.casefold() not in found for part in new):
            for part in new:
                found.setdefault(part.casefold(), each._replace(parts=new))
    return list(dict.fromkeys(found.values()))


@lru_cache(maxsize=16)
def _candidates(work: HiddenWork) -> list[Expectation]:
    """Cached, because the editor asks at each pause in typing."""
    code = [each for each in work.reference if not _is_test(each, work)]
    sources = [a for each in code for a in additions(each, is_in_tests=False) if not a.is_in_tests]
    both = {each.path for each in code}
    tests = [
        addition
        for each in work.tests
        for addition in additions(each, is_in_tests=each.path not in both)
        if addition.is_in_tests
    ]
    deciding = _deciding(tests, work)
    data = [each for each in work.tests if not grammar_of(each.path)]
    new_files = [each.path for each in code if not each.before and grammar_of(each.path)]
    # Where tests are compiled together, one that does not decide can still keep the rest from it.
    compiled = [each for each in tests if each.grammar.is_compiled]
    built = list(dict.fromkeys([*deciding, *compiled]))
    found = [
        *needed_names(sources, built),
        *needed_signatures(code, built),
        *needed_modules(new_files, deciding),
        *needed_texts(sources, deciding, data, {each.path: each.before for each in code}),
        *needed_numbers(sources, deciding),
    ]
    first = {(each.kind, each.parts): each for each in reversed(found)}
    return [each for each in found if first[each.kind, each.parts] is each][:_MOST]


def _is_test(change: Revision, work: HiddenWork) -> bool:
    """A product can ship a test client, so a folder's name does not settle it."""
    path = change.path
    return is_test_file(path) and (
        not grammar_of(path)
        or (is_named_as_test(path) and not may_be_source(path))
        or any(each.path == path for each in work.tests)
        or bool(defined_tests(path, change.after.encode(errors="replace")))
    )


def _deciding(tests: Sequence[Addition], work: HiddenWork) -> list[Addition]:
    """Leaves out the tests that no id names. An id with a glob for a name may mean any."""
    titles = [re.sub(r"\[.*\]$", "", name) for name in work.listed]
    if not titles or any("*" in title for title in titles):
        return list(tests)
    ids = "\n".join(titles)
    named = {test for test in {each.token.test for each in tests} if _holds(ids, test)}
    return [each for each in tests if not each.token.test or each.token.test in named]


def _is_shown(expectation: Expectation, part: str, lines: Collection[tuple[str, str]]) -> bool:
    holding = [(path, line) for path, line in lines if part in line]
    if expectation.kind == "text":
        return not all(_is_heading(path, line, part) for path, line in holding)
    if expectation.kind == "signature":
        return any(expectation.text in line for _, line in holding)
    if expectation.kind == "module":
        as_path = re.compile(
            rf"[./]{re.escape(part)}\b|\b{re.escape(part)}[./]\w|`{re.escape(part)}`"
        )
        return any(as_path.search(line) for _, line in holding)
    holding = [(path, line) for path, line in holding if _holds(line, part)]
    if not re.fullmatch(r"[A-Z]?[a-z]+|[\d.]+", part):
        return bool(holding)
    # An everyday word in prose says nothing of what to call a function.
    as_code = re.compile(rf"[`'\"]{part}\b|\b{part}[(=`]|[-.]{part}\b")
    return any(
        as_code.search(line) or (grammar_of(path) and _holds(_COMMENT.sub(r"\1", line), part))
        for path, line in holding
    )


def _is_heading(path: str, line: str, text: str) -> bool:
    """A few words that head a part of a document are not shown as the product's output."""
    is_heading = line.startswith("#") or (line == text and path.endswith(".rst"))
    is_short = len(text.split()) <= _LONGEST_HEADING and not text.startswith("#")
    return is_heading and is_short and is_document(path)


def _holds(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))
