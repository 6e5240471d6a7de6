"""The one reader of unified diffs. `unidiff` reads them; this adds how git writes names."""

import codecs
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from arena_ls.text.decoding import exact_bytes, exact_text

_GIT_HEADER = "diff --git "
_NO_FILE = "/dev/null"
_NAME_LINES = re.compile(r"(?m)^--- .*\n\+\+\+ ")
_PASTED_TIME = re.compile(r" +(\d{4}-\d\d-\d\d \d\d:\d\d.*)")
_EPOCH = re.compile(r"1970-01-01|1969-12-31|.* 19(70|69)$")


@dataclass(frozen=True)
class FilePatch:
    """What a patch does to one file."""

    old: str | None
    """None for a new file. Git's `a/` is removed, but what `diff -u` wrote is kept whole."""
    new: str | None
    hunks: tuple[Hunk, ...] = ()
    old_mode: str | None = None
    new_mode: str | None = None
    old_oid: str | None = None
    """The start of the content's hash, where git wrote the patch."""
    new_oid: str | None = None
    moved: str | None = None
    """`rename` or `copy`."""
    is_binary: bool = False
    damage: str | None = None
    """Why the hunks cannot be read."""
    written: tuple[str, ...] = ()
    """The names that it goes by, the new one first. `diff -N` also names a missing side."""
    git_line: int | None = None
    """Where `diff --git` is in the patch, counted from 0."""
    names_line: int | None = None
    """Where `---` is."""

    @property
    def path(self) -> str:
        return self.new or self.old or ""

    @property
    def added(self) -> bool:
        return self.old is None

    @property
    def deleted(self) -> bool:
        return self.new is None

    def lines(self, *signs: str) -> list[str]:
        """The text of the lines that have one of these signs: `+`, `-` or a space."""
        lines = (line for hunk in self.hunks for line in hunk if line.line_type in signs)
        return [line.value.removesuffix("\n") for line in lines]


def read_diff(patch: str) -> list[FilePatch]:
    """Every file of a patch, even of one that is damaged or cut short."""
    files, line = [], 0
    for text in _sections(patch):
        files += _git_files(text, line) if text.startswith(_GIT_HEADER) else _files(text, line)
        line += text.count("\n")
    return files


def part_for(patch: str, paths: Collection[str]) -> str:
    """Of a patch that git wrote, the part that changes these files."""
    return "".join(
        text for text in _sections(patch) if any(file.path in paths for file in read_diff(text))
    )


def without_binary_content(patch: str) -> str:
    cut = (text.partition("\nGIT binary patch\n") for text in _sections(patch))
    return "".join(head + ("\nBinary\n" if mark else "") for head, mark, _ in cut)


def changes_of(patch: Path) -> list[FilePatch]:
    return changes_in(exact_text(patch.read_bytes())) if patch.is_file() else []


def changes_in(patch: str) -> list[FilePatch]:
    """One entry for each path of a patch that git wrote."""
    changes: dict[str, FilePatch] = {}
    for file in read_diff(patch):
        # A file that became a link is listed twice, as deleted and then as new.
        first = changes.get(file.path, file)
        before = replace(file, old=first.old, old_mode=first.old_mode, old_oid=first.old_oid)
        changes[file.path] = before
    return list(changes.values())


def readable_path(path: str) -> str:
    """A path as records hold it: one that is not UTF-8 cannot go into JSON as it is."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def quoted(name: str) -> str:
    """A name as git writes an unusual one, which it also reads for any other."""
    return '"' + "".join(f"\\{byte:03o}" for byte in exact_bytes(name)) + '"'


def _sections(patch: str) -> list[str]:
    """Read one at a time, so that damage to one file's part costs no other."""
    return re.split(rf"(?m)^(?={_GIT_HEADER})", patch)


def _files(text: str, line: int) -> list[FilePatch]:
    try:
        return [_plain_file(file, line) for file in PatchSet(text)]
    except UnidiffParseError as error:
        return [FilePatch("", "", damage=str(error).strip())]


def _plain_file(file: PatchedFile, line: int) -> FilePatch:
    old, had_none = _side(file.source_file, file.source_timestamp, is_empty=file.is_added_file)
    new, has_none = _side(file.target_file, file.target_timestamp, is_empty=file.is_removed_file)
    return FilePatch(
        None if had_none else old,
        None if has_none else new,
        tuple(file),
        is_binary=file.is_binary_file,
        written=tuple(name for name in (new, old) if name != _NO_FILE),
        names_line=None if file.is_binary_file else line + (file.diff_line_no or 2) - 2,
    )


def _side(name: str, time: str | None, *, is_empty: bool) -> tuple[str, bool]:
    """The name, and whether there is no such file. `diff -N` dates a missing file to 1970."""
    if pasted := _PASTED_TIME.search(name):
        name, time = name[: pasted.start()], pasted[1]
    return _unquoted(name), name == _NO_FILE or bool(is_empty and _EPOCH.match(time or ""))


def _git_files(text: str, line: int) -> list[FilePatch]:
    # The header is read apart, as `unidiff` splits its two names at the wrong space.
    names = _NAME_LINES.search(text)
    head, body = (text[: names.start()], text[names.start() :]) if names else (text, "")
    first, *others = _files(body, line + head.count("\n")) or [FilePatch("", "")]

    def value(pattern: str) -> str | None:
        found = re.search(rf"(?m)^{pattern}$", head)
        return found[1] if found else None

    moved = value("(rename|copy) from .*")
    if moved:
        old, new = (_unquoted(value(f"{moved} {end} (.*)") or "") for end in ("from", "to"))
        written = (new, old)
    else:
        written = _header_names(head.partition("\n")[0].removeprefix(_GIT_HEADER), first)
        new, old = _without_prefixes(*written)
    created, removed = value(r"new file mode (\d+)"), value(r"deleted file mode (\d+)")
    mode = value(r"index \S+ (\d+)")
    file = replace(
        first,
        old=None if created else old,
        new=None if removed else new,
        old_mode=removed or value(r"old mode (\d+)") or mode,
        new_mode=created or value(r"new mode (\d+)") or mode,
        old_oid=value(r"index (\w+)\..*"),
        new_oid=value(r"index \w+\.\.(\w+).*"),
        moved=moved,
        is_binary=bool(value("(GIT binary patch|Binary files .* differ)")),
        written=written,
        git_line=line,
    )
    return [file, *others]


def _header_names(names: str, body: FilePatch) -> tuple[str, str]:
    """The new name and the old. They are equally long, unless git was given `--no-index`."""
    if body.old and body.new:
        return body.new, body.old
    middle = len(names) // 2
    return _unquoted(names[middle + 1 :]), _unquoted(names[:middle])


def _without_prefixes(new: str, old: str) -> tuple[str, str]:
    (new_prefix, _, new_rest), (old_prefix, _, old_rest) = new.partition("/"), old.partition("/")
    has_prefixes = new_prefix != old_prefix and new_rest and old_rest
    return (new_rest, old_rest) if has_prefixes else (new, old)


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string of its bytes."""
    if not (len(name) > 1 and name[0] == name[-1] == '"'):
        return name
    try:
        escaped = codecs.decode(exact_bytes(name[1:-1]), "unicode_escape")
        return exact_text(escaped.encode("latin-1"))
    except UnicodeError:
        return name
