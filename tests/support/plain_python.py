"""A Python with pytest and nothing else, as a user's project would have.

Our own environment's plugins would make each of the judges' many pytest runs four times as long.
"""

import shutil
import sys
import sysconfig
import venv
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from filelock import FileLock

_PACKAGES = ("pytest", "iniconfig", "packaging", "pluggy", "pygments")
_FOLDER = Path(sys.prefix) / "plain"


@cache
def plain_programs():
    """The folder of its `python` and `pytest`. It is made once, from what is installed here."""
    packages = [distribution(name) for name in _PACKAGES]
    wanted = " ".join([sys.version, *(package.version for package in packages)])
    receipt = _FOLDER / "installed"
    with FileLock(_FOLDER.with_suffix(".lock")):
        if not receipt.exists() or receipt.read_text() != wanted:
            _create(packages)
            receipt.write_text(wanted)
    return _place("scripts")


def _create(packages):
    venv.create(_FOLDER, clear=True, symlinks=sys.platform != "win32")
    for package in packages:
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            source = Path(package.locate_file(name))
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, _place("purelib") / name)
    script = _place("scripts") / "pytest"
    if sys.platform == "win32":
        script.with_suffix(".cmd").write_text('@"%~dp0\\python.exe" -P -m pytest %*\n')
        return
    start = "import sys, pytest; sys.exit(pytest.console_main())"
    script.write_text(f"#!{script.with_name('python')}\n{start}\n")
    script.chmod(0o755)


def _place(name):
    return Path(sysconfig.get_path(name, "venv", {"base": _FOLDER, "platbase": _FOLDER}))
