"""Importing lsprotocol's types in less than half the time.

attrs compiles an `__eq__` and a `__repr__` for each of their 550 classes, and builds each class
twice to give it slots. Here they share one of each, and have no slots.
"""

import importlib
from typing import Any

import attrs


def import_protocol_types() -> None:
    """Call it before any thread starts: `attrs.define` is ours until it returns."""
    usual = attrs.define

    def define(cls: type | None = None, **options: Any) -> Any:
        if cls is None or options:
            return usual(cls, **options)
        shared = {"__eq__": _equal, "__repr__": _described, "__hash__": None}
        for name in shared.keys() - vars(cls).keys():
            setattr(cls, name, shared[name])
        return usual(cls, slots=False, eq=False, repr=False)

    attrs.define = define  # type: ignore[assignment]
    try:
        importlib.import_module("lsprotocol.types")
    finally:
        attrs.define = usual


def _equal(self: Any, other: Any) -> Any:
    return _fields(self) == _fields(other) if type(other) is type(self) else NotImplemented


def _described(self: Any) -> str:
    fields = ", ".join(f"{name}={value!r}" for name, value in _fields(self).items())
    return f"{type(self).__name__}({fields})"


def _fields(instance: Any) -> dict[str, Any]:
    return attrs.asdict(instance, recurse=False)
