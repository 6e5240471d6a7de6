"""A pack's paths and globs, held against the files that will be there."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from arena_ls.pack.editing import retyping
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.globs import is_literal, matches
from arena_ls.pack.parts import JudgePart
from arena_ls.pack.spelling import nearest
from arena_ls.pack.structure import Structure, Value

MISSING_ANSWER_KEY = Rule(
    "missing-answer-key",
    "error",
    "Neither the repository nor the hidden files have a file at `snapshotPath` or `schemaPath`, "
    "so the judge has nothing to compare with. It is only a warning where the run can still "
    "start: the judge is not critical, or setup might write the file.",
    "Changes a near miss to the file that is there.",
)
MISSPELT_PATH = Rule(
    "misspelt-path",
    "warning",
    "The path or glob matches no file, but nearly does: it differs in letter case or by a slip, "
    "names a folder where files are needed, has a wildcard in a `path`, or looks only at the root.",
    "Changes it to what would match.",
)
GLOB_MATCHES_NOTHING = Rule(
    "glob-matches-nothing",
    "info",
    "No file matches the glob. That is fine if the agent is meant to create one; a file that the "
    "reference solution creates counts as a match.",
)

_ANSWER_KEYS = ("snapshotPath", "schemaPath")


class KnownFiles:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)
        self._matched: dict[str, bool] = {}

    def has_match(self, glob: str) -> bool:
        if glob not in self._matched:
            self._matched[glob] = glob.removeprefix("./") in self.paths or (
                not is_literal(glob) and any(matches(glob, path) for path in self.paths)
            )
        return self._matched[glob]

    @cached_property
    def folders(self) -> frozenset[str]:
        parents = {posixpath.dirname(path) for path in self.paths}
        steps = (parent.split("/") for parent in parents)
        return frozenset("/".join(each[: n + 1]) for each in steps for n in range(len(each)))

    def has_link_above(self, path: str) -> bool:
        """Git lists a link to a folder as a file, and nothing beneath it."""
        return any(str(parent) in self.paths for parent in PurePosixPath(path).parents)

    def in_other_case(self, path: str) -> str | None:
        return self._by_lower_case.get(path.lower())

    def misspelt_as(self, path: str) -> str | None:
        folder, name = posixpath.split(path)
        siblings = [posixpath.basename(p) for p in self.paths if posixpath.dirname(p) == folder]
        meant = nearest(name, sorted(siblings))
        return self.in_other_case(path) or (meant and posixpath.join(folder, meant))

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in sorted(self.paths | self.folders)}


def check_scope(pack: Structure, known: KnownFiles) -> Iterator[Finding]:
    for glob in pack.of_kind("glob"):
        text = glob.node.text
        if glob.path[0] == "hiddenFiles" or text.startswith("!") or known.has_match(text):
            continue
        finding = unmatched(glob, known, "yet")
        # To forbid a file that is not there is to forbid creating it.
        if "forbiddenPaths" not in glob.path or finding.code == MISSPELT_PATH.code:
            yield finding


def check_answer_key(
    judge: JudgePart, pack: Structure, known: KnownFiles, *, is_critical: bool
) -> Iterator[Finding]:
    """`known` is what the judge finds before any agent has run."""
    for value in judge.structure.of_kind("workspace-path"):
        is_used = value.path[-1] in _ANSWER_KEYS and "schema" not in judge.structure.data
        if not is_used or _normal(value) in known.paths or known.has_link_above(_normal(value)):
            continue
        finding = _missing_answer_key(value, known.misspelt_as(_normal(value)), pack)
        stops_the_run = is_critical and not pack.data.get("setupCommands")
        yield finding if stops_the_run else finding._replace(severity="warning")


def check_judge_paths(judge: JudgePart, known: KnownFiles) -> Iterator[Finding]:
    for glob in judge.structure.of_kind("glob"):
        if not known.has_match(glob.node.text):
            finding = unmatched(glob, known, "yet")
            wants_none = 0 in map(judge.structure.data.get, ("maxMatches", "max", "equals"))
            if not wants_none or finding.code == MISSPELT_PATH.code:
                yield finding
    for value in judge.structure.of_kind("workspace-path"):
        path, key = _normal(value), value.path[-1]
        if path in known.paths or key not in ("path", "cwd"):
            continue
        if path in known.folders:
            if key == "path" and judge.type not in ("file-exists", "directory-exists"):
                message = f"{shown(path)} is a folder, and this judge reads one file."
                yield MISSPELT_PATH.at(value.token, message)
        elif key == "path" and "*" in path:
            message = "`path` names one file, so `*` is no wildcard. A `glob` judge takes one."
            yield MISSPELT_PATH.at(value.token, message)
        elif meant := known.in_other_case(path):
            message = f"Letter case matters: the repository has {shown(meant)}."
            yield MISSPELT_PATH.at(value.token, message, retyping(value.node, meant))


def unmatched(glob: Value, known: KnownFiles, when: str) -> Finding:
    text = glob.node.text.removeprefix("./")
    meant: str | None
    if text in known.folders:
        meant, hint = f"{text}/**", "A glob matches files, and this is a folder."
    elif meant := known.in_other_case(text):
        hint = "Letter case matters."
    elif "/" not in text and text.startswith("*") and known.has_match(f"**/{text}"):
        meant, hint = f"**/{text}", "Without `**/`, a glob looks only at the root."
    else:
        return GLOB_MATCHES_NOTHING.at(glob.token, f"No file matches {shown(text)} {when}.")
    message = f"No file matches {shown(text)}. {hint} Did you mean {shown(meant)}?"
    return MISSPELT_PATH.at(glob.token, message, retyping(glob.node, meant))


def _normal(path: Value) -> str:
    return posixpath.normpath(path.node.text.replace("\\", "/"))


def _missing_answer_key(value: Value, meant: str | None, pack: Structure) -> Finding:
    place = "at `baseCommit`" if "baseCommit" in pack.data else "in the repository"
    message = f"There is no file {shown(value.node.text)} {place}."
    if meant:
        fix = retyping(value.node, meant)
        return MISSING_ANSWER_KEY.at(value.token, f"{message} Did you mean {shown(meant)}?", fix)
    return MISSING_ANSWER_KEY.at(value.token, f"{message} Add it there, or under `hiddenFiles`.")
