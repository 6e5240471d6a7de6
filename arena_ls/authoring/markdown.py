"""Markdown in which a user's text stays text: no link, image or tag can come from it."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ESCAPED_OR_CODE = re.compile(r"\\([!-/:-@\[-`{-~])|(`+)(?: (.+?) |(.+?))\2(?!`)|\*\*")
_MAX_LENGTH = 300


def escape(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _one_line(text))


def code(text: str) -> str:
    text = _one_line(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def bullets(lines: list[str], total: int) -> str:
    """The first lines of a list that has `total` in all."""
    more = [f"and {total - len(lines):,} more"] if total > len(lines) else []
    return "\n".join(f"- {line}" for line in [*lines, *more])


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def plain_text(markdown: str) -> str:
    """For clients that cannot show Markdown."""
    return _ESCAPED_OR_CODE.sub(lambda found: found[1] or found[3] or found[4] or "", markdown)


def _one_line(text: str) -> str:
    text = " ".join(text.splitlines())
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "…"
