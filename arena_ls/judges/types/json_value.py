"""The `json-value` judge."""

import json
import re
from typing import Any

from arena_ls.ecosystems.reports.paths import relative_path
from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.files.json_documents import Steps, line_of, parse_document, pointer_to, shown
from arena_ls.judges.files.reading import read_bytes
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import JsonValueJudge
from arena_ls.results.records.evidence import Evidence


def evaluate(judge: JsonValueJudge, context: JudgeContext) -> Evaluation:
    if not judge.pointer.startswith("/"):
        raise FailedError(
            f"`{judge.pointer}` is not a JSON pointer.", remedy="Start `pointer` with `/`."
        )
    content = read_bytes(context.root, judge.path)
    path = relative_path(context.root, judge.path) or judge.path
    keys = [key.replace("~1", "/").replace("~0", "~") for key in judge.pointer.split("/")[1:]]
    steps, value = _follow(parse_document(content, path), keys)
    reached = len(steps) == len(keys)
    if reached and _equal(value, judge.expected):
        return Evaluation("passed", f"{judge.pointer} in {path} is {shown(value)}.")
    found, actual = shown(value), _pretty(value)
    if not reached:
        found = actual = f"no `{keys[len(steps)]}` in {pointer_to(steps) or 'the root'}"
    return Evaluation(
        "failed",
        f"Expected {shown(judge.expected)} at {judge.pointer} in {path}, but found {found}.",
        [
            Evidence(
                kind="value",
                message=f"{judge.pointer}: expected {shown(judge.expected)}, found {found}",
                detail=f"expected: {_pretty(judge.expected)}\nactual: {actual}",
                path=path,
                line=line_of(content.decode("utf-8"), steps),
            )
        ],
    )


def _follow(value: Any, keys: list[str]) -> tuple[Steps, Any]:
    """As far as the keys lead. The format reads an index by its leading digits."""
    steps: list[str | int] = []
    for key in keys:
        index = re.match(r"[0-9]{1,18}", key)
        if isinstance(value, dict) and key in value:
            steps.append(key)
        elif isinstance(value, list) and index and int(index[0]) < len(value):
            steps.append(int(index[0]))
        else:
            break
        value = value[steps[-1]]
    return steps, value


def _equal(actual: Any, expected: Any) -> bool:
    """Unlike Python's own equality, `true` is not 1."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        same_keys = actual.keys() == expected.keys()
        return same_keys and all(_equal(actual[key], expected[key]) for key in expected)
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(_equal, actual, expected))
    return isinstance(actual, bool) == isinstance(expected, bool) and bool(actual == expected)


def _pretty(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)
