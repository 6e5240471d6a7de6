"""Finds each stored result's judge in the text as it is now.

An id is not enough: a default id is the judge's position, so it passes to another judge when
the list is reordered.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from pydantic import ValidationError

from arena_ls.authoring.analysis import Analysis, PlacedJudge
from arena_ls.authoring.run_feedback.results import LastRun, PackResults, listed_solutions
from arena_ls.pack.findings import Spanned
from arena_ls.pack.identity import judge_fingerprint, judging_fingerprint
from arena_ls.pack.model import CHANGE_POLICY_ID, ChangePolicy, Pack
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.strength import Strength

_POLICY_TYPE = "change-policy"
_FINGERPRINTS_KEPT = 8


class CurrentJudge(NamedTuple):
    """A judge or the change policy, as the text has it now."""

    id: str
    label: str | None
    type: str | None
    fingerprint: str | None
    """None while it has a mistake."""
    named: bool
    """Whether its id is its own, and not its position."""
    place: "PlacedJudge | _PolicyPlace"

    @property
    def head(self) -> Spanned:
        return self.place.head


class _PolicyPlace(NamedTuple):
    start: int
    end: int
    head: Spanned


class Match(NamedTuple):
    current: CurrentJudge
    change: str | None
    """What is different since the judge gave the result, such as `this judge`."""

    @property
    def stale(self) -> bool:
        return self.change is not None


@dataclass(frozen=True)
class Matched:
    """The results beside one version of the text. Each mapping is by the stored judge's id."""

    analysis: Analysis
    results: PackResults

    @cached_property
    def current_judges(self) -> list[CurrentJudge]:
        judges = [
            CurrentJudge(
                judge.id,
                judge.label,
                judge.type,
                _fingerprint(self.analysis, judge),
                judge.has_written_id,
                judge,
            )
            for judge in self.analysis.judges
        ]
        return [*judges, *_change_policy(self.analysis)]

    @cached_property
    def in_run(self) -> dict[str, Match]:
        last = self.results.last_run
        if last is None:
            return {}
        judged = (verdicts[0].result for verdicts in last.verdicts.values())
        change = self._change_since(last.pack)
        if self.results.hidden_files_changed:
            change = change or "a hidden file or the reference patch"
        matches = self.find([*last.task.baseline, *judged])
        return {judge: _after(change, match) for judge, match in matches.items()}

    @cached_property
    def in_proof(self) -> dict[str, Match]:
        last = self.results.last_proof
        return self.find(last.proof.baseline) if last else {}

    @cached_property
    def in_working_tree(self) -> dict[str, Match]:
        verdicts = self.results.working_tree
        changes = {judge: self._change_since(each.pack) for judge, each in verdicts.items()}
        changes |= dict.fromkeys(self.results.working_tree_changed, "the working tree")
        matches = self.find(verdict.result for verdict in verdicts.values())
        return {judge: _after(changes[judge], match) for judge, match in matches.items()}

    def find(self, stored: Iterable[JudgeResult]) -> dict[str, Match]:
        return _match(self.current_judges, stored)

    def _change_since(self, then: Pack | None) -> str | None:
        """A key that bears on every judge, if it has changed."""
        header = self.analysis.reading.header
        if then is None or header is None or header.model is None:
            return None
        old, new = conditions(then), conditions(header.model)
        return next((key for key in old if old[key] != new[key]), None)

    @cached_property
    def run_is_stale(self) -> bool:
        """Whether the pack now asks for something else, or would judge it differently."""
        last = self.results.last_run
        if last is None or last.pack is None or any(match.stale for match in self.in_run.values()):
            return True
        now = self.analysis.reading.pack_without_judges
        return (
            now is None
            or last.pack.prompt != now.prompt
            or _fingerprint_as_run(last) != self._judging_fingerprint
        )

    @cached_property
    def proof_is_stale(self) -> bool:
        last = self.results.last_proof
        if last is None or any(match.stale for match in self.in_proof.values()):
            return True
        now = self.analysis.reading.pack_without_judges
        if now is None or listed_solutions(now) != last.solutions:
            return True
        return not last.inputs_unchanged or last.proof.exam != self._judging_fingerprint

    @cached_property
    def strength(self) -> Strength | None:
        """What the mutants showed, if that still holds, less what the pack now accounts for."""
        last, now = self.results.last_proof, self.analysis.reading.pack_without_judges
        if not (last and last.judged_alike and last.proof.strength and now):
            return None
        holds = last.proof.exam == self._judging_fingerprint
        return last.proof.strength.in_view_of(now) if holds else None

    @cached_property
    def _judging_fingerprint(self) -> str | None:
        """The whole pack is hashed again only when one of its parts means something else."""
        rest = self.analysis.reading.pack_without_judges
        if rest is None:
            return None
        judges = "\0".join([f"{each.id}\0{each.fingerprint}" for each in self.current_judges])
        parts = (judging_fingerprint(rest), judges)
        if parts not in _pack_fingerprints and self.analysis.pack:
            if len(_pack_fingerprints) >= _FINGERPRINTS_KEPT:
                _pack_fingerprints.clear()
            _pack_fingerprints[parts] = judging_fingerprint(self.analysis.pack)
        return _pack_fingerprints.get(parts)


def conditions(pack: Pack) -> dict[str, object]:
    """The pack's keys that bear on every judge."""
    return {
        "repoSource": pack.repo_source,
        "baseCommit": pack.base_commit,
        "setupCommands": [step.model_dump(exclude={"id", "label"}) for step in pack.setup_commands],
        "services": [service.model_dump() for service in pack.services],
        "hiddenFiles": [each.model_dump() for each in pack.hidden_files],
        "protectedPaths": pack.protected_paths,
        "envAllowList": pack.env_allow_list,
        "toolchain": pack.toolchain,
        "container": pack.container,
    }


def _after(change: str | None, match: Match) -> Match:
    return Match(match.current, match.change or change) if change else match


_pack_fingerprints: dict[tuple[str, str], str] = {}


@lru_cache(maxsize=_FINGERPRINTS_KEPT)
def _fingerprint_as_run(last: LastRun) -> str | None:
    return judging_fingerprint(last.pack) if last.pack else None


def _match(
    current_judges: Sequence[CurrentJudge], stored: Iterable[JudgeResult]
) -> dict[str, Match]:
    waiting = {result.id: result for result in stored}
    is_as_many = len(waiting) == len(current_judges)
    matches, free = {}, {}
    for place, current in enumerate(current_judges):
        same = waiting.get(current.id)
        if same and same.fingerprint == current.fingerprint and same.label == current.label:
            matches[current.id] = Match(current, None)
            del waiting[current.id]
        else:
            free[place] = current
    # The surest criterion goes first, so that a weak match cannot take a strong one's judge.
    criteria: list[Callable[[CurrentJudge | JudgeResult], Hashable]] = [
        lambda judge: None if isinstance(judge, CurrentJudge) and not judge.named else judge.id,
        lambda judge: (judge.fingerprint, judge.label),
        lambda judge: judge.fingerprint,
        lambda judge: judge.label,
    ]
    if is_as_many:
        criteria.append(lambda judge: (judge.id, judge.type))
    for criterion in criteria:
        if not waiting:
            break
        alike = defaultdict(list)
        for place, current in free.items():
            alike[criterion(current)].append(place)
        for result in list(waiting.values()):
            if places := alike.get(criterion(result)):
                current = free.pop(places.pop(0))
                is_same = current.fingerprint == result.fingerprint
                matches[result.id] = Match(current, None if is_same else "this judge")
                del waiting[result.id]
    return matches


def _change_policy(analysis: Analysis) -> list[CurrentJudge]:
    entry = analysis.keys.get("changePolicy")
    if entry is None:
        return []
    try:
        fingerprint = judge_fingerprint(ChangePolicy.model_validate(entry.value.value))
    except ValidationError:
        fingerprint = None
    place = _PolicyPlace(entry.key.start, max(entry.key.end, entry.value.end), entry.key)
    return [CurrentJudge(CHANGE_POLICY_ID, None, _POLICY_TYPE, fingerprint, True, place)]


# By the identity of a judge's model as written, which the analysis keeps until it is edited.
_fingerprints: dict[int, dict[bool, str]] = {}


def _fingerprint(analysis: Analysis, judge: PlacedJudge) -> str | None:
    """A keystroke hashes one judge, not all."""
    written = analysis.reading.judges[judge.index]
    if written.model is None:
        return None
    key, critical = id(written.model), analysis.reading.is_critical(written)
    if key not in _fingerprints:
        _fingerprints[key] = {}
        weakref.finalize(written.model, _fingerprints.pop, key)
    if critical not in _fingerprints[key] and judge.model:
        _fingerprints[key][critical] = judge_fingerprint(judge.model)
    return _fingerprints[key][critical]
