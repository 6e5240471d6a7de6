"""Which system this is, and as whom we run on it."""

import os
import sys

WINDOWS = sys.platform == "win32"
LINUX = sys.platform == "linux"
MACOS = sys.platform == "darwin"

VENV_BIN = "Scripts" if WINDOWS else "bin"
SYSTEM_VARIABLES = {
    "win32": """
        APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE
        HOMEDRIVE HOMEPATH OS PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS PSMODULEPATH
    """,
    "darwin": "DEVELOPER_DIR SDKROOT",
}.get(sys.platform, "").split()
"""Host variables beyond the format's, without which this system's tools do not start."""
SYSTEM_SETTINGS = {"PYTHONIOENCODING": "utf-8"} if WINDOWS else {}
"""On a pipe, Python there would misread a prompt, and fail to print what a console shows."""


def is_superuser() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def termination_signals() -> list[int]:
    """What a shutdown or a closing terminal sends, less what `nohup` has us ignore."""
    import signal

    if sys.platform == "win32":
        numbers = [signal.SIGTERM, signal.SIGBREAK]
    else:
        numbers = [signal.SIGTERM, signal.SIGHUP]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
