"""How often `unstated-expectation` and `suspicious-patch` speak up on a repository's own history.

    python benchmarks/audit_rates.py REPOSITORY... [--commits 40]

Each commit that changes code and tests stands for a pack, with its message as the prompt and every
changed test as deciding. The same commit stands for an honest patch. Nothing is built or run. The
findings are printed, since only reading them tells which are false.
"""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from arena_ls.ecosystems.code.tokens import grammar_of
from arena_ls.errors import ArenaError
from arena_ls.repository import history
from arena_ls.repository.fairness.expectation import unstated
from arena_ls.repository.fairness.needs import HiddenWork
from arena_ls.repository.fairness.reading import repository_expectations, revisions_between
from arena_ls.repository.listing import list_files
from arena_ls.repository.patches.suspicion import suspicions
from arena_ls.scaffold.commits.changes import CommitChange, read_change
from arena_ls.scaffold.commits.drafting import draft_from

MOST_LINES = 400


def audits(repository: Path) -> Iterator[tuple[CommitChange, list[str], list[str]]]:
    """Newest first. A commit that makes no pack, or whose files the clone lacks, is passed over."""
    for commit in history.log(repository, "--no-merges", "HEAD"):
        with suppress(ArenaError):
            change = read_change(repository, commit.hash)
            if any(map(grammar_of, change.sources)) and change.patch().count("\n+") <= MOST_LINES:
                yield change, *findings(change)


def findings(change: CommitChange) -> tuple[list[str], list[str]]:
    repository = change.repository
    before, after = (list_files(repository, side) for side in (change.parent, change.commit))
    reference = revisions_between(before, after, change.sources)
    tests = revisions_between(before, after, change.files_with_tests)
    found = repository_expectations(HiddenWork(reference, tests), repository, change.parent, before)
    suspected = suspicions(reference, lambda: [(each.path, each.after) for each in tests])
    return (
        [
            f"{each.description} at {each.path}:{each.line}"
            for each in unstated(found, draft_from(change.message).prompt)
        ],
        [f"{each.path}:{each.line} {each.text}  {each.reason}" for each in suspected],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=40)
    arguments = parser.parse_args()
    for repository in arguments.repositories:
        commits = warned = warnings = flagged = 0
        for change, expected, suspected in islice(audits(repository.resolve()), arguments.commits):
            commits += 1
            warned += bool(expected)
            warnings += len(expected)
            flagged += bool(suspected)
            print(change.short, draft_from(change.message).title)
            for code, lines in (("unstated", expected), ("suspicious", suspected)):
                print("".join(f"    {code}: {line}\n" for line in lines), end="")
        print(
            f"{repository.name}: {commits} commits; {warnings} unstated expectations in {warned}; "
            f"{flagged} suspicious"
        )


if __name__ == "__main__":
    main()
