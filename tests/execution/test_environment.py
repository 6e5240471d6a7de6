import os
import shutil
import sys

import pytest

from arena_ls.execution.process.command import Command
from tests.support.launchers import make_launcher, script, shell
from tests.support.repositories import PROJECT

both_ways = pytest.mark.parametrize("mode", ["off", "sandboxed"])


def seen(launcher, **options):
    listing = launcher.run(Command(["env", "-0"], **options)).stdout
    return dict(entry.split("=", 1) for entry in listing.split("\0") if entry)


@both_ways
def test_only_named_host_variables_get_through(tmp_path, monkeypatch, mode):
    for name in ("API_KEY", "CI", "BY_PACK", "BY_STEP", "BY_USER", "OVERRIDDEN", "NODE_OPTIONS"):
        monkeypatch.setenv(name, "host")
    monkeypatch.setenv("AGENTARENA_EXTRA_ENV", "BY_USER, OVERRIDDEN")
    launcher = make_launcher(tmp_path, mode, pass_env=["BY_PACK", "NODE_OPTIONS", "UNSET"])
    own = {"OVERRIDDEN": "step", "NODE_PATH": "step", "LD_BIND_NOW": "step", "HOME": "step"}
    variables = seen(launcher, pass_env=["BY_STEP"], env=own)
    assert {name: value for name, value in variables.items() if value in ("host", "step")} == {
        **dict.fromkeys(("BY_PACK", "BY_STEP", "BY_USER"), "host"),
        **dict.fromkeys(("OVERRIDDEN", "LD_BIND_NOW", "HOME"), "step"),
    }
    assert variables["TMPDIR"] == str(launcher.temp)


def test_registry_settings_go_only_to_commands_with_the_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.invalid:3128")
    launcher = make_launcher(tmp_path)
    assert "HTTPS_PROXY" not in seen(launcher)
    assert seen(launcher, network=True)["HTTPS_PROXY"] == "http://proxy.invalid:3128"


@pytest.mark.posix
@both_ways
def test_nothing_points_into_the_checkout(tmp_path, monkeypatch, mode):
    checkout = tmp_path / "checkout"
    script(checkout / ".venv/bin/own-tool", "#!/bin/sh\n")
    (tmp_path / "alias").symlink_to(checkout)
    folders = [checkout / ".venv/bin", tmp_path / "alias/.venv/bin", ".", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    for name in ("PWD", "INIT_CWD", "VIRTUAL_ENV", "npm_config_prefix"):
        monkeypatch.setenv(name, str(checkout))
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F {checkout}/config")
    monkeypatch.setenv("PYTHONPATH", f"{checkout}/src{os.pathsep}/opt/lib")
    monkeypatch.setenv("NEIGHBOUR", f"/opt{checkout}/x")
    asked_for = ["VIRTUAL_ENV", "PYTHONPATH", "NEIGHBOUR"]
    launcher = make_launcher(tmp_path, mode, user_checkout=checkout, pass_env=asked_for)
    variables = seen(launcher)
    assert [name for name, value in variables.items() if str(checkout) in value] == ["NEIGHBOUR"]
    assert variables["PYTHONPATH"] == "/opt/lib"
    assert launcher.which("own-tool") is None


@pytest.mark.posix
@both_ways
@pytest.mark.parametrize("folder", [".venv/bin", "node_modules/.bin"])
def test_the_workspaces_programs_lead_path(tmp_path, mode, folder):
    launcher = make_launcher(tmp_path, mode)
    own = script(launcher.root / folder / "git", "#!/bin/sh\necho ours\n")
    assert launcher.which("git") == own
    assert launcher.run(shell("git")).stdout == "ours\n"


@pytest.mark.posix
@both_ways
def test_python_falls_back_to_python3_for_grandchildren_too(tmp_path, monkeypatch, mode):
    folder = script(tmp_path / "tools/bin/python3", '#!/bin/sh\necho three "$@"\n').parent
    if bubblewrap := shutil.which("bwrap"):
        (folder / "bwrap").symlink_to(bubblewrap)
    monkeypatch.setenv("PATH", str(folder))
    launcher = make_launcher(tmp_path, mode)
    assert launcher.run(Command(["python", "a b"])).stdout == "three a b\n"
    assert launcher.run(shell("python child")).stdout == "three child\n"


@pytest.mark.posix
@both_ways
def test_our_own_python_works_from_inside_a_hidden_checkout(tmp_path, mode):
    launcher = make_launcher(tmp_path, mode, own_python=True, user_checkout=PROJECT)
    done = launcher.run(shell("python -c 'import sys; print(sys.prefix)'; pytest --version"))
    assert done.stdout.startswith(f"{sys.prefix}\npytest "), done.stderr
