"""Checks a pack's paths and globs against the files that the workspace will have."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import replace

from arena_ls.authoring.rules.repository.expected_files import ExpectedFiles
from arena_ls.authoring.rules.repository.named_paths import NamedPath, named_paths, normal, words_of
from arena_ls.authoring.rules.repository.near_paths import Chooser, KnownFiles, likeliest, slip_for
from arena_ls.pack.checks.parts import JudgePart
from arena_ls.pack.checks.reading import Reading
from arena_ls.pack.checks.structure import Structure, Value
from arena_ls.pack.dialects.globs import is_literal
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.judges import RunningJudge
from arena_ls.pack.syntax.editing import retyping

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
    "names a folder where files are needed, has a wildcard in a `path`, or looks only at the root. "
    "Paths in commands and test ids count too. [A file yet to be made](authoring.md#paths) is "
    "no slip.",
    "Changes it to what would match.",
)
GLOB_MATCHES_NOTHING = Rule(
    "glob-matches-nothing",
    "info",
    "No file matches the glob. That is fine if the agent is meant to create one; a file that the "
    "reference solution creates counts as a match.",
)
MISSING_PATH = Rule(
    "missing-path",
    "warning",
    "A judge's file, a `cwd`, a script or a test file is in neither the repository, the hidden "
    "files nor the reference solution, and no earlier command seems to write it. With no "
    "reference solution the agent may yet create it, so it is only a note.",
)

_ANSWER_KEYS = ("snapshotPath", "schemaPath")


def check_paths(
    reading: Reading,
    pack: Structure,
    files: Collection[str],
    hidden: Collection[str],
    created: Collection[str],
) -> Iterator[Finding]:
    """`created` is empty unless there is a reference solution that applies."""
    untouched = KnownFiles(files)
    before = untouched.plus(hidden)
    after = before.plus(created)
    in_steps = list(named_paths(pack))
    expected = ExpectedFiles(untouched, is_settled=True)
    for command in pack.of_kind("command"):
        if command.path[0] == "setupCommands":
            for named in in_steps:
                if named.value.path[:2] == command.path[:2]:
                    yield from _check_named_path(named, expected)
            expected = expected.after([word.value for word in words_of(command)])
    for named in in_steps:
        if named.value.path[0] == "services":
            yield from _check_named_path(named, expected)
    asked = (value.node.text for key in ("title", "prompt") if (value := pack.valid(key)))
    request = "" if created else " ".join(asked)
    expected = replace(expected, known=after, request=request, is_settled=bool(created))
    yield from _check_scope(pack, expected)
    for judge in reading.judges:
        yield from _check_judge_paths(judge, expected)
        yield from _check_answer_key(judge, pack, before, is_critical=reading.is_critical(judge))
        if isinstance(judge.model, RunningJudge):
            commands = judge.structure.of_kind("command")
            argv = [word.value for command in commands for word in words_of(command)]
            expected = expected.after(argv, may_build=judge.type in ("command", "compilation"))
    for named in in_steps:
        if named.value.path[0] not in ("setupCommands", "services"):
            yield from _check_named_path(named, expected)


def _check_scope(pack: Structure, expected: ExpectedFiles) -> Iterator[Finding]:
    for glob in pack.of_kind("glob"):
        text = glob.node.text
        if glob.path[0] == "hiddenFiles" or text.startswith("!("):
            continue
        if not expected.known.has_match(text.removeprefix("!")):
            finding = unmatched(glob, expected.known, expected.choose, "yet")
            # To forbid a file that is not there is to forbid creating it.
            may_be_absent = "forbiddenPaths" in glob.path or text.startswith("!")
            if not may_be_absent or finding.code == MISSPELT_PATH.code:
                yield finding


def _check_answer_key(
    judge: JudgePart, pack: Structure, known: KnownFiles, *, is_critical: bool
) -> Iterator[Finding]:
    """`known` is what the judge finds before any agent has run."""
    for value in judge.structure.of_kind("workspace-path"):
        path = normal(value.node.text)
        is_used = value.path[-1] in _ANSWER_KEYS and "schema" not in judge.structure.data
        if not is_used or path in known or known.has_link_above(path):
            continue
        meant = known.misspelt_as(path, likeliest) or known.misplaced_as(path)
        finding = _missing_answer_key(value, meant if meant in known else None, pack)
        stops_the_run = is_critical and not pack.data.get("setupCommands")
        yield finding if stops_the_run else finding._replace(severity="warning")


def _check_judge_paths(judge: JudgePart, expected: ExpectedFiles) -> Iterator[Finding]:
    known = expected.known
    for glob in judge.structure.of_kind("glob"):
        if not known.has_match(glob.node.text):
            finding = unmatched(glob, known, expected.choose, "yet")
            wants_none = 0 in map(judge.structure.data.get, ("maxMatches", "max", "equals"))
            if not wants_none or finding.code == MISSPELT_PATH.code:
                yield finding
    subject = judge.structure.valid("path")
    path = normal(subject.node.text) if subject else ""
    if subject and path not in known:
        if "*" in path:
            message = "`path` names one file, so `*` is no wildcard. A `glob` judge takes one."
            yield MISSPELT_PATH.at(subject.token, message)
            return
        if judge.type not in ("file-exists", "directory-exists") and known.has_folder(path):
            message = f"{shown(path)} is a folder, and this judge reads one file."
            yield MISSPELT_PATH.at(subject.token, message)
    yield from _report_file(judge.structure)
    for named in named_paths(judge.structure):
        yield from _check_named_path(named, expected)


def _check_named_path(named: NamedPath, expected: ExpectedFiles) -> Iterator[Finding]:
    known, path = expected.known, named.path
    if _is_there(named, known) or path.startswith(("../", "/")) or path == "..":
        return
    # A mistyped `cwd` has its own finding, and nothing can be said of the paths from it.
    if not known.has_folder(named.cwd) or expected.is_announced(path):
        return
    is_needed = named.role != "argument" and not expected.may_be_generated(path)
    is_certain = is_needed and expected.is_settled
    # An agent cannot guess the name of a script that it is not asked for.
    is_unasked = is_needed and named.role != "subject" and not expected.is_announced(_name(path))
    meant = known.misspelt_as(path, likeliest if is_certain or is_unasked else expected.choose)
    if is_certain or (is_needed and named.role == "script"):
        written = normal(named.written)
        meant = meant or (written if written in known else known.misplaced_as(written))
    meant = meant or expected.announced_as(path)
    wants_folder = bool(named.value.schema.get("x-folder"))
    message = f"There is no {'folder' if wants_folder else 'file'} {shown(named.written)}"
    message += "" if named.cwd == "." else f" in {shown(named.cwd)}"
    if meant and meant != path and not (wants_folder and meant in known):
        spelling = named.spelling_of(meant)
        hint = " Letter case matters." if meant.lower() == path.lower() else ""
        message += f".{hint} Did you mean {shown(spelling)}?"
        yield MISSPELT_PATH.at(named.where, message, named.changing_to(spelling))
    elif is_certain:
        yield MISSING_PATH.at(named.where, f"{message}, and nothing in the pack creates it.")
    elif is_unasked:
        message += " yet, and the prompt does not ask for it."
        yield MISSING_PATH.at(named.where, message)._replace(severity="info")


def unmatched(glob: Value, known: KnownFiles, choose: Chooser, when: str) -> Finding:
    negation = "!" if glob.node.text.startswith("!") and glob.path != ("pattern",) else ""
    text = glob.node.text.removeprefix(negation).removeprefix("./")
    meant: str | None
    if known.has_folder(text):
        meant, hint = text, "A glob matches files, and this is a folder. "
    elif "/" not in text and text.startswith("*") and known.has_match(f"**/{text}"):
        meant, hint = f"**/{text}", "Without `**/`, a glob looks only at the root. "
    elif meant := known.glob_misspelt_as(text.rstrip("/"), choose):
        hint = "Letter case matters. " if meant.lower() == text.lower() else ""
    else:
        return GLOB_MATCHES_NOTHING.at(glob.token, f"No file matches {shown(text)} {when}.")
    meant = negation + (f"{meant}/**" if is_literal(meant) and known.has_folder(meant) else meant)
    message = f"No file matches {shown(text)}. {hint}Did you mean {shown(meant)}?"
    return MISSPELT_PATH.at(glob.token, message, retyping(glob.node, meant))


def _is_there(named: NamedPath, known: KnownFiles) -> bool:
    """Runners differ in where a test id starts, and Node adds the extension to a script."""
    path = named.path
    if path in known or known.has_link_above(path) or known.has_folder(path):
        return True
    if named.value.schema.get("x-kind") == "test-id":
        return known.has_match(f"**/{normal(named.written)}")
    return named.role in ("script", "argument") and f"{path}.js" in known


def _name(path: str) -> str:
    return posixpath.basename(path)


def _report_file(judge: Structure) -> Iterator[Finding]:
    """The report is not there yet, but the command often says where it will be."""
    report, cwd = judge.valid("reportFile"), judge.data.get("cwd") or "."
    if report is None:
        return
    words = (word.value for command in judge.of_kind("command") for word in words_of(command))
    written = KnownFiles(normal(f"{cwd}/{word.rpartition('=')[2]}") for word in words)
    path = normal(report.node.text)
    meant = written.misspelt_as(path, slip_for) or written.misplaced_as(path)
    if meant and meant in written and meant != path and "." in _name(meant):
        message = f"The command names no {shown(path)}. Did you mean {shown(meant)}?"
        yield MISSPELT_PATH.at(report.token, message, retyping(report.node, meant))


def _missing_answer_key(value: Value, meant: str | None, pack: Structure) -> Finding:
    place = "at `baseCommit`" if "baseCommit" in pack.data else "in the repository"
    message = f"There is no file {shown(value.node.text)} {place}."
    if meant:
        fix = retyping(value.node, meant)
        return MISSING_ANSWER_KEY.at(value.token, f"{message} Did you mean {shown(meant)}?", fix)
    return MISSING_ANSWER_KEY.at(value.token, f"{message} Add it there, or under `hiddenFiles`.")
