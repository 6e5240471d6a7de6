"""The page of diagnostics, from the catalogue of rules."""

from arena_ls.authoring.rules.catalogue import rules_by_topic
from scripts.reference.tables import table

INTRODUCTION = """\
# Diagnostics

The editor and `arena validate` give the same findings, and each code below is stable. An
**error** stops a run. A **warning** marks a pack that runs, but may not measure what you think.
An **info** is worth a look. Checking a pack runs nothing from it or from its repository.

The checks against the repository read it at the pack's `baseCommit`, or else as the working
tree is now. The editor makes them in the background, and again when a file changes."""


def page():
    yield INTRODUCTION
    for topic, rules in rules_by_topic().items():
        yield f"## {topic}"
        yield table(
            ["Code", "Severity", "Reason", "Quick fix"],
            [(f'<a id="{r.code}"></a>`{r.code}`', f"{r.severity}", r.reason, r.fix) for r in rules],
        )
