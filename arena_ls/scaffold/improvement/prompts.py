"""The checks of a drafted prompt."""

import re
from collections.abc import Sequence

from arena_ls.pack.model import Pack
from arena_ls.repository.fairness.expectation import Expectation, unstated
from arena_ls.repository.patches.diffs import read_diff
from arena_ls.scaffold.commits.fairness import leaked_code
from arena_ls.scaffold.improvement.answers import PromptAnswer, UnfitDraftError
from arena_ls.scaffold.writing import readable
from arena_ls.text.phrases import listed, shortened

_FEWEST_LETTERS = 30
_LONGEST_TITLE = 200


def checked_prompt(
    answer: PromptAnswer, pack: Pack, fix: str, tests: str, needed: Sequence[Expectation]
) -> tuple[str, str]:
    """The title and the prompt, fit for a pack. `fix` and `tests` are diffs."""
    title = " ".join(readable(answer.title or "").split()) or pack.title
    prompt = readable(answer.prompt)
    said = f"{title}\n{prompt}"
    if prompt.split() == pack.prompt.split():
        raise UnfitDraftError("It is the prompt that the pack has.")
    if len(re.findall(r"\w", prompt)) < _FEWEST_LETTERS:
        raise UnfitDraftError("It is too short to state a task.")
    if title != pack.title and len(title) > _LONGEST_TITLE:
        raise UnfitDraftError(f"Its title is over {_LONGEST_TITLE} characters.")
    # A message that a test needs must be given, even if it is most of a line of the fix.
    texts = [part for each in needed if each.kind == "text" for part in each.parts]
    if leaked := [line for line in _leaks(said, fix, tests) if not _is_text(line, texts)]:
        raise UnfitDraftError(f"It gives away code of the fix: `{shortened(leaked[0], 100)}`.")
    commit = pack.reference_solution and pack.reference_solution.commit
    if commit and re.fullmatch(r"[0-9a-f]{7,}", commit) and commit[:7] in said:
        raise UnfitDraftError("It names the commit that holds the fix.")
    if missing := [each.description for each in unstated(needed, said)]:
        raise UnfitDraftError(f"The tests need {listed(missing, 3)}, which it does not state.")
    return title, f"{prompt}\n"


def _leaks(said: str, fix: str, tests: str) -> list[str]:
    sources = [file.path for file in read_diff(fix)]
    hidden = [file.path for file in read_diff(tests) if file.path not in sources]
    return leaked_code(said, tests + fix, sources, hidden)


def _is_text(line: str, texts: Sequence[str]) -> bool:
    return any(line.strip("\"'`,;+ ") in text for text in texts)
