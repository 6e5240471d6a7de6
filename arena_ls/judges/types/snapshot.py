"""The `snapshot` judge."""

import difflib

from arena_ls.ecosystems.reports.paths import relative_path
from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.files.reading import locate, read_bytes, read_expectation
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import SnapshotJudge
from arena_ls.results.records.evidence import Evidence

_CONTEXT = 3
_DIFFED_LINES = 300
"""difflib is quadratic or worse, so it sees only the lines from the first difference on."""


def evaluate(judge: SnapshotJudge, context: JudgeContext) -> Evaluation:
    expected = _lines(read_expectation(context, judge.snapshot_path, "snapshotPath"))
    actual = _lines(read_bytes(context.root, judge.path))
    wanted = f"Expected {judge.path} to equal {judge.snapshot_path}"
    if locate(context.root, judge.path).samefile(locate(context.root, judge.snapshot_path)):
        return Evaluation("failed", f"{wanted} as a file of its own, but both are the same file.")
    if actual == expected:
        return Evaluation("passed", f"{judge.path} equals {judge.snapshot_path}.")
    pairs = enumerate(zip(expected, actual, strict=False))
    first = next((n for n, (a, b) in pairs if a != b), min(len(expected), len(actual)))
    diff = Evidence(
        kind="diff",
        message=f"The first difference from {judge.snapshot_path}",
        detail=f"--- {judge.snapshot_path}\n+++ {judge.path}\n{_hunks(expected, actual, first)}",
        path=relative_path(context.root, judge.path),
        line=min(first + 1, len(actual)),
    )
    return Evaluation("failed", f"{wanted}, but they differ from line {first + 1}.", [diff])


def _lines(content: bytes) -> list[bytes]:
    """Bytes, because decoding would make all invalid sequences equal."""
    return content.replace(b"\r\n", b"\n").splitlines(keepends=True)


def _hunks(expected: list[bytes], actual: list[bytes], first: int) -> str:
    start = max(first - _CONTEXT, 0)
    old, new = (side[start : start + _DIFFED_LINES] for side in (expected, actual))
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        lines.append(
            f"@@ -{start + old_from + 1},{old_to - old_from} "
            f"+{start + new_from + 1},{new_to - new_from} @@"
        )
        for tag, old_from, old_to, new_from, new_to in group:
            lines += [_shown(" " if tag == "equal" else "-", line) for line in old[old_from:old_to]]
            if tag != "equal":
                lines += [_shown("+", line) for line in new[new_from:new_to]]
    if max(len(expected), len(actual)) > start + _DIFFED_LINES:
        lines.append(f"\\ Compared up to line {start + _DIFFED_LINES}")
    return "\n".join(lines)


def _shown(sign: str, line: bytes) -> str:
    """Differences that would be invisible are spelled out."""
    text = line.decode("utf-8", errors="backslashreplace")
    text = text.replace("\r", "\\r").replace("\ufeff", "\\ufeff")
    if line.endswith((b"\n", b"\r")):
        return sign + text.removesuffix("\n")
    return f"{sign}{text}\n\\ No newline at end of file"
