"""Ending a command's processes as on macOS, where no orphan comes back to the keeper."""

import subprocess
import sys
from uuid import uuid4

import pytest

from tests.support.launchers import living

pytestmark = pytest.mark.posix

KEEPER = """
import os, sys, time, psutil
from arena_ls.execution.process import keeper
from arena_ls.system import process_search, processes

def fail(*arguments):
    raise SystemError("returned a result with an exception set")

fault, command, mark = sys.argv[1:]
exec(fault)
process_search._SECONDS_BETWEEN_LOOKS = 0.05
processes._adopt_orphans = lambda: False
reading, writing = os.pipe()
os.dup2(writing, 9)
hold, release = os.pipe()
os.dup2(hold, 0)
tree = processes.ProcessTree([sys.executable, "-S", "-c", command, mark], {})
os.read(reading, 1)
while "followed" in command and len(tree._search._known) < 2:
    time.sleep(0.01)
os.close(release)
tree.wait()
assert not tree.is_gone()
keeper._end(tree)
assert tree.is_gone()
"""
COMMAND = """
import os, sys, time
if not os.fork():
    {}
    os.write(9, b".")
    time.sleep(300)
os.read(0, 1)
"""
HIDDEN = "psutil.Process.environ = lambda self: {}"
DAEMON = "os.setsid(); os.fork() and os._exit(0)"
ORPHAN = "os.setsid(); os.fork() and time.sleep(300); os.fork() and os._exit(0)"


@pytest.fixture
def mark():
    mark = uuid4().hex
    yield mark
    for process in living(mark):
        process.kill()


@pytest.mark.parametrize(
    ("escape", "fault"),
    [
        pytest.param(DAEMON, "", id="a daemon has the mark"),
        pytest.param("os.setpgid(0, 0)", HIDDEN, id="a shell's job is in our session"),
        pytest.param("os.setsid() # followed", HIDDEN, id="a detached child was seen"),
        pytest.param(f"{ORPHAN} # followed", HIDDEN, id="an orphan is in a child's session"),
        pytest.param("os.setpgid(0, 0)", "psutil.Process.environ = fail", id="environ fails"),
        pytest.param("pass", "psutil.Process.create_time = fail", id="a process is unreadable"),
    ],
)
def test_no_process_is_left_and_no_stranger_is_touched(mark, escape, fault):
    argv = [sys.executable, "-c", KEEPER, fault, COMMAND.format(escape), mark]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        subprocess.run(argv, check=True, start_new_session=True, timeout=120)
        assert stranger.poll() is None
    assert not living(mark)


def test_without_a_list_of_processes_the_group_is_ended(mark):
    driver = """if True:
        import sys, psutil
        from arena_ls.system import processes
        psutil.pids = None
        processes._adopt_orphans = lambda: False
        tree = processes.ProcessTree(["/bin/sh", "-c", "sleep 300", sys.argv[1]], {})
        tree.signal(9)
        assert tree.wait() == 137
    """
    subprocess.run([sys.executable, "-c", driver, mark], check=True, timeout=120)
