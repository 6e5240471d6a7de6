"""The page of JSON output, from the records of runs and proofs."""

from arena_ls.results.history.differences import RunDifferences
from arena_ls.results.records.improvement import Improvement, ImprovementPlan
from arena_ls.results.records.proofs import Proof
from arena_ls.results.records.run import Run
from scripts.reference.records import reachable, record_sections
from scripts.reference.tables import table

INTRODUCTION = """\
# JSON output

With `--json`, a command prints one document, or `{"error": message}` if it could not do its job.
Later releases may add keys. An unknown amount is `null`, never 0. The schema of a run is
[run.schema.json](../../../schemas/run.schema.json)."""
RECORDS = reachable(Run, Proof, Improvement, ImprovementPlan, RunDifferences)
DOCUMENTS = {
    "`run`, `rerun`, `rejudge`, `show`": "A [Run](#run), which is also the stored `run.json`",
    "`run --dry-run`": "`output`, `plannedTrials`, `involved`, `caveats` and `forecast`, which "
    "[the decision's page](decision.md#the-forecast) describes",
    "`prove`": "A [Proof](#proof)",
    "`improve`": "An [Improvement](#improvement), or with `--dry-run` an "
    "[ImprovementPlan](#improvementplan)",
    "`judge`": "`judges`, each a [JudgeResult](#judgeresult)",
    "`validate`": "`files`, and `diagnostics` with `file`, `line`, `column`, `endLine`, "
    "`endColumn`, `severity` (`error`, `warning` or `info`), `code` and `message`. Lines and "
    "columns count characters from 1, and the end is exclusive",
    "`init-taskpack`": "`path`, `proven` and `warnings`; with `--assist`, also `assist` "
    "with `questions` and `costUsd`, and [`improvement`](#improvement)",
    "`mine`": "`candidates` with `commit`, `subject`, `date`, `sourceFiles`, `testFiles`, "
    "`sourceLines` and `testLines`; and `tried` with `commit`, `proven`, `path`, "
    "[`reason`](../packs/generating.md#when-a-commit-is-refused), `message` and `warnings`. "
    "With `--build`: [`skipped`](../packs/mining.md), with the same keys, though a pack that "
    "exists is in `tried`; and `ending`: `complete`, `no-more-candidates`, `cost-limit` or "
    "`cancelled`. Each that was tried has `strength`, with `mutants`, `possible` and `survivors`, "
    "and `packs` has the new packs' paths, strongest first. "
    "With `--assist`: `assist`, with `questions` and `costUsd`; and each that was improved has "
    "an [`improvement`](#improvement), less its `diff`",
    "`list-packs`": "`packs` with `id`, `title`, `language` and `difficulty`",
    "`list-adapters`": "The [table of adapters](agents.md#adapters)",
    "`doctor`": "`agents` with `agent`, `adapter`, `tier`, `state`, `message`, `nextStep` and "
    "`version`; and `sandbox` with `active` and `note`",
    "`apply`": "[`status`](stored-runs.md#applying-a-patch), `message`, `files`, `conflicts`, "
    "`unjudged` and `newTests`",
    "`compare`": "A [RunDifferences](#rundifferences)",
    "`history`": "[`rows` and `caveats`](history.md#figures)",
    "`clean`": "`runs` and `freedBytes`",
}


def page():
    yield INTRODUCTION
    yield table(["Command", "Prints"], DOCUMENTS.items())
    yield "## Records"
    yield from record_sections(RECORDS, level=3)
