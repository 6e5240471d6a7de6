"""Strict JSON, and the way from a pointer to its line."""

import codecs
import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from arena_ls.judges.evaluation import FailedError
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import shortened

Steps = Sequence[str | int]

_BETWEEN = re.compile(r"[\s,:]*")


def parse_document(content: bytes, path: str) -> Any:
    expected = f"Expected {path} to be JSON"
    if content.startswith(codecs.BOM_UTF8):
        raise FailedError(f"{expected}, but it starts with a byte order mark.")
    try:
        document = json.loads(content.decode("utf-8"), parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        where = Evidence(
            kind="file", message=error.msg, path=path, line=error.lineno, column=error.colno
        )
        raise FailedError(
            f"{expected}, but line {error.lineno} is not: {error.msg}.", where
        ) from None
    except UnicodeDecodeError:
        raise FailedError(f"{expected}, but it is not UTF-8.") from None
    except RecursionError:
        raise FailedError(f"{expected}, but it nests too deeply to be read.") from None
    except ValueError as error:
        raise FailedError(f"{expected}, but it is not: {error}.") from None
    if not isinstance(document, dict | list):
        raise FailedError(f"Expected an object or array in {path}, but found {shown(document)}.")
    return document


def shown(value: Any) -> str:
    return shortened(json.dumps(value, ensure_ascii=False), 120)


def pointer_to(steps: Steps) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def line_of(text: str, steps: Steps) -> int:
    """The line on which a value of a valid document starts."""
    skip = json.JSONDecoder().raw_decode
    start = _next_token(text, 0)
    for step in steps:
        in_object, at, index = text[start] == "{", _next_token(text, start + 1), 0
        while text[at] not in "]}":
            key: str | int = index
            if in_object:
                key, end = skip(text, at)
                at = _next_token(text, end)
            if key == step:
                start = at
            at, index = _next_token(text, skip(text, at)[1]), index + 1
    return text.count("\n", 0, start) + 1


def _next_token(text: str, at: int) -> int:
    gap = _BETWEEN.match(text, at)
    return gap.end() if gap else at


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no JSON value")
