"""Where other versions of Python are."""

from arena_ls.ecosystems.versions import Installs, Versions, managed

INTERPRETERS = Versions(
    key="python",
    title="Python",
    examples=("3.8", "3.10", "3.12"),
    names="python{} python3 python",
    probe=("--version",),
    prints=r"\APython (\d+\.\d+\.\d+)\s*\Z",
    installs=(
        Installs("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "cpython-*"),
        Installs("APPDATA", "AppData/Roaming", "uv/python/cpython-*"),
        Installs("PYENV_ROOT", ".pyenv", "versions/[23]*"),
        *managed("python", "python"),
        Installs("LOCALAPPDATA", "AppData/Local", "Programs/Python/Python*"),
        Installs("", "/Library/Frameworks/Python.framework/Versions", "3.*"),
    ),
    advice="`uv python install {0}` or `pyenv install {0}`",
    modules=(("pip", ("-m", "pip")), ("pip3", ("-m", "pip")), ("pytest", ("-m", "pytest"))),
    conda_packages=("python={}", "pip"),
    uv_fetches=True,
)
