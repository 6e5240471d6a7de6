"""Warnings about a valid pack as a whole: what its judges cannot measure."""

from collections.abc import Iterator

from arena_ls.authoring.rules.judges import CANNOT_FAIL
from arena_ls.pack.checks.health import all_generic, has_known_answer, is_tagged_basic
from arena_ls.pack.checks.reading import Reading
from arena_ls.pack.findings import Finding, Rule

NO_CRITICAL_JUDGE = Rule(
    "no-critical-judge",
    "warning",
    "Every judge says `critical: false`, so a trial that fails them all is still a success.",
)
BASIC_CHECKS = Rule(
    "basic-checks",
    "warning",
    "The judges only build, lint and run the existing tests, or the pack has the tag "
    "`basic-checks` that generated packs get. Such checks show that the repository is healthy, "
    "not that the task was done. Add a judge that fails before the task and passes after it, "
    "and remove the tag. Runs carry a caveat with the same code.",
)
SCOPE_UNCONSTRAINED = Rule(
    "scope-unconstrained",
    "info",
    "The pack has neither `expectedChangedPaths` nor `changePolicy.allowedPaths`, so edits that "
    "have nothing to do with the task cost nothing. Runs carry a caveat with the same code.",
)


def check_pack(reading: Reading) -> Iterator[Finding]:
    """A rule stays quiet while a part that it needs has an error."""
    header, entry = reading.header, reading.judges_entry
    if not header or not header.model or not entry or not reading.judges:
        return
    pack, values = header.model, header.structure.values
    if not pack.scope:
        yield SCOPE_UNCONSTRAINED.at(
            values["prompt",].key or entry.key,
            "The pack has no `expectedChangedPaths`, so stray edits will cost nothing.",
        )
    if not (pack.metadata and pack.metadata.token_budget):
        for judge in reading.judges:
            if (
                judge.type == "token-efficiency"
                and judge.model
                and not judge.node.get("tokenBudget")
            ):
                message = "This judge cannot fail: it is skipped until it has a `tokenBudget`."
                yield CANNOT_FAIL.at(judge.node["type"], message)
    models = [judge.model for judge in reading.judges if judge.model]
    is_whole = len(models) == len(reading.judges)
    if is_tagged_basic(pack):
        yield BASIC_CHECKS.at(
            entry.key,
            "These generated checks show that the repository is healthy, not that the task was "
            "done. Add a judge for the task itself, then remove the `basic-checks` tag.",
        )
    elif is_whole and not has_known_answer(pack) and all_generic(models):
        yield BASIC_CHECKS.at(
            entry.key,
            "These judges show that the repository is healthy, not that the task was done. Add "
            "one that names the task's own tests or results, or a `referenceSolution`.",
        )
    if is_whole and not any(map(reading.is_critical, reading.judges)):
        message = "No judge is critical, so a trial that fails them all is still a success."
        yield NO_CRITICAL_JUDGE.at(entry.key, message)
