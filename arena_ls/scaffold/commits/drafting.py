"""A first prompt, from a commit's message."""

import re
import textwrap
from dataclasses import dataclass

from arena_ls.scaffold.writing import readable

_TRAILER = re.compile(
    r"([\w-]+-(by|to|on|id|url)|cc|refs?|see-also|differential revision|git-svn-id):\s.*"
    r"|(fix(es|ed)?|close[sd]?|resolve[sd]?|refs?|see|issue|bug|link|related( to)?):?"
    r"([\s,]+(and )?([\w./-]*#\d+|https?://\S+|[A-Z]+-\d+|\d+))+\.?"
    r"|\(cherry picked from commit \w+\)|-{3,}|.{0,3}Generated with .*",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"^(fix|feat|perf|refactor|chore|bug|bugfix)(\([^)]*\))?!?:\s*", re.IGNORECASE)
_PULL_REQUEST = re.compile(r"(\s*\(((fix(es)?|closes) )?(#|issue ?)\d+\))+(?=\.?$)", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    title: str
    prompt: str


def draft_from(message: str) -> Draft:
    """Drops trailers and pull request numbers, by which an agent could look the answer up."""
    subject, _, body = readable(message).partition("\n")
    subject = _PULL_REQUEST.sub("", subject) or "Make the change that the hidden tests expect"
    lines = [line for line in body.splitlines() if not _TRAILER.fullmatch(line.strip())]
    prompt = re.sub(r"\n{3,}", "\n\n", "\n".join([subject, "", *lines])).strip()
    title = textwrap.shorten(subject, 100, placeholder="...")
    return Draft(subject[:100] if title == "..." else title, prompt)


def gist(subject: str) -> str:
    """The subject without its conventional prefix."""
    return _PREFIX.sub("", _PULL_REQUEST.sub("", subject))
