"""The glob dialect: picomatch 4 with dotfiles, over whole paths with forward slashes."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

_SPECIAL = re.compile(r"[*?\[({|\\]|^!|^\./")
_EVERYTHING_INSIDE = re.compile(r"(?:/\*\*)+")
_RANGE = re.compile(r"(\w)\.\.(\w)")
_EXTENSION = re.compile(r"\.[^\\/.]+")
_POSIX_CLASS = re.compile(r"\[:(\w+):\]")
_BRACKET = re.compile(r"\[(\^?)(\]?(?:\[:\w+:\]|\\.|[^\]\\])*)\]", re.DOTALL)
_POSIX_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "ascii": r"\x00-\x7f",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": r"\x21-\x7e",
    "lower": "a-z",
    "print": r"\x20-\x7e",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\r\n\v\f",
    "upper": "A-Z",
    "word": "A-Za-z0-9_",
    "xdigit": "A-Fa-f0-9",
}
_REPEATS = {"?": "?", "*": "*", "+": "+", "@": ""}


def matches(glob: str, path: str) -> bool:
    """A glob always matches its own text, so `app/(shop)/[id].tsx` needs no escapes."""
    return glob == path or _matcher(glob)(path)


def matches_any(globs: Iterable[str], path: str) -> bool:
    """Each glob stands alone: `!a` matches all but `a`, and takes nothing from the others."""
    return any(matches(glob, path) for glob in globs)


def matching(glob: str, paths: Iterable[str]) -> list[str]:
    matcher = _matcher(glob)
    return [path for path in paths if matcher(path) or path == glob]


def is_literal(glob: str) -> bool:
    """Whether the glob matches its own text and nothing else."""
    return not _SPECIAL.search(glob)


def glob_problem(glob: str) -> str | None:
    """Why the glob cannot mean what its author wants, if that is so."""
    body = glob.lstrip("!")
    if body.startswith("/") or re.match(r"[A-Za-z]:[/\\]", body):
        return "An absolute path never matches; write the glob from the repository root."
    if ".." in body.split("/"):
        return "`..` never matches; write the glob from the repository root."
    if body.removeprefix("./") in ("", "."):
        return "This matches no file; write `**` for every file."
    if body.endswith("/"):
        return f"A glob matches files, not folders; write `{glob}**` for everything inside."
    if re.search(r"\\[A-Za-z0-9]", body.replace("\\\\", "")):
        return "A backslash escapes the next character; separate folders with `/`."
    try:
        translation = _Translation(body)
        re.compile(translation.regex)
    except re.error as error:
        return f"This is not a valid glob: {error.msg}."
    except RecursionError:
        return "This glob nests too deeply."
    if opener := translation.unclosed:
        return f"`{opener}` is never closed; close it, or write `\\{opener}` for the character."
    return None


@lru_cache(maxsize=4096)
def _matcher(glob: str) -> Callable[[str], bool]:
    if is_literal(glob):
        return glob.__eq__
    if glob.startswith("!") and not glob.startswith("!("):
        positive = _matcher(glob[1:])
        return lambda path: not positive(path)
    try:
        fullmatch = re.compile(_Translation(glob.removeprefix("./")).regex, re.DOTALL).fullmatch
    except (re.error, RecursionError):
        return lambda path: False
    return lambda path: fullmatch(path) is not None


class _Translation:
    """One pass from a glob to a regex. Braces become alternatives, so they never multiply."""

    def __init__(self, glob: str) -> None:
        self._glob = glob
        self._at = 0
        self._literal_openers: set[int] = set()
        # picomatch lets `**.ext` cross folders, though `**` elsewhere in a name is just `*`.
        if suffix := re.fullmatch(r"\*\*((?:\.\w+)+)", glob):
            self.regex = ".*" + re.escape(suffix[1])
        else:
            self.regex = self._sequence(until="")

    @property
    def unclosed(self) -> str | None:
        return self._glob[min(self._literal_openers)] if self._literal_openers else None

    def _sequence(self, until: str) -> str:
        parts = []
        while self._at < len(self._glob) and self._glob[self._at] not in until:
            parts.append(self._piece(until))
        return "".join(parts)

    def _piece(self, until: str) -> str:
        character, following = self._glob[self._at], self._glob[self._at + 1 : self._at + 2]
        if character == "\\" and following:
            self._at += 2
            return re.escape(following)
        if character in "?*+@!" and following == "(" and (extglob := self._extglob()):
            return extglob
        if character == "*":
            return self._stars(until)
        if _EVERYTHING_INSIDE.fullmatch(self._glob, self._at) and not self._glob.endswith(
            "*", 0, self._at
        ):
            self._at = len(self._glob)
            return "(?:/.*)?"
        enclosed = {"[": self._bracket, "{": self._braces, "(": self._group}.get(character)
        if enclosed and (regex := enclosed()):
            return regex + self._quantifier(character)
        self._at += 1
        return {"?": "[^/]", "|": "|"}.get(character) or re.escape(character)

    def _stars(self, until: str) -> str:
        start = self._at
        while self._glob.startswith("*", self._at) and not (
            self._at > start and self._glob.startswith("*(", self._at)
        ):
            self._at += 1
        before, after = self._glob[start - 1 : start], self._glob[self._at : self._at + 1]
        starts_name = before in ("", "/") or (bool(until) and before in "{,(|")
        if self._at - start != 2 or not starts_name or after not in ("", "/", *until):
            return "[^/]*"
        while self._glob.startswith("/**/", self._at) or self._glob[self._at :] == "/**":
            self._at += 3
        if self._glob.startswith("/", self._at):
            self._at += 1
            return "(?:.*/)?"
        return ".*"

    def _extglob(self) -> str | None:
        start = self._at
        self._at += 1
        group = self._group()
        if group is None:
            self._at = start
            return None
        if self._glob[start] != "!":
            return group + _REPEATS[self._glob[start]]
        inner, rest = self._glob[start + 2 : self._at - 1], self._glob[self._at :]
        if "/" in inner:
            return rf"(?!{group}\Z).*"
        if not rest.strip(")"):
            return rf"(?!{group}\Z)[^/]*"
        if "*" in inner and _EXTENSION.fullmatch(rest):
            return f"(?!{group}{_Translation(rest).regex})[^/]*"
        return f"(?!{group})[^/]*"

    def _group(self) -> str | None:
        choices = self._choices(separator="|", closer=")")
        return None if choices is None else f"(?:{'|'.join(choices)})"

    def _braces(self) -> str | None:
        start = self._at
        choices = self._choices(separator=",", closer="}")
        if choices is None:
            return None
        if ends := _RANGE.fullmatch(self._glob, start + 1, self._at - 1):
            return "[{}-{}]".format(*sorted(ends.groups()))
        return rf"\{{{choices[0]}\}}" if len(choices) == 1 else f"(?:{'|'.join(choices)})"

    def _choices(self, *, separator: str, closer: str) -> list[str] | None:
        """The alternatives up to the closer. An opener without one is an ordinary character."""
        start = self._at
        choices = []
        while start not in self._literal_openers and self._at < len(self._glob):
            self._at += 1
            choices.append(self._sequence(until=separator + closer))
            if self._glob.startswith(closer, self._at):
                self._at += 1
                return choices
        self._literal_openers.add(start)
        self._at = start
        return None

    def _bracket(self) -> str | None:
        found = _BRACKET.match(self._glob, self._at)
        if not found or not found[2]:
            self._literal_openers.add(self._at)
            return None
        self._at = found.end()
        members = re.sub(r"\[:(\w+):\]|\\(.)|(.)", _class_member, found[2], flags=re.DOTALL)
        if found[1]:
            return f"[^/{members}]" if members[0] != "-" else f"[^{members}/]"
        if _POSIX_CLASS.search(found[2]) or re.search(r"[-*+?.^${}(|)\[\]]", found[2]):
            return f"[{members}]"
        return f"(?:{re.escape(found[0])}|[{members}])"

    def _quantifier(self, opener: str) -> str:
        """As in a regex, `+` repeats what it follows and `?` makes a group optional."""
        character = self._glob[self._at : self._at + 1]
        repeats = character == "+" or (character == "?" and opener == "(")
        if not repeats or self._glob.startswith("(", self._at + 1):
            return ""
        self._at += 1
        return character


def _class_member(found: re.Match[str]) -> str:
    posix, escaped, plain = found.groups()
    if posix:
        return _POSIX_CLASSES.get(posix, re.escape(found[0]))
    is_range = plain == "-" and not found.string.endswith("-", 0, found.start())
    return "-" if is_range else re.escape(escaped or plain)
