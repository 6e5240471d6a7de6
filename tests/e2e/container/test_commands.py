"""What one command finds in its container, and how it ends."""

import os
import threading
from dataclasses import replace

import psutil
import pytest

from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.process.command import Command
from arena_ls.settings.user import settings_file
from tests.support.containers import WITH_USER
from tests.support.launchers import shell


def test_input_output_arguments_and_status_pass_unchanged(prepare):
    launcher = prepare().launcher
    odd = "two\nlines, 'quotes', $HOME, \\n, é\x81 and 雪\n"
    script = 'cat; printf %s "$1" "$ODD"; env | grep ^a.b=; printf unended >&2; exit 125'
    data, lines = b"first\n" + b"x" * 200_000, []
    command = Command(["sh", "-c", script, "sh", odd], env={"ODD": odd}, stdin=data)
    completed = launcher.run(command, on_line=lambda *line: lines.append(line))
    assert (completed.ending, completed.exit_code) == ("exited", 125)
    assert (completed.stdout, completed.stderr) == (data.decode() + odd + odd, "unended")
    assert [line for stream, line in lines if stream == "stderr"] == ["unended"]
    assert "a.b=c\n" in launcher.run(Command(["env"], env={"a.b": "c"})).stdout
    killed = launcher.run(shell("kill -9 $PPID; kill -9 $$"))
    assert (killed.exit_code, killed.stderr) == (137, "")


def test_programs_and_variables_are_the_images(prepare, monkeypatch):
    for name in ("JAVA_HOME", "LANG", "TEAM", "ASKED_FOR"):
        monkeypatch.setenv(name, "the-hosts")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9/the-hosts")
    launcher = prepare(envAllowList=["ASKED_FOR", "PATH", "HOME"]).launcher
    assert launcher.run(Command(["team-tool"])).stdout == "team blue\n"
    printed = launcher.run(shell("env; python -c 'print(6 * 7)'")).stdout.splitlines()
    assert [line for line in printed if "the-hosts" in line] == ["ASKED_FOR=the-hosts"]
    assert {"HOME=/root", "42"} <= set(printed)
    assert str(launcher.which("team-tool")) == "/opt/team/bin/team-tool"
    assert launcher.which("tar") is None
    missing = launcher.run(Command(["tar"]))
    assert missing.ending == "not-started"
    assert "image's PATH" in missing.stderr


def test_nothing_of_the_host_shows_and_there_is_no_network(prepare, project):
    testbed = prepare()
    private = [project.root, testbed.private, testbed.task.folder, __file__]
    script = "".join(f'test -e "{path}" && echo "{path}"; ' for path in private)
    assert testbed.launcher.run(shell(f"{script}ls /sys/class/net")).stdout == "lo\n"


def test_a_secret_is_on_no_command_line_and_in_no_image(prepare, podman, monkeypatch):
    secret, seen = "made-up-key-4f9a", []
    monkeypatch.setenv("MY_KEY", secret)
    step = {"label": "Use", "command": "true", "envAllowList": ["MY_KEY"]}
    testbed = prepare(setupCommands=[step])
    assert secret not in podman("image", "inspect", testbed.container.layers.current.image)
    looked = threading.Event()

    def look(stream, line):
        seen.append(podman("inspect", *podman("ps", "--quiet").split()))
        seen.extend(" ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"]))
        looked.set()

    command = shell('echo "$MY_KEY"; sleep 600', pass_env=["MY_KEY"])
    assert testbed.launcher.run(command, on_line=look, stop=looked).stdout == f"{secret}\n"
    assert not [text for text in seen if secret in text]


def test_an_images_user_can_write_and_we_own_what_it_wrote(prepare):
    step = {"label": "Note", "command": "touch /home/dev/noted"}
    testbed = prepare(WITH_USER, setupCommands=[step])
    script = "id -un; own-tool; ls ~/noted; mkdir -m 700 made; touch made/file; git status --short"
    completed = testbed.launcher.run(shell(script))
    assert (completed.stdout, completed.stderr) == ("dev\nown\n/home/dev/noted\n?? made/\n", "")
    assert (testbed.workspace.root / "made/file").stat().st_uid == os.geteuid()


def test_a_command_that_refuses_root_still_owns_the_workspace(prepare):
    command = shell("id -u; test -O . && touch file && echo owned", unprivileged=True)
    assert prepare().launcher.run(command).stdout == "65534\nowned\n"


def test_a_timeout_asks_first_and_then_kills(prepare, podman):
    launcher = prepare().launcher
    script = "trap 'echo asked' TERM; while true; do sleep 600 & wait; done"
    stop = threading.Event()
    stopped = launcher.run(
        shell(f"{script.replace(';', '; echo up;', 1)}"), on_line=lambda *_: stop.set(), stop=stop
    )
    assert (stopped.ending, stopped.stdout) == ("stopped", "up\nasked\n")
    timed_out = launcher.run(replace(shell(script), timeout_ms=200))
    assert (timed_out.ending, timed_out.exit_code) == ("timed-out", None)
    assert podman.leftovers() == []


def test_a_container_that_is_lost_is_no_exit_status(prepare, podman):
    def remove(stream, line):
        podman("kill", *podman("ps", "--quiet").split())

    with pytest.raises(BackendError, match="Podman failed: the container was lost"):
        prepare().launcher.run(shell("echo up; sleep 600"), on_line=remove)


def test_memory_processes_and_file_size_are_limited(prepare):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    limits = 'container_memory = "128m"\ncontainer_processes = 20\ncontainer_disk = "1m"\n'
    settings_file().write_text(limits)
    testbed = prepare()
    run = testbed.launcher.run
    assert run(shell("head -c 2000000 /dev/zero > big")).exit_code
    assert (testbed.workspace.root / "big").stat().st_size == 1 << 20
    if not testbed.container.image.limits:
        pytest.skip("this machine has no cgroups for containers")
    assert testbed.container.image.limits == {"memory": 128 << 20, "processes": 20}
    assert run(Command(["python3", "-c", "b'x' * (300 << 20)"])).exit_code == 137
    forks = "import subprocess; [subprocess.Popen(['sleep', '60']) for _ in range(30)]"
    assert "BlockingIOError" in run(Command(["python3", "-c", forks])).stderr


def test_what_root_gives_to_another_user_can_still_be_judged_and_removed(prepare):
    testbed = prepare()
    script = "mkdir -m 700 given; echo text > given/file; chown -R dev:dev given"
    assert testbed.launcher.run(shell(script)).exit_code == 0
    assert list(testbed.workspace.take_edits()) == ["given/file"]
    assert not (testbed.workspace.root / "given").exists()
