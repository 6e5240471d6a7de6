"""One thing that a hidden test needs, and whether a prompt states it."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from arena_ls.pack.findings import shown
from arena_ls.text.phrases import listed

Kind = Literal["name", "argument", "signature", "module", "text", "value"]

_NOUNS: dict[Kind, str] = {
    "name": "the name",
    "argument": "the argument or option",
    "signature": "the signature",
    "module": "the module",
    "text": "the text",
    "value": "the value",
}
_BY_POSITION = re.compile(
    r"\b(first|second|third|fourth|fifth|last|extra|additional|another)\b[^.]{0,30}"
    r"\b(arg|param)(s|uments?|eters?)?\b"
)


class Expectation(NamedTuple):
    kind: Kind
    text: str
    """As the test has it."""
    parts: tuple[str, ...]
    """What of it the reference introduces. The rest, such as a value in a message, is input."""
    path: str
    line: int
    """In the test's file, counted from 1."""
    source: str
    """The file in which the reference introduces it."""
    arguments: int = 0
    """How many the test passes, for a signature."""

    @property
    def description(self) -> str:
        return f"{_NOUNS[self.kind]} {shown(self.text, 100)}"

    @property
    def requirement(self) -> str:
        """A sentence for the prompt."""
        quoted = shown(self.text.replace("\t", " "), len(self.text))
        if self.kind == "text":
            example = "" if self.parts == (self.text,) else ", with the values that apply"
            return f"Use this wording{example}: {quoted}"
        if self.kind == "module":
            return f"Put the new code in `{self.source}`."
        if self.kind == "signature":
            changed = listed([f"`{part}`" for part in self.parts], len(self.parts))
            return f"Use the signature {quoted}, in `{self.source}`. The change is to {changed}."
        return f"Use {_NOUNS[self.kind]} {quoted}, in `{self.source}`."


def unstated(expectations: Iterable[Expectation], prompt: str) -> list[Expectation]:
    """Quick enough for every keystroke. Case and line breaks do not matter."""
    said = " ".join(prompt.casefold().split())
    return [each for each in expectations if not all(_states(said, each, p) for p in each.parts)]


def _states(said: str, expectation: Expectation, part: str) -> bool:
    if expectation.kind == "text":
        return " ".join(part.casefold().split()) in said
    if expectation.kind == "signature" and _shows_the_call(said, expectation):
        return True
    # Whoever reads `--dry-run` or `SameSite` will write `dry_run` and `sameSite` as the code does.
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", part) or [part]
    pattern = r"[-_.:/]*".join(re.escape(word.casefold()) for word in words)
    return bool(re.search(rf"(?<!\w)_*{pattern}(?!_*[^\W_])", said))


def _shows_the_call(said: str, signature: Expectation) -> bool:
    """A parameter that is passed by position can be stated without its name."""
    name = re.escape(signature.text.partition("(")[0].casefold())
    nested = r"""\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|"[^"]*"|'[^']*'"""
    calls = re.findall(rf"(?<!\w){name}\(((?:[^()]|\([^()]*\))+)\)", said)
    counts = {re.sub(nested, "", call).count(",") + 1 for call in calls}
    return signature.arguments in counts or bool(_BY_POSITION.search(said))
