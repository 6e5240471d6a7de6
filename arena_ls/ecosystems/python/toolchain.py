"""Python's interpreters and installers."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from uv import find_uv_bin

from arena_ls.ecosystems.python.probes import copies_elsewhere, import_folders
from arena_ls.ecosystems.toolchain import CacheFolders, ImagePart, Store, Toolchain
from arena_ls.system import platform

OWN_PYTHON = {
    "python": [sys.executable],
    "python3": [sys.executable],
    "pytest": [sys.executable, "-P", "-m", "pytest"],
}
"""The bundled packs run on our own interpreter, so that they need nothing installed."""


@cache
def own_uv() -> dict[str, list[str]]:
    """Stands in for a uv that the user does not have."""
    try:
        uv = find_uv_bin()
    except FileNotFoundError:
        return {}
    return {"uv": [uv], "uvx": [uv, "tool", "run"]}


def _command_settings(argv: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    # The server imports this module as it starts.
    from arena_ls.ecosystems.python.pip_settings import for_uv

    return for_uv(argv, given)


def _installer_settings(network: bool) -> dict[str, str]:
    return {
        # An edit to a hard-linked file would reach the store, and every later install from it.
        "UV_LINK_MODE": "copy",
        # An environment elsewhere would be no part of the prepared state.
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
        "PIPENV_VENV_IN_PROJECT": "1",
    }


def _sandbox_settings(folders: CacheFolders) -> dict[str, str]:
    variables = {"UV_TOOL_DIR": str(folders.cache / "uv-tools")}
    return variables | _no_sync(folders.root, network=folders.network) | _user_site(folders)


def _container_settings(root: Path, home: str, network: bool) -> dict[str, str]:
    return _no_sync(root, network=network)


def _no_sync(root: Path, *, network: bool) -> dict[str, str]:
    """Setup made the environment; `uv run` could only fail at refreshing it."""
    return {"UV_NO_SYNC": "1"} if not network and os.access(root / ".venv", os.F_OK) else {}


def _user_site(folders: CacheFolders) -> dict[str, str]:
    """Outside a virtual environment, pip falls back to the user's site, which we move."""
    ours, users = folders.installed / "python", folders.home / ".local"
    if not folders.network and not os.access(ours, os.F_OK):
        return {}
    for site in users.glob("lib/python*/site-packages"):
        line = f"import site; site.addsitedir({str(site)!a})\n"
        folders.create(ours / site.relative_to(users) / "users-own.pth", line.encode())
    return {"PYTHONUSERBASE": str(ours)}


def _pyenv_hooks() -> list[Path]:
    """After `pip install`, pyenv rewrites its shims, and fails the command if it cannot."""
    return [Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv", "pyenv.d", "exec")]


def _mend_install(command: str, output: str) -> str | None:
    """An index may lack the releases of one package's time. The others keep their date."""
    late = re.findall(
        r"`([\w.-]+)` was filtered by `exclude-newer`.* published at (\d{4})-", output
    )
    added = [
        f" --exclude-newer-package {name}={int(year) + 1}-01-01T00:00:00Z"
        for name, year in dict(late).items()
        if f" --exclude-newer-package {name}=" not in command
    ]
    return command + "".join(added) if added else None


TOOLCHAIN = Toolchain(
    program="python",
    installable_programs="coverage flake8 ruff mypy pyright pylint black isort tox nox",
    fallbacks=(("python", "python3"),),
    variables="PYENV_ROOT PYENV_VERSION UV_PYTHON_INSTALL_DIR REQUESTS_CA_BUNDLE",
    registry_variables="""
        PIP_CERT PIP_CONFIG_FILE PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_NO_INDEX
        PIP_TRUSTED_HOST PIP_DEFAULT_TIMEOUT
        UV_CONFIG_FILE UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_FIND_LINKS
        UV_NATIVE_TLS UV_SYSTEM_CERTS UV_HTTP_TIMEOUT
    """,
    path_variables="PYTHONPATH",
    program_folders=(Path(".venv", platform.VENV_BIN),),
    installed_programs=(Path("python", "bin"),),
    stores=(Store("UV_PYTHON_INSTALL_DIR", "uv-python", ".local/share/uv/python", ("*-*",)),),
    package_caches=("pip", "uv"),
    command_settings=_command_settings,
    installer_settings=_installer_settings,
    package_names=(
        (
            "pyproject.toml",
            r"(?m)^\[(?:project|tool\.poetry)\]\n(?:(?!\[).*\n)*?name *= *.([\w.-]+)",
        ),
        ("setup.cfg", r"(?m)^\[metadata\]\n(?:(?!\[).*\n)*?name *[=:] *([\w.-]+)"),
        ("setup.py", r"(?s)\bsetup\(.*?\bname *= *[\"']([\w.-]+)"),
    ),
    release_commands=r"\b(?:pip[\d.x]*|uv|poetry) +(?:\S+ +)*?(?:install|download|add|wheel|--with)"
    r" +(?:\S+ +)*?(?<!-e )[\"']?NAME(?![\w./-])",
    release_pages=r"pypi\.org/\w+/NAME(?![\w.-])|pythonhosted\.org/\S*/NAME-\d",
    proxy_settings=lambda host, port, given: {"PIP_PROXY": f"http://{host}:{port}"},
    # pip cannot install from its cache alone, so it had better give up at once.
    offline_settings=(("UV_OFFLINE", "1"), ("PIP_RETRIES", "0")),
    sandbox_settings=_sandbox_settings,
    container_settings=_container_settings,
    hooks_that_write=_pyenv_hooks,
    import_folders=import_folders,
    copies_elsewhere=copies_elsewhere,
    stall_signs="ReadTimeoutError|network timeout",
    error_signs=(
        r"^\s*(E +)?[\w.]+(?<!CalledProcess)Error: "
        r"|No module named |No solution found"
        r"|^ERROR: (Could not find a version|Cannot install|Package .* requires a different)"
        r"|^\s*error: (?!subprocess-exited|metadata-generation|legacy-install|Failed to build)"
    ),
    mend_install=_mend_install,
    # Debian's and Ubuntu's Python comes without pip.
    missing_packages=(("not created successfully because ensurepip is not", "python3-venv"),),
    image=(ImagePart("uv uvx", ("RUN pip install --no-cache-dir uv==0.13.15",)),),
)
