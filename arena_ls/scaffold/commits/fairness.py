"""Whether a prompt says too much about a commit, or too little."""

import re
from collections.abc import Iterable, Sequence

from arena_ls.ecosystems.documents import is_document
from arena_ls.pack.model import Pack
from arena_ls.repository.fairness.expectation import unstated
from arena_ls.repository.fairness.needs import HiddenWork, listed_tests
from arena_ls.repository.fairness.reading import repository_expectations, revisions_between
from arena_ls.repository.listing import list_files
from arena_ls.repository.patches.diffs import read_diff
from arena_ls.repository.patches.leaks import quoted_lines
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.text.phrases import listed, some_of

_FEWEST_WORDS = 8
_MOST_NAMED = 8
_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(^|\s)(#|//).*|^\s*(/\*|\*).*""")


def review(change: CommitChange, pack: Pack) -> list[str]:
    prompt, patch = pack.prompt, change.patch()
    warnings = []
    if leaks := leaked_code(prompt, patch, change.sources, change.tests):
        warnings.append(
            f"The prompt leaks the solution: it quotes {some_of([f'`{x}`' for x in leaks], 8)}. "
            "Describe the behaviour instead."
        )
    if needed := _unstated(change, pack):
        warnings.append(
            f"The hidden tests need {listed(needed, _MOST_NAMED)}, which neither the prompt nor "
            "the snapshot has. Add to the prompt, or loosen the tests. [unstated-expectation]"
        )
    if len(prompt.split()) < _FEWEST_WORDS:
        warnings.append("The prompt is only a few words. Say what happens, and what should.")
    return warnings


def _unstated(change: CommitChange, pack: Pack) -> list[str]:
    repository = change.repository
    before, after = (list_files(repository, side) for side in (change.parent, change.commit))
    work = HiddenWork(
        revisions_between(before, after, change.sources),
        revisions_between(before, after, change.files_with_tests),
        listed_tests(pack.judges),
    )
    needed = repository_expectations(work, repository, change.parent, before)
    return [each.description for each in unstated(needed, pack.prompt)]


def leaked_code(prompt: str, patch: str, sources: Sequence[str], tests: Sequence[str]) -> list[str]:
    """What the prompt quotes of a fix. The patch changes these sources and tests."""
    return quoted_lines(prompt, patch) or _quoted_code(prompt, patch, sources, tests)


def _quoted_code(
    prompt: str, patch: str, sources: Sequence[str], tests: Sequence[str]
) -> list[str]:
    """Expressions that the commit adds, too short for `quoted_lines`, and that no test needs."""
    files = read_diff(patch)
    added, removed = ({file.path: file.lines(sign) for file in files} for sign in "+-")
    source = _code(added, (path for path in sources if not is_document(path)))
    known = _code(removed, sources) + _code(added, tests)
    known += "".join(line for line in source.splitlines() if "assert" in line)
    spans = re.findall(r"`([^`\n]+)`", prompt)
    statements = [line.strip() for line in source.splitlines()]
    spans += [
        line for line in statements if len(line) >= 12 and _squeezed(line) in _squeezed(prompt)
    ]
    return [
        span
        for span in dict.fromkeys(spans)
        if re.search(r"\w\s*[-+*/%<>=!&|]=?\s+\S|\w\([^)]", span)
        and not re.match(r"(async |export )?(def|class|func|function|import|from) ", span)
        and _squeezed(span) in _squeezed(re.sub(r"\b(def|func|function) .*", "", source))
        and _squeezed(span) not in _squeezed(known)
    ]


def _code(lines: dict[str, list[str]], paths: Iterable[str]) -> str:
    return "\n".join(
        _COMMENT.sub(r"\1", line[:500]) for path in paths for line in lines.get(path, [])
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())
