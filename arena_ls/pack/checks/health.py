"""Whether a pack checks the task, or only that the repository is in working order."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from arena_ls.ecosystems.registry import ECOSYSTEMS
from arena_ls.pack.dialects.commands import CommandError, split_command
from arena_ls.pack.judges import AnyJudge, command_line
from arena_ls.pack.model import Pack

BASIC_CHECKS_TAG = "basic-checks"

# A command made of these words alone builds, lints or tests a whole project.
_GENERIC_WORDS = frozenset(
    """
    run exec build compile check test tests lint fmt format typecheck install verify all json src
    lib .
    """.split()  # noqa: SIM905
).union(*(each.generic_words.split() for each in ECOSYSTEMS))
_PROJECT_FILES = {"readme", "license"}.union(*(each.generic_files.split() for each in ECOSYSTEMS))


def only_health_checks(pack: Pack) -> bool:
    return is_tagged_basic(pack) or (not has_known_answer(pack) and all_generic(pack.judges))


def is_tagged_basic(pack: Pack) -> bool:
    """Generated packs carry the tag until their author has added a check of the task itself."""
    return pack.metadata is not None and BASIC_CHECKS_TAG in pack.metadata.tags


def has_known_answer(pack: Pack) -> bool:
    """With hidden tests or a known answer, a plain `pytest` was chosen for this task."""
    return bool(pack.hidden_files or pack.reference_solution)


def all_generic(judges: Iterable[AnyJudge]) -> bool:
    return all(map(_is_generic, judges))


def _is_generic(judge: AnyJudge) -> bool:
    match judge.type:
        case "compilation" | "lint-check" | "token-efficiency":
            return True
        case "file-exists":
            return "/" not in judge.path and judge.path.partition(".")[0].lower() in _PROJECT_FILES
        case "patch-validation" if judge.fail_to_pass_tests:
            return False
    command = command_line(judge)
    try:
        words = split_command(command) if command else None
    except CommandError:
        return False
    return words is not None and all(
        word.startswith("-") or (PurePosixPath(word).name or ".") in _GENERIC_WORDS
        for word in words
    )
