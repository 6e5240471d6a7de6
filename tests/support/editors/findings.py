"""Checking findings against a pack in which «guillemets» mark the expected token."""

import re
from textwrap import dedent, indent

from arena_ls.authoring.analysis import analyse

NAME = "task.taskpack.yaml"
HEAD = "id: task\ntitle: Task\nprompt: Fix it.\nexpectedChangedPaths: [src/**]\n"
GOOD_JUDGE = "- type: file-exists\n  label: There\n  path: src/app.py\n"


def with_judges(judges):
    """A pack that has no finding but in these judges."""
    lines = [*judges.strip("\n").split("\n"), *GOOD_JUDGE.splitlines()]
    return HEAD + "judges:\n" + "".join(f"  {line}\n" for line in lines)


def with_keys(keys):
    """A pack that has no finding but in these top-level keys."""
    return f"{HEAD}{dedent(keys).strip(chr(10))}\njudges:\n{indent(GOOD_JUDGE, '  ')}"


def findings_of(text, name=NAME):
    return analyse(text, name).findings


def check(marked, code, says="", *, fixed=None, name=NAME, find=findings_of):
    """There is exactly one finding, on the marked token, with LF and with CRLF.

    `fixed` is a part of the text after the first quick fix, which must leave no finding.
    """
    for newline in ("\n", "\r\n"):
        text = re.sub("[«»]", "", marked).replace("\n", newline)
        findings = find(text, name)
        assert [found.code for found in findings] == [code], findings
        (found,) = findings
        seen = f"{text[: found.start]}«{text[found.start : found.end]}»{text[found.end :]}"
        assert seen == marked.replace("\n", newline)
        assert says in found.message
        if fixed is not None:
            mended = apply_fix(text, found.fixes[0])
            assert fixed.replace("\n", newline) in mended
            assert find(mended, name) == []
    return found


def apply_fix(text, fix):
    for start, end, new in sorted(fix.edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
