"""The `compilation` judge."""

from dataclasses import replace
from pathlib import Path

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

_NOT_SOURCE = r"[/\\](\.[^/\\.]|node_modules[/\\]|site-packages[/\\])"
BUILDS = {
    "cargo": ["cargo", "build"],
    "go": ["go", "build", "./..."],
    "make": ["make"],
    "gradle": ["gradle", "build"],
    "maven": ["mvn", "compile"],
    "pnpm": ["pnpm", "build"],
    "yarn": ["yarn", "build"],
    "npm": ["npm", "run", "build"],
    "python": ["python", "-m", "compileall", "-q", "-x", _NOT_SOURCE, "."],
}
MARKERS = {
    "Cargo.toml": "cargo",
    "go.mod": "go",
    "Makefile": "make",
    "build.gradle": "gradle",
    "build.gradle.kts": "gradle",
    "pom.xml": "maven",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package.json": "npm",
    "pyproject.toml": "python",
    "setup.py": "python",
    "setup.cfg": "python",
    "requirements.txt": "python",
    "Pipfile": "python",
}
"""The files that give a tool away, in the order in which they are tried."""

_DETECTED = "The build tool was chosen by this file."


def evaluate(judge: CompilationJudge, context: JudgeContext) -> Evaluation:
    detecting = not judge.command and judge.tool == "auto"
    marker = (_baseline_marker(judge, context) or _marker(context.root)) if detecting else None
    if detecting and not marker:
        raise FailedError(
            "Expected a build file such as package.json, Cargo.toml, go.mod or pyproject.toml at "
            "the root, but found none; set `tool` or `command`."
        )
    tool = MARKERS.get(marker, "python") if marker else judge.tool
    argv = words_of(judge.command) if judge.command else BUILDS[tool]
    command = permitted_command(judge, [*argv, *judge.build_args], context)
    if argv == BUILDS["python"]:
        # No bytecode is left for later judges to count, and no compileall.py stands in for it.
        cache = {"PYTHONPYCACHEPREFIX": str(private_folder(context)), "PYTHONSAFEPATH": "1"}
        command = replace(command, env={**cache, **command.env})
    evaluation = evaluate_by_exit_status(command, context)
    output = "\n".join(item.detail for item in evaluation.evidence)
    evidence = [
        *compiler_errors(output, context.root, context.root / (judge.cwd or "")),
        *evaluation.evidence,
    ]
    if marker:
        evidence.append(Evidence(kind="file", message=_DETECTED, path=marker))
    return replace(evaluation, evidence=evidence)


def build_argv(judge: CompilationJudge, root: Path) -> list[str] | None:
    """What the judge would run there. None if no tool is found."""
    if judge.command:
        return [*split_command(judge.command), *judge.build_args]
    if judge.tool != "auto":
        return [*BUILDS[judge.tool], *judge.build_args]
    marker = _marker(root)
    return [*BUILDS[MARKERS.get(marker, "python")], *judge.build_args] if marker else None


def _marker(root: Path) -> str | None:
    for name, tool in MARKERS.items():
        needs_manifest = tool in ("pnpm", "yarn") and not is_file(root / "package.json")
        if is_file(root / name) and not needs_manifest:
            return name
    return min((path.name for path in root.glob("*.py")), default=None)


def _baseline_marker(judge: CompilationJudge, context: JudgeContext) -> str | None:
    """The baseline's choice stands, or adding an idle Makefile would pass any build."""
    before = context.in_baseline(judge.id)
    found = (item.path for item in before.evidence if item.message == _DETECTED) if before else ()
    return next(iter(found), None)
