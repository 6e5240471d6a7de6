"""From edits to a patch file, and back."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.repository.git import GitError, finish_git
from arena_ls.repository.objects import ALWAYS_IGNORED, Blob, Edits, Files, ObjectStore
from arena_ls.repository.patches.diff_paths import located
from arena_ls.repository.patches.diffs import FilePatch, quoted, read_diff
from arena_ls.text.decoding import decode, exact_bytes, exact_text


class PatchError(ArenaError):
    """A patch does not apply."""


def edits_between(before: Files, after: Files) -> dict[str, Blob | None]:
    paths = sorted(before.keys() | after.keys())
    return {path: after.get(path) for path in paths if before.get(path) != after.get(path)}


def among(files: Edits, paths: Iterable[str]) -> dict[str, Blob]:
    """Those of the paths that have content."""
    return {path: blob for path in paths if (blob := files.get(path))}


def write_patch(store: ObjectStore, files: Files, edits: Edits, patch: Path) -> None:
    with patch.open("wb") as output:
        if not edits:
            return
        before = store.tree(among(files, edits))
        with store.index(among(edits, edits)) as index:
            diff = ("diff-index", "--cached", "--patch", "--binary", "--no-renames", before)
            finish_git(store.start(*diff, index=index, stdout=output))


def read_patch(store: ObjectStore, files: Files, patch: Path) -> dict[str, Blob | None]:
    """The edits that a patch makes to these files, be it from git or from `diff -u`."""
    return apply_patch(store, files, patch.read_bytes())


def apply_patch(store: ObjectStore, files: Files, patch: bytes) -> dict[str, Blob | None]:
    if not patch:
        return {}
    text = exact_text(patch)
    parts = located(read_diff(text), files)
    if cause := _unreadable(text, parts):
        raise PatchError(cause)
    patch, before = exact_bytes(_with_git_names(text, parts)), among(files, named_paths(parts))
    # Otherwise git takes a hunk without context to belong at the end of its file.
    flags = [] if any(part.lines(" ") for part in parts) else ["--unidiff-zero"]
    try:
        return git_apply(store, before, patch, *flags)
    except PatchError:
        # A patch with LF line ends is still meant for a checkout with CRLF.
        return git_apply(store, before, patch, *flags, "--ignore-whitespace")


def git_apply(
    store: ObjectStore, files: Files, patch: bytes, *flags: str
) -> dict[str, Blob | None]:
    """Applies a patch strictly, so it must be as git writes it."""
    try:
        with store.index(files) as index:
            apply = ("apply", "--cached", "--whitespace=nowarn", "-p1", *flags)
            store.git(*apply, stdin=patch, index=index)
            return edits_between(files, store.indexed(index))
    except GitError as error:
        raise PatchError(_in_plain_words(error.cause)) from None


def for_git_apply(patch: bytes, files: Files) -> bytes:
    """The patch with names that a plain `git apply` finds among these files."""
    text = exact_text(patch)
    return exact_bytes(_with_git_names(text, located(read_diff(text), files)))


def named_paths(parts: Iterable[FilePatch]) -> set[str]:
    return {path for part in parts for path in (part.old, part.new) if path}


def left_out(patch: str) -> list[str]:
    """The files that `diff -r` only mentions, so that the patch cannot change them."""
    lone = [f"{folder}/{name}" for folder, name in re.findall(r"(?m)^Only in (.+?): (.+)", patch)]
    binary = [part.path for part in read_diff(patch) if part.is_binary and part.git_line is None]
    ignored = (".git", *ALWAYS_IGNORED)
    return [
        path
        for path in (*lone, *binary)
        if not any(fnmatchcase(name, pattern) for name in path.split("/") for pattern in ignored)
    ]


def as_git_wrote_it(patch: bytes) -> bytes:
    """Undoes what an editor or PowerShell's `>` does to a saved patch."""
    # A patch can hold bytes that are not UTF-8, and they must reach git unchanged.
    with suppress(UnicodeDecodeError):
        patch = decode(patch, "surrogateescape").encode(errors="surrogateescape")
    if re.search(rb"(?m)^(\+\+\+|diff --git) .*\r$", patch):
        patch = patch.replace(b"\r\n", b"\n")
    return patch if patch.endswith(b"\n") or not patch else patch + b"\n"


def _unreadable(text: str, parts: Sequence[FilePatch]) -> str | None:
    if text.startswith("\x1b["):
        return "it holds a terminal's colour codes; make it with `git diff --no-color`"
    if "\0" in text[:4]:
        return "it is UTF-32, or UTF-16 that is damaged or has no byte order mark; save it as UTF-8"
    if text.count("\r") > 1 and "\n" not in text[:-1]:
        return "its lines end with a lone carriage return; save it with LF or CRLF endings"
    for part in parts:
        if part.damage:
            place = f" at {part.path}" if part.path else ""
            return (
                f"it is damaged{place}, as after an edit by hand or a copy that was cut short "
                f"({part.damage[:80]})"
            )
        if part.is_binary and part.git_line is not None and "GIT binary patch" not in text:
            return f"it lacks the content of {part.path}; make it with `git diff --binary`"
    if any(part.git_line is not None or part.hunks for part in parts):
        return None
    if missing := left_out(text):
        return f"it only mentions {missing[0]}; make it with `diff -ruN` or `git diff --binary`"
    return "it is not a unified diff; make it with `git diff` or `diff -u`"


def _with_git_names(text: str, parts: Sequence[FilePatch]) -> str:
    """The patch with the names that git itself would have written, line for line."""
    lines = text.split("\n")
    for part in parts:
        old, new = quoted(f"a/{part.old or part.path}"), quoted(f"b/{part.path}")
        if part.git_line is not None:
            lines[part.git_line] = f"diff --git {old} {new}"
        if part.names_line is not None:
            lines[part.names_line] = f"--- {'/dev/null' if part.added else old}"
            lines[part.names_line + 1] = f"+++ {'/dev/null' if part.deleted else new}"
    return "\n".join(lines)


def _in_plain_words(cause: str) -> str:
    """Git's messages mention an index that the user has never seen."""
    for pattern, words in (
        (r"^(error|fatal): ", ""),
        (r"^patch failed: (.*):(\d+)\n.*", r"\1 does not have the lines expected at line \2"),
        (r": does not exist in index$", " is not in the repository"),
        (r": already exists in index$", " is already in the repository"),
    ):
        cause = re.sub(pattern, words, cause, flags=re.MULTILINE)
    return cause
