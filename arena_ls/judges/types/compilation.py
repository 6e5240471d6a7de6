"""The `compilation` judge."""

from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from arena_ls.ecosystems.ecosystem import Build
from arena_ls.ecosystems.registry import BUILDS
from arena_ls.judges.commands.execution import (
    evaluate_by_exit_status,
    permitted_command,
    private_folder,
    words_of,
)
from arena_ls.judges.commands.traces import compiler_errors
from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.files.reading import is_file
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.judges import CompilationJudge
from arena_ls.results.records.evidence import Evidence

MARKERS = {name: build for build in BUILDS.values() for name in build.markers}
"""The files that identify a build tool, in the order in which they are tried."""


def evaluate(judge: CompilationJudge, context: JudgeContext) -> Evaluation:
    detecting = not judge.command and judge.tool == "auto"
    marker = (_baseline_marker(judge, context) or _marker(context.root)) if detecting else None
    if detecting and not marker:
        raise FailedError(
            "Expected a build file such as package.json, Cargo.toml, go.mod or pyproject.toml at "
            "the root, but found none; set `tool` or `command`."
        )
    build = _build_of(marker) if marker else BUILDS.get(judge.tool)
    argv = words_of(judge.command) if judge.command else list(build.argv if build else ())
    command = permitted_command(judge, [*argv, *judge.build_args], context)
    for each in BUILDS.values():
        if each.env and tuple(argv) == each.argv:
            command = replace(
                command, env={**each.env(str(private_folder(context))), **command.env}
            )
    evaluation = evaluate_by_exit_status(command, context)
    output = "\n".join(item.detail for item in evaluation.evidence)
    evidence = [
        *compiler_errors(output, context.root, context.root / (judge.cwd or "")),
        *evaluation.evidence,
    ]
    if marker:
        chosen = "The build tool was chosen by this file."
        evidence.append(Evidence(kind="file", message=chosen, path=marker))
    return replace(evaluation, evidence=evidence)


def build_argv(judge: CompilationJudge, root: Path) -> list[str] | None:
    """What the judge would run there. None if no tool is found."""
    if judge.command:
        return [*split_command(judge.command), *judge.build_args]
    if judge.tool != "auto":
        return [*BUILDS[judge.tool].argv, *judge.build_args]
    marker = _marker(root)
    return [*_build_of(marker).argv, *judge.build_args] if marker else None


def _marker(root: Path) -> str | None:
    for name, build in MARKERS.items():
        if is_file(root / name) and (not build.requires or is_file(root / build.requires)):
            return name
    globs = filter(None, (build.sources for build in BUILDS.values()))
    return min((path.name for glob in globs for path in root.glob(glob)), default=None)


def _build_of(marker: str) -> Build:
    by_source = (each for each in BUILDS.values() if each.sources and fnmatch(marker, each.sources))
    return MARKERS.get(marker) or next(by_source)


def _baseline_marker(judge: CompilationJudge, context: JudgeContext) -> str | None:
    """The baseline's choice stands, or adding an idle Makefile would pass any build."""
    before = context.in_baseline(judge.id)
    # A compiler's errors name a line, so only the marker is cited as a whole file.
    cited = [item for item in before.evidence if item.kind == "file"] if before else []
    return cited[-1].path if cited and cited[-1].line is None else None
