"""Which goes a pack gets, and what they are likely to cost. Nothing runs."""

from collections.abc import Collection, Sequence
from pathlib import Path

from arena_ls.ecosystems.code.parser import require_parser
from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import is_bundled
from arena_ls.pack.drafts import is_draft
from arena_ls.pack.model import PackFile
from arena_ls.results.records.improvement import Go, ImprovementPlan
from arena_ls.results.store.runs import runs_folder
from arena_ls.results.wording import dollars
from arena_ls.runner.comparison.forecast import likely_cost
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import places_of
from arena_ls.text.phrases import counted, listed

GOES: dict[Go, str] = {
    "prompt": "draft the prompt",
    "tests": "draft hidden tests",
    "attempt": "attempt the task",
}


def plan_improvement(
    pack_file: PackFile,
    agent: str,
    options: Options,
    *,
    only: Collection[Go] = (),
    rewrite_prompt: bool = False,
    max_cost_usd: float | None = None,
) -> ImprovementPlan:
    pack, notes = pack_file.pack, []
    goes = [go for go in GOES if go in only or not only]
    if "prompt" in goes and not (rewrite_prompt or is_draft(pack.prompt, pack.drafted_prompt)):
        goes.remove("prompt")
        notes.append("The prompt is left alone, since it is not marked as a draft.")
    if not goes:
        raise ArenaError(f"The prompt of {pack.id} is no draft, so it is replaced only on request.")
    if is_bundled(pack_file.path) and goes != ["attempt"]:
        raise ArenaError(f"{pack.id} is a bundled pack. Copy it to change it.")
    if pack.reference_solution is None:
        raise ArenaError(f"{pack.id} has no referenceSolution to check a draft against. Add one.")
    if goes != ["attempt"]:
        require_parser("Checking a draft")
    home = places_of(pack_file, options).home
    cost = cost_of(goes, agent, pack.id, home, options)
    summary = f"{allotted(goes, agent)} {likely(cost, max_cost_usd)}"
    return ImprovementPlan(agent=agent, goes=goes, cost_usd=cost, summary=summary, notes=notes)


def cost_of(
    goes: Sequence[Go], agent: str, task: str, home: Path, options: Options
) -> float | None:
    each = likely_cost(agent, task, runs_folder(home, None), options.settings(home))
    return None if each is None else round(each * len(goes), 6)


def allotted(goes: Sequence[Go], agent: str) -> str:
    aims = listed([GOES[go] for go in goes])
    return f"{agent} gets {counted(len(goes), 'go', 'goes')} at your cost, to {aims}."


def likely(cost: float | None, limit: float | None) -> str:
    said = f"Going by its trials, that is about {dollars(cost)} for a pack."
    if cost is None:
        said = "No earlier run says what that will cost."
    if limit is not None:
        said += f" No go starts once {dollars(limit)} is spent, or after one of unknown cost."
    return said
