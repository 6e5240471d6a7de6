"""Asking an installed Python what it has, and where it imports from."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlparse

from arena_ls.ecosystems.protocols import Machine
from arena_ls.ecosystems.toolchain import Judging
from arena_ls.errors import ArenaError

_PROGRAMS = {"python", "pytest", "coverage", "django-admin"}
_PRINT_IMPORT_PATH = "import json, sys; print(json.dumps([sys.executable, *sys.path[1:]]))"
_PRINT_PACKAGES = """
import importlib.metadata, json, sys, urllib.parse, urllib.request
found = list(importlib.metadata.distributions())
origins = [json.loads(each.read_text("direct_url.json") or "{}") for each in found]
urls = [each["url"] for each in origins if each.get("dir_info", {}).get("editable")]
editable = [urllib.request.url2pathname(urllib.parse.urlparse(url).path) for url in urls]
print(json.dumps([[str(each.metadata["Name"]) for each in found], editable + sys.path]))
"""

_PRINT_COPIES = """
import importlib.util, pathlib, sys
for pattern in ("*.py", "*/__init__.py", "src/*.py", "src/*/__init__.py"):
    for own in pathlib.Path().glob(pattern):
        name = own.parent.name if own.stem == "__init__" else own.stem
        is_plain = name.isidentifier() and name not in ("setup", "conftest", "test", "tests")
        if is_plain and name not in getattr(sys, "stdlib_module_names", ()):
            found = importlib.util.find_spec(name)
            if found and found.has_location and not own.samefile(found.origin):
                print(found.origin)
"""


def package_name(requirement: str) -> str:
    """`Pytest_Cov[toml]>=4` is `pytest-cov`."""
    name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
    return re.sub(r"[-_.]+", "-", name).lower()


def installed_packages(host: Machine) -> frozenset[str] | None:
    """None if there is no `python` that a judge may use as it is."""
    try:
        names, folders = json.loads(host.output_of(["python", "-c", _PRINT_PACKAGES]))
    except ValueError:
        return None
    # An editable install of the checkout would be tested in place of the agent's work.
    if any(host.is_in_checkout(folder) for folder in folders if folder):
        return None
    return frozenset(map(package_name, names))


def import_folders(judging: Judging) -> list[Path]:
    """The workspace's interpreter and where it imports from, if the judges run Python."""
    if _PROGRAMS.isdisjoint(judging.programs):
        return []
    printed = judging.output_of(["python", "-I", "-c", _PRINT_IMPORT_PATH])
    try:
        folders = [Path(folder) for folder in json.loads(printed)]
    except (ValueError, TypeError):
        return []
    # pytest may find a flat project in the workspace first, and our plugin reports if it did not.
    watched = "pytest" in judging.programs and not any(
        script.endswith(".py") for script in judging.scripts
    )
    if judging.checkout:
        _refuse_editable_checkout(folders, judging.checkout, watched=watched)
    return folders


def copies_elsewhere(judging: Judging) -> list[str]:
    if _PROGRAMS.isdisjoint(judging.programs):
        return []
    return judging.output_of(["python", "-I", "-c", _PRINT_COPIES]).splitlines()


def _refuse_editable_checkout(folders: Collection[Path], checkout: Path, *, watched: bool) -> None:
    """Tests would import the user's copy of the code, whatever the agent did to its own."""
    for target in _editable_targets(folders):
        if target.is_relative_to(checkout) and not (watched and target == checkout):
            raise ArenaError(
                f"The `python` on PATH imports this project from your checkout ({target}), so the "
                "judges would not see the agent's work. Give the workspace its own environment:\n"
                "  setupCommands:\n"
                "    - {label: Make an environment, command: python -m venv .venv}\n"
                "    - {label: Install, command: python -m pip install -e . pytest}"
            )


def _editable_targets(folders: Collection[Path]) -> Iterator[Path]:
    for folder in folders:
        for listing in folder.glob("*.pth") if folder.is_dir() else ():
            with suppress(OSError):
                for line in listing.read_text(encoding="utf-8", errors="replace").splitlines():
                    if Path(line).is_absolute():
                        yield Path(line).resolve()
        for origin in folder.glob("*.dist-info/direct_url.json") if folder.is_dir() else ():
            with suppress(OSError, ValueError, KeyError):
                source = json.loads(origin.read_bytes())
                if source["dir_info"]["editable"]:
                    yield Path(unquote(urlparse(source["url"]).path)).resolve()
