import subprocess
import sys

from tests.support.samples.greeter import PACK

START = """
import sys

import arena_ls.server.transport.stdio
from arena_ls.authoring.analysis import analyse
from arena_ls.server.server import Server

Server().load_features()
analyse(sys.stdin.read(), "greet.taskpack.yaml")
print(*sys.modules)
"""
# Each of these costs 15 ms or more, and the first diagnostics need none of them.
SLOW_LIBRARIES = {"filelock", "jinja2", "psutil", "rich", "typer", "unidiff"}
SLOW_PACKAGES = {"agents", "judges", "reports", "runner", "scaffold", "results.records"}
SLOW_PACKAGES |= {"authoring.assist.completion", "authoring.rules.repository"}


def test_start_up_leaves_out_what_the_first_diagnostics_do_not_need():
    done = subprocess.run([sys.executable, "-c", START], input=PACK, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    imported = set(done.stdout.split())
    assert "arena_ls.server.features.editing.text_checks" in imported
    assert not imported & {*SLOW_LIBRARIES, *(f"arena_ls.{name}" for name in SLOW_PACKAGES)}
