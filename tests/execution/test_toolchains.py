"""A pack's `toolchain`, with small scripts in the place of Node and of conda."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena_ls.ecosystems.versions import satisfies
from arena_ls.execution.process.command import Command
from arena_ls.execution.toolchains.errors import ToolchainError
from arena_ls.execution.toolchains.selection import select
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.folders import cache_folder
from tests.support.launchers import make_launcher, script, shell

pytestmark = pytest.mark.posix

CONDA = """\
    #!/bin/sh
    echo "$*" >> "$HOME/fetches"
    mkdir -p "$5/bin"
    printf '#!/bin/sh\\necho v7.1.0\\n' > "$5/bin/node"
    chmod +x "$5/bin/node"
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """With Node 99 on PATH, and no version manager."""
    for name in ("NVM_DIR", "FNM_DIR", "VOLTA_HOME", "MAMBA_EXE", "CONDA_EXE", "MAMBA_ROOT_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "home"
    node(folder / "tools", "99.0.0")
    for name in ("bwrap", "mkdir", "chmod", "true", "sh"):
        if found := shutil.which(name):
            (folder / "tools/bin" / name).symlink_to(found)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(folder / "tools/bin"))
    return folder


def node(folder, version):
    script(folder / "bin/node", f"#!/bin/sh\necho v{version}\n")
    script(folder / "bin/npm", f"#!/bin/sh\necho npm of {version}\n")
    script(folder / "bin/openssl", "#!/bin/sh\n")


def selected(version="7", checkout=None, announce=lambda message: None):
    return select({"node": version}, checkout, announce, Cancellation())


def test_a_version_is_matched_number_by_number():
    assert [satisfies("3.10.1", each) for each in ("3", "3.10", "3.10.1")] == [True] * 3
    assert [satisfies("3.10.1", each) for each in ("3.1", "3.10.10", "31")] == [False] * 3


@pytest.mark.parametrize(
    "place",
    [
        ".nvm/versions/node/v7.1.0",
        ".local/share/fnm/node-versions/v7.1.0/installation",
        ".local/share/mise/installs/node/7.1.0",
        "miniforge3/envs/web",
    ],
)
def test_an_installed_version_is_found_by_what_it_says(home, place):
    node(home / ".nvm/versions/node/v7.9.9", "17.0.0")
    node(home / place, "7.1.0")
    assert selected().commands["node"] == [str(home / place / "bin/node")]


def test_one_in_the_users_checkout_is_passed_over(home, tmp_path):
    node(tmp_path / "repo/env", "7.1.0")
    script(home / ".conda/environments.txt", f"{tmp_path / 'repo/env'}\n")
    assert selected().commands
    with pytest.raises(ToolchainError):
        selected(checkout=tmp_path / "repo")


def test_it_comes_first_on_path_and_brings_no_unrelated_program(home, tmp_path):
    node(home / ".nvm/versions/node/v7.1.0", "7.1.0")
    launcher = make_launcher(tmp_path, "sandboxed", toolchain=selected())
    said = launcher.run(shell("node; npm; command -v openssl")).stdout
    assert said.splitlines() == ["v7.1.0", "npm of 7.1.0", str(home / "tools/bin/openssl")]


def test_an_agent_runs_on_the_users_node_and_its_commands_on_the_packs(home, tmp_path):
    node(home / ".nvm/versions/node/v7.1.0", "7.1.0")
    script(home / "tools/bin/node", '#!/bin/sh\necho v99 "$1"\n[ "$1" = --version ] || node\n')
    script(home / "tools/bin/agent", "#!/usr/bin/env -S node --no-warnings\n")
    launcher = make_launcher(tmp_path, toolchain=selected())
    as_agent = launcher.run(Command(["agent"], keeps_interpreter=True))
    assert as_agent.stdout == "v99 --no-warnings\nv7.1.0\n"
    assert launcher.run(Command(["agent"])).stdout == "v7.1.0\n"


def test_a_missing_version_is_fetched_once_and_shows_in_the_sandbox(home, tmp_path):
    script(home / "tools/bin/micromamba", CONDA)
    told = []
    with ThreadPoolExecutor() as pool:
        chosen = list(pool.map(lambda _: selected(announce=told.append), range(3)))
    assert told == ["Fetching Node 7 with micromamba"]
    [arguments] = (home / "fetches").read_text().splitlines()
    assert arguments.endswith("--override-channels --channel conda-forge nodejs=7")
    launcher = make_launcher(tmp_path, "sandboxed", toolchain=chosen[0])
    assert launcher.run(Command(["node"])).stdout == "v7.1.0\n"
    launcher.run(shell(f"echo spoilt > '{chosen[0].programs[0]}'"))
    assert "spoilt" not in chosen[0].programs[0].read_text()


@pytest.mark.parametrize(
    ("wanted", "ending", "cause"),
    [("7", "echo no route to host >&2; exit 1", "no route to host"), ("6", "", "another version")],
)
def test_a_failed_fetch_leaves_nothing_and_is_not_repeated_at_once(home, wanted, ending, cause):
    script(home / "tools/bin/micromamba", f"{CONDA}    {ending}\n")
    for _ in range(2):
        with pytest.raises(ToolchainError, match=f"(?s)needs Node {wanted}.*nvm install.*{cause}"):
            selected(wanted)
    assert len((home / "fetches").read_text().splitlines()) == 1
    assert not (cache_folder() / "toolchains/node" / wanted).exists()


def test_with_no_way_to_fetch_the_error_names_one():
    with pytest.raises(ToolchainError, match=r"`nvm install 7`.*With micromamba, mamba or conda"):
        selected()
