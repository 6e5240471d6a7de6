"""What holds for every command, with the sandbox and without."""

import os
import subprocess
import sys
import threading
import tracemalloc

import pytest

from arena_ls.errors import CancelledError
from arena_ls.execution.process.command import Command
from arena_ls.execution.process.output import LINE_LIMIT
from arena_ls.system.files import remove_tree
from tests.support.launchers import living, make_launcher, python, script, shell, wait_until
from tests.support.repositories import PROJECT

# Leaves a grandchild in a session of its own, with no environment, deaf to SIGTERM.
ESCAPE = """
    import os, signal, sys, time
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    reading, writing = os.pipe()
    if not os.fork():
        os.setsid()
        if not os.fork():
            sleep = "import time; time.sleep(300)"
            os.execve(sys.executable, [sys.executable, "-S", "-c", sleep, sys.argv[1]], {})
        os._exit(0)
    os.close(writing)
    os.read(reading, 1)
    print("escaped", flush=True)
    time.sleep(float(sys.argv[2]))
"""


@pytest.fixture(params=["off", "sandboxed"])
def mode(request):
    return request.param


@pytest.fixture
def launcher(tmp_path, mode):
    return make_launcher(tmp_path, mode)


@pytest.fixture
def mark(tmp_path):
    return f"mark:{tmp_path}"


@pytest.mark.posix
def test_reports_output_and_exit_code(launcher):
    (launcher.root / "sub").mkdir()
    done = launcher.run(shell("pwd; echo oops >&2; exit 3", cwd="sub"))
    assert (done.ending, done.exit_code) == ("exited", 3)
    assert (done.stdout, done.stderr) == (f"{launcher.root / 'sub'}\n", "oops\n")


@pytest.mark.posix
def test_a_signal_gives_the_shells_exit_code(launcher):
    assert launcher.run(shell("kill -9 $$")).exit_code == 137


def test_stdin_is_what_was_given_or_else_empty(launcher):
    large = b"x" * 1_000_000
    assert launcher.run(Command(["wc", "-c"], stdin=large)).stdout.strip() == "1000000"
    assert launcher.run(Command(["wc", "-c"])).stdout.strip() == "0"
    unread = launcher.run(Command(["true"], stdin=large))
    assert (unread.exit_code, unread.stderr) == (0, "")


@pytest.mark.posix
def test_a_broken_pipe_ends_a_writer_quietly(launcher):
    assert launcher.run(shell("yes | head -1")).stderr == ""


def test_lines_arrive_whole_and_decoded(launcher):
    lines = []
    code = r"import os; os.write(1, b'a\xff\r\n' + b'b' * 999_999 + b'\nend'); os.write(2, b'e\n')"
    done = launcher.run(python(code), on_line=lambda *line: lines.append(line))
    assert [line for stream, line in lines if stream == "stdout"] == ["a�", "b" * 999_999, "end"]
    assert ("stderr", "e") in lines
    assert done.stdout_cut


@pytest.mark.slow
def test_an_endless_line_takes_flat_memory_and_keeps_both_ends(tmp_path):
    lengths = []
    command = shell("printf start; head -c 1000000000 /dev/zero; printf end", stdout_limit=1000)
    tracemalloc.start()
    done = make_launcher(tmp_path).run(command, on_line=lambda _, line: lengths.append(len(line)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (done.stdout[:5], done.stdout[-3:]) == ("start", "end")
    assert "999,999,008 bytes left out" in done.stdout
    assert lengths == [LINE_LIMIT]
    assert peak < 3 * LINE_LIMIT


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (Command(["no-such-program"]), "no-such-program was not found on PATH"),
        (Command(["./absent"]), "./absent does not exist"),
        (Command(["./plain"]), "chmod +x"),
        (Command(["./orphan"]), "No such file"),
        (Command(["true"], cwd="gone"), "gone does not exist"),
        (Command(["true"], cwd=".."), "outside the workspace"),
        (Command(["true"], cwd="link"), "outside the workspace"),
        (Command(["echo", "a\0"]), "NUL"),
        (Command(["true"], env={"A=B": "c"}), "`A=B`"),
        (Command(["echo", "x" * 3_000_000]), "too long"),
    ],
)
def test_a_command_that_cannot_start_says_why(launcher, command, cause):
    (launcher.root / "plain").touch()
    (launcher.root / "link").symlink_to("..")
    script(launcher.root / "orphan", "#!/no/such/interpreter\n")
    done = launcher.run(command)
    assert (done.ending, done.exit_code) == ("not-started", None)
    assert cause in done.stderr


@pytest.mark.posix
def test_a_command_cannot_pass_for_one_that_never_started(launcher):
    done = launcher.run(shell("echo 'bwrap: execvp x: No such file' >&2; exit 1"))
    assert (done.ending, done.exit_code) == ("exited", 1)


@pytest.mark.posix
def test_a_script_needs_no_interpreter_line(launcher):
    script(launcher.root / "check", "echo ran")
    assert launcher.run(Command(["./check"])).stdout == "ran\n"


def test_a_deleted_workspace_is_a_clean_not_started(launcher):
    remove_tree(launcher.root)
    done = launcher.run(Command(["true"]))
    assert (done.ending, done.stderr) == ("not-started", "The workspace no longer exists.")


def test_a_timeout_holds_under_a_flood_of_output(launcher):
    done = launcher.run(Command(["yes"], timeout_ms=300), on_line=lambda *line: None)
    assert (done.ending, done.exit_code) == ("timed-out", None)


@pytest.mark.posix
def test_a_stopped_command_gets_to_say_goodbye(launcher):
    stop = threading.Event()
    command = shell("trap 'echo goodbye; exit' TERM; echo ready; while :; do sleep 0.1; done")
    done = launcher.run(command, on_line=lambda *line: stop.set(), stop=stop)
    assert (done.ending, done.stdout) == ("stopped", "ready\ngoodbye\n")


@pytest.mark.posix
def test_nothing_outlives_a_command_that_exits(launcher, mark):
    done = launcher.run(python(ESCAPE, mark, 0))
    assert (done.exit_code, done.stdout) == (0, "escaped\n")
    assert not living(mark)


@pytest.mark.posix
def test_nothing_outlives_cancel(launcher, mark):
    def cancel(*line):
        wait_until(lambda: len(living(mark)) >= 2)
        launcher.cancellation.set()

    with pytest.raises(CancelledError):
        launcher.run(python(ESCAPE, mark, 300), on_line=cancel)
    assert not living(mark)


@pytest.mark.posix
def test_nothing_outlives_ctrl_c(launcher, mark):
    def interrupt(*line):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        launcher.run(python(ESCAPE, mark, 300), on_line=interrupt)
    assert not living(mark)


@pytest.mark.posix
def test_nothing_outlives_our_own_sudden_death(launcher, tmp_path, mode, mark):
    driver = f"""if True:
        import pathlib, threading
        from tests.support.launchers import make_launcher, python
        launcher = make_launcher(pathlib.Path({str(tmp_path)!r}), {mode!r})
        command = python({ESCAPE!r}, {mark!r}, 300)
        tell = lambda stream, line: print(line, flush=True)
        threading.Thread(target=lambda: launcher.run(command, on_line=tell)).start()
    """
    argv = [sys.executable, "-c", driver]
    with subprocess.Popen(argv, cwd=PROJECT, stdout=subprocess.PIPE, process_group=0) as ours:
        assert ours.stdout.readline() == b"escaped\n"
        assert living(mark)
        os.killpg(ours.pid, 9)
    wait_until(lambda: not living(mark))


@pytest.mark.posix
def test_a_command_that_kills_its_keeper_dies_with_it(tmp_path, mark):
    code = "import os, time; time.sleep(0.5); os.kill(os.getppid(), 9); time.sleep(300)"
    assert make_launcher(tmp_path).run(python(code, mark)).exit_code == 137
    wait_until(lambda: not living(mark))
