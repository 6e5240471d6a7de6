"""What applying a patch did or would do, in the same words for the terminal and the editor."""

from collections.abc import Sequence
from typing import Any

from arena_ls.repository.objects import EXECUTABLE, LINK
from arena_ls.repository.patches.diffs import readable_path
from arena_ls.repository.patches.merging import Conflict, FileMerge
from arena_ls.repository.patches.versions import FileVersion
from arena_ls.results.wording import trial_result
from arena_ls.runner.stored.applying import Application
from arena_ls.text.phrases import counted, listed

_CONFLICTS: dict[Conflict, str] = {
    "same-lines": "you changed the same lines",
    "both-added": "you have another file of that name",
    "gone": "you moved or deleted it",
    "changed-and-deleted": "you changed it, and the patch deletes it",
    "not-text": "you changed it, and only text can be merged",
    "in-the-way": "a folder, file or link of yours is in the way",
    "no-base": "you changed it, and the run no longer has the version to merge from",
}


def summary(application: Application, *, done: bool) -> dict[str, Any]:
    return {
        "status": application.status,
        "message": message(application, done=done),
        "files": [file_summary(step) for step in application.steps],
        "conflicts": [
            {"path": readable_path(path), "cause": cause}
            for path, cause in application.conflicts.items()
        ],
        "unjudged": [readable_path(path) for path in application.unjudged],
        "newTests": [readable_path(path) for path in application.new_tests],
    }


def file_summary(step: FileMerge) -> dict[str, Any]:
    change = "deleted" if step.result is None else "added" if step.current is None else "changed"
    return {
        "path": readable_path(step.path),
        "change": change,
        "merged": step.merged,
        "binary": any(side.is_binary for side in (step.current, step.result) if side),
    }


def message(application: Application, *, done: bool) -> str:
    sentences = [_outcome(application, done=done)]
    if application.status != "conflict":
        if included := application.unjudged_included:
            sentences.append(f"That includes edits that were never judged: {_names(included)}.")
        if left_out := application.unjudged:
            sentences.append(f"Left out, as never judged: its edits to {_names(left_out)}.")
    return " ".join(sentences)


def described(step: FileMerge) -> dict[str, str] | None:
    """Words for each side, where a comparison of the text would show nothing or mislead."""
    sides = [side for side in (step.current, step.result) if side]
    is_text = not any(side.is_binary or side.mode == LINK for side in sides)
    if is_text and _content(step.current) != _content(step.result):
        return None
    return {"before": _description(step.current), "after": _description(step.result)}


def _outcome(application: Application, *, done: bool) -> str:
    trial = application.trial
    patch = f"{trial.agent}'s patch"
    match application.status:
        case "conflict":
            causes = [
                f"{readable_path(path)}: {_CONFLICTS[cause]}"
                for path, cause in application.conflicts.items()
            ]
            more = f"; and {len(causes) - 8} more" if causes[8:] else ""
            return (
                f"Nothing was changed, because of a conflict: {patch} does not fit the working "
                f"tree ({'; '.join(causes[:8])}{more})."
            )
        case "already-applied":
            return f"Nothing was changed: {patch} is already applied."
        case "nothing-to-apply":
            what = "no edit that was judged" if application.unjudged else "no change"
            return f"There is nothing to apply: {trial.agent} made {what}."
    files = counted(len(application.steps), "file")
    result = trial_result(trial)
    said = f"Applied {patch} ({result}) to" if done else f"The patch ({result}) would change"
    said += f" {files}"
    if merged := [step.path for step in application.steps if step.merged]:
        return f"{said}, merged with your changes to {_names(merged)}. No judge has seen the merge."
    return f"{said}."


def _names(paths: Sequence[str]) -> str:
    return listed([readable_path(path) for path in paths], 5)


def _content(version: FileVersion | None) -> bytes:
    return version.content if version else b""


def _description(version: FileVersion | None) -> str:
    if version is None:
        return ""
    if version.mode == LINK:
        return f"A link to {version.content.decode(errors='replace')}\n"
    kind = "binary" if version.is_binary else "text"
    size = counted(len(version.content), "byte")
    runs = ", executable" if version.mode == EXECUTABLE else ""
    return f"A {kind} file of {size}{runs} ({version.blob.oid[:7]})\n"
