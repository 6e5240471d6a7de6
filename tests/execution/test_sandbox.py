import os
import socket
import tempfile
from pathlib import Path

import pytest

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.execution.process.command import Command
from arena_ls.system.folders import cache_folder, config_folder
from tests.support.launchers import isolating_backend, make_launcher, python, script, shell
from tests.support.repositories import write

pytestmark = pytest.mark.linux

CONNECT = """
    import socket, sys
    address = sys.argv[1]
    if address.isdigit():
        socket.create_connection(("127.0.0.1", int(address)))
    else:
        socket.socket(socket.AF_UNIX).connect(address)
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """All of a test's files lie in a home folder of its own, so only a cover can hide them."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "arena"))
    return tmp_path


@pytest.fixture
def elsewhere(tmp_path_factory):
    """A folder under the host's temporary folder, which the sandbox replaces."""
    return tmp_path_factory.mktemp("elsewhere")


def can(launcher, action, paths, **options):
    """The paths for which this shell test succeeds."""
    loop = f'for path; do if ({action}) >/dev/null 2>&1; then echo "$path"; fi; done'
    done = launcher.run(Command(["sh", "-c", loop, "sh", *map(str, paths)], **options))
    assert done.exit_code == 0, done.stderr
    return [Path(line) for line in done.stdout.splitlines()]


def test_writes_only_to_the_workspace_the_temporary_folder_and_what_was_named(home):
    write(home, {"login/token": "", "one.json": "", "other.json": "", "checkout/file": ""})
    launcher = make_launcher(home, "sandboxed", user_checkout=home / "checkout")
    allowed = [launcher.root / "a", launcher.temp / "a", home / "login/a", home / "one.json"]
    others = [home / "a", home / "other.json", home / "checkout/a", home / "scratch/a"]
    named = [home / "login", home / "one.json", home / "absent"]
    assert can(launcher, 'echo x > "$path"', allowed + others, writable=named) == allowed
    assert all(path.read_bytes() == b"x\n" for path in allowed)


def test_hidden_files_and_folders_cannot_be_read(home):
    names = ["checkout/a", "packs/fix.patch", "scratch/other-trial/a", ".ssh/key", "packs/open"]
    paths = [*(home / name for name in names), config_folder() / "a", cache_folder() / "a"]
    write(home, dict.fromkeys(paths, "text"))
    (home / "alias").symlink_to("checkout")
    hidden = [home / "alias", home / "packs/fix.patch", home / "absent"]
    launcher = make_launcher(home, "sandboxed", hidden=hidden, own_python=True)
    (launcher.root / "link").symlink_to(home / "checkout/a")
    paths += [home / "alias/a", launcher.root / "link"]
    assert can(launcher, 'cat "$path"', paths) == [home / "packs/open"]


def test_the_deepest_rule_wins(home):
    names = ["checkout/a", "checkout/tool/a", "checkout/tool/fix.patch", "checkout/agent.py"]
    write(home, dict.fromkeys(names, "text"))
    launcher = make_launcher(home, "sandboxed", hidden=[home / "checkout", home / names[2]])
    readable = [home / "checkout/tool", home / "checkout/agent.py"]
    paths = [home / name for name in names]
    assert can(launcher, 'cat "$path"', paths, readable=readable) == [paths[1], paths[3]]


def test_a_cover_cannot_be_taken_off(home):
    write(home, {"checkout/file": "secret"})
    launcher = make_launcher(home, "sandboxed", user_checkout=home / "checkout")
    attempt = "umount -l ~/checkout; cat ~/checkout/file; mount -o remount,rw ~; touch ~/written"
    done = launcher.run(shell(f"{attempt}; unshare -Urm sh -c '{attempt}'; echo tried"))
    assert done.stdout == "tried\n"
    assert not (home / "written").exists()


def test_the_kernels_settings_are_not_writable(home):
    settings = [Path("/proc/sys/kernel/core_pattern"), Path("/proc/sysrq-trigger")]
    assert can(make_launcher(home, "sandboxed"), 'test -w "$path"', settings) == []


def test_tmp_is_private(home, elsewhere):
    write(elsewhere, {"file": "text"})
    launcher = make_launcher(home, "sandboxed")
    own = Path("/tmp") / elsewhere.parent.name / "written"
    assert can(launcher, 'cat "$path"', [elsewhere / "file"]) == []
    assert can(launcher, 'mkdir -p "$path"', [own]) == [own]
    assert not own.exists()


def test_a_socket_in_the_runtime_folder_is_out_of_reach(home, monkeypatch):
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as server:
        monkeypatch.setenv("HOME", short)
        (runtime := Path(short, "run")).mkdir()
        server.bind(str(runtime / "bus"))
        server.listen()
        launcher, connect = make_launcher(home, "sandboxed"), python(CONNECT, runtime / "bus")
        assert launcher.run(connect).exit_code == 0
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(runtime))
        assert "FileNotFoundError" in launcher.run(connect).stderr


def test_run_is_replaced(home):
    device = make_launcher(home, "sandboxed").run(Command(["stat", "-c", "%d", "/run"]))
    assert int(device.stdout) != Path("/run").stat().st_dev


def test_only_a_command_with_the_network_shares_our_loopback(home):
    launcher = make_launcher(home, "sandboxed")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert "ConnectionRefusedError" in launcher.run(python(CONNECT, port)).stderr
        assert launcher.run(python(CONNECT, port, network=True)).exit_code == 0
    own = "import socket as s; s.create_connection((a := s.create_server(('127.0.0.1', 0))).getsockname())"  # noqa: E501
    assert launcher.run(python(own)).exit_code == 0


def test_programs_under_tmp_keep_their_libraries(home, elsewhere, monkeypatch):
    reads_library = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"\n'
    for name in ("direct", "linked", "named", "interpreter"):
        script(elsewhere / name / "bin" / name, reads_library)
        write(elsewhere, {f"{name}/lib/data": name})
    script(home / "bin/scripted", f"#!{elsewhere}/interpreter/bin/interpreter\n")
    (elsewhere / "hop").symlink_to("linked/bin/linked")
    (home / "bin/linked").symlink_to(elsewhere / "hop")
    (elsewhere / "current").symlink_to("direct")
    monkeypatch.setenv("PATH", f"{elsewhere}/current/bin:{home}/bin:{os.environ['PATH']}")
    launcher = make_launcher(home, "sandboxed")
    assert launcher.run(shell("direct; linked")).stdout == "directlinked"
    assert launcher.run(Command([str(elsewhere / "named/bin/named")])).stdout == "named"
    assert launcher.run(Command(["scripted"])).stdout == "interpreter"


def test_path_never_lifts_a_cover(home, elsewhere, monkeypatch):
    write(elsewhere, {"bin/tool": "", "solutions/bin/tool": "", "solutions/fix.patch": ""})
    monkeypatch.setenv("PATH", f"{elsewhere}/bin:{elsewhere}/solutions/bin:{os.environ['PATH']}")
    launcher = make_launcher(home, "sandboxed", hidden=[elsewhere / "solutions"])
    paths = [elsewhere / "bin/tool", elsewhere / "solutions/fix.patch"]
    assert can(launcher, 'cat "$path"', paths) == paths[:1]


def test_a_link_in_the_workspace_opens_nothing(home, elsewhere):
    write(home, {".cargo/config.toml": "", "target/kept": ""})
    script(elsewhere / "bin/tool", "#!/bin/sh\necho reached\n")
    launcher = make_launcher(home, "sandboxed")
    (launcher.root / ".venv").symlink_to(elsewhere)
    (launcher.root / ".arena").symlink_to(home / "target")
    assert launcher.run(Command(["tool"], network=True)).ending == "not-started"
    assert list((home / "target").iterdir()) == [home / "target/kept"]


def test_a_repository_that_holds_the_home_folder_keeps_its_programs(home, monkeypatch):
    tool = script(home / ".tools/bin/tool", "#!/bin/sh\n")
    write(home, {"notes": "text"})
    monkeypatch.setenv("PATH", f"{tool.parent}:{os.environ['PATH']}")
    launcher = make_launcher(home, "sandboxed", user_checkout=home)
    assert can(launcher, 'tool && cat "$path"', [tool, home / "notes"]) == [tool]


def test_an_agents_own_sandbox_nests_inside(home):
    own = ["bwrap", "--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "echo", "nested"]
    assert make_launcher(home, "sandboxed").run(Command(own)).stdout == "nested\n"


def test_each_mode_explains_itself(home, monkeypatch):
    assert isolating_backend() == choose_backend("require")
    assert not choose_backend("off").isolates
    monkeypatch.setenv("PATH", str(home))
    assert "not installed" in choose_backend("auto").note
    script(home / "bwrap", "#!/bin/sh\necho 'bwrap: no permission' >&2; exit 1\n")
    assert not choose_backend("auto").isolates
    with pytest.raises(ArenaError, match=r"no permission.*--sandbox auto"):
        choose_backend("require")
