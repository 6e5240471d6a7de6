"""Runs as any Python starts, and waits for unittest to be imported.

Importing unittest here would slow down every Python that the tests start, and change what it
has imported.
"""

import os
import sys

# Even `typing` is more than a starting Python should be made to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VARIABLE = "ARENA_UNITTEST_REPORT"
_PACKAGE = __name__.rpartition(".")[0]


def start() -> None:
    _run_other_sitecustomize()
    if os.environ.get(VARIABLE) != _PACKAGE:
        return
    if "unittest" in sys.modules:
        _install()
    else:
        sys.meta_path.insert(0, _Watcher())


def _run_other_sitecustomize() -> None:
    """Ours stands in front of any that the installation has."""
    folder = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120
    ours, at = sys.modules.pop("sitecustomize"), sys.path.index(folder)
    del sys.path[at]
    try:
        __import__("sitecustomize")
    except ImportError:
        pass
    finally:
        sys.path.insert(at, folder)
        sys.modules.setdefault("sitecustomize", ours)


def _install() -> None:
    __import__(_PACKAGE + ".unittest_plugin")


class _Watcher:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != "unittest":
            return None
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (each.find_spec(name, path) for each in others if hasattr(each, "find_spec"))
        spec: Any = next(filter(None, found), None)
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_install(module: "Any") -> None:
                load(module)
                _install()

            spec.loader.exec_module = load_and_install
        return spec
