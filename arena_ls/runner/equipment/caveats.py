"""What a user should know of each variant's instructions, before anything is spent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.agents.protocol import Agent
from arena_ls.ecosystems.files import is_test_file
from arena_ls.pack.model import Pack
from arena_ls.repository.git import finish_git
from arena_ls.repository.objects import Files, ObjectStore
from arena_ls.repository.patches.diffs import read_diff
from arena_ls.repository.task import Task
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.variants import VariantRecord
from arena_ls.runner.events import Notice, Observer
from arena_ls.system.scratch import scratch_folder
from arena_ls.text.decoding import decode
from arena_ls.text.phrases import listed, shortened

_MOST_NAMED = 3
_SHORTEST = 8
_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_LOOKS_LIKE_CODE = re.compile(r"[_(\[=<>]|[a-z][A-Z]|\w [-+*/%] \w")


def with_caveats(
    variants: Sequence[VariantRecord],
    agents: Sequence[Agent],
    tasks: Sequence[Task],
    home: Path,
    observer: Observer,
) -> list[VariantRecord]:
    """Also tells the observer, so that the user can still cancel."""
    running = [agent for agent, variant in zip(agents, variants, strict=True) if _runs(variant)]
    found = [caveat for variant in variants for caveat in variant.caveats]
    found += instruction_caveats(running, tasks, home)
    for notice in dict.fromkeys(Notice(caveat.message, code=caveat.code) for caveat in found):
        observer.tell(notice)
    return [
        variant.model_copy(update={"caveats": [c for c in found if c.agent == variant.agent]})
        for variant in variants
    ]


def instruction_caveats(agents: Sequence[Agent], tasks: Sequence[Task], home: Path) -> list[Caveat]:
    leaks = [caveat for agent in agents for caveat in _leaks(agent, tasks)]
    return [*leaks, *_absent(agents, tasks, home)]


def may_have_caveats(agent: Agent, pack: Pack, home: Path) -> bool:
    """Known without a snapshot, which is slow to take."""
    may_leak = pack.reference_solution and any(agent.overlay.files.values())
    return bool(may_leak or (_is_pinned(pack) and _todays_instructions(agent, home)))


class _Snapshots(dict[str, Files]):
    def of(self, task: Task) -> Files:
        if task.manifest.snapshot not in self:
            self[task.manifest.snapshot] = task.snapshot_files()
        return self[task.manifest.snapshot]


def _runs(variant: VariantRecord) -> bool:
    return variant.tier != "scripted" and variant.preflight.state in ("ready", "unverified")


def _is_pinned(pack: Pack) -> bool:
    return bool(pack.base_commit) and pack.repo_source == "user"


def _todays_instructions(agent: Agent, home: Path) -> list[str]:
    """The repository's files that the agent would read, and that its variant leaves in place."""
    overlay = agent.overlay
    read = () if overlay.removed else agent.placement.read_at_top(home)
    return [name for name in read if name not in overlay.files]


def _absent(agents: Sequence[Agent], tasks: Sequence[Task], home: Path) -> Iterator[Caveat]:
    """A pinned pack has the instructions of its day, which may be none."""
    readers: dict[str, list[str]] = {}
    for agent in agents:
        for name in _todays_instructions(agent, home):
            readers.setdefault(name, []).append(agent.name)
    pinned, snapshots = [task for task in tasks if _is_pinned(task.pack)], _Snapshots()
    for name, who in readers.items():
        without = [task for task in pinned if name not in snapshots.of(task)]
        older = [
            task
            for task in pinned
            if task not in without and _differs(task, snapshots.of(task), name, home / name)
        ]
        if not without and not older:
            continue
        facts = [
            f"{listed([task.pack.id for task in some], _MOST_NAMED)} "
            f"{'is' if len(some) == 1 else 'are'} pinned to a commit {state}"
            for some, state in ((without, "without it"), (older, "with another version of it"))
            if some
        ]
        # One message for all of its readers, so that reports show it once.
        message = (
            f"{listed(who)} {'does' if len(who) == 1 else 'do'} not get today's {name}: "
            f"{', and '.join(facts)}. To give it to every task, set "
            f'`instructions = ["{name}"]` in a variant in arena.toml.'
        )
        for reader in who:
            yield Caveat(
                code="instructions-absent", agent=reader, routine=not without, message=message
            )


def _differs(task: Task, files: Files, name: str, today: Path) -> bool:
    with suppress(OSError), scratch_folder() as scratch:
        # A link is stored as the name of the file that it leads to.
        now = str(today.readlink()) if today.is_symlink() else decode(today.read_bytes())
        return decode(ObjectStore(scratch, [task.objects]).read(files[name])).split() != now.split()
    return False


def _leaks(agent: Agent, tasks: Sequence[Task]) -> Iterator[Caveat]:
    texts = {
        path: decode(file.content)
        for path, file in agent.overlay.files.items()
        if file and b"\0" not in file.content
    }
    for task in tasks if texts else ():
        if given := _given_away(task, texts):
            path, quotes = next(iter(given.items()))
            yield Caveat(
                code="instructions-leak",
                agent=agent.name,
                task=task.pack.id,
                message=f"The {path} that {agent.name} brings gives away part of the fix of "
                f"{task.pack.id}: `{shortened(quotes[0], 80)}`. Its success there may "
                "not carry over to new work.",
            )


def _given_away(task: Task, texts: Mapping[str, str]) -> dict[str, list[str]]:
    """Lines and names that the reference adds, and that neither prompt nor snapshot has."""
    if task.reference is None:
        return {}
    patch = read_diff(decode(task.reference.read_bytes()))
    code = [file for file in patch if not is_test_file(file.path)]
    added = [line.strip() for file in code for line in file.lines("+")]
    everything = "\n".join(texts.values())
    spans = [span.strip().removesuffix("()") for span in _CODE_SPAN.findall(everything)]
    pieces = [
        *added,
        *(span for span in dict.fromkeys(spans) if any(span in line for line in added)),
    ]
    telling = [each for each in pieces if len(each) >= _SHORTEST and _LOOKS_LIKE_CODE.search(each)]
    prompt = _squeezed(task.pack.prompt)
    squeezed = {each: _squeezed(each) for each in telling if _squeezed(each) not in prompt}
    quotes = {
        path: [piece for piece, bare in squeezed.items() if bare in text]
        for path, text in zip(texts, map(_squeezed, texts.values()), strict=True)
    }
    known = _in_snapshot(task, [quote for some in quotes.values() for quote in some])
    new = {path: [quote for quote in some if quote not in known] for path, some in quotes.items()}
    return {path: some for path, some in new.items() if some}


def _in_snapshot(task: Task, quotes: Sequence[str]) -> str:
    """The snapshot's lines that hold any of these."""
    if not quotes:
        return ""
    with scratch_folder() as scratch:
        search = ("grep", "-h", "-I", "-F", "-f", "-", task.manifest.snapshot)
        process = ObjectStore(scratch, [task.objects]).start(*search)
        return decode(finish_git(process, "\n".join(quotes).encode(), accepted=(0, 1)))


def _squeezed(text: str) -> str:
    return "".join(text.split())
