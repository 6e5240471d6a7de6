"""The container backend's logic. What needs an engine is in tests/e2e/container."""

import os
import random
import subprocess
from pathlib import PurePosixPath, PureWindowsPath
from shutil import which

import pytest

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container import entry, paths, users
from arena_ls.execution.backends.container.engine import Engine, connected, installed_engines
from arena_ls.execution.backends.container.images.building import base_images
from arena_ls.execution.backends.container.limits import wanted_limits
from arena_ls.execution.backends.container.mounts import mount_options
from arena_ls.execution.backends.container.network import listening_ports
from arena_ls.execution.backends.container.users import User, acting_user, user_options
from arena_ls.execution.backends.protocol import Mounts
from arena_ls.pack.containers.spec import ImageBuild
from arena_ls.results.records.images import ImageRecord, image_change
from arena_ls.settings.user import container_settings, settings_file
from tests.support.launchers import script
from tests.support.repositories import write
from tests.support.samples.projects import HAS_FIX

WORK = PureWindowsPath(r"C:\Users\Zoë Ng\Temp\work")
INSIDE = "/c/Users/Zoë Ng/Temp/work"
PODMAN_SAYS = """{"host": {"memTotal": 8589934592, "security": {"rootless": true},
"idMappings": {"uidmap": [{"size": 1}, {"size": 65536}]}}, "store": {"graphDriverName": "btrfs"}}"""


def save_settings(text):
    write(settings_file().parent, {settings_file().name: text})


@pytest.mark.parametrize(
    ("path", "place"),
    [
        (PurePosixPath("/private/var/folders/x y"), "/private/var/folders/x y"),
        (WORK, INSIDE),
        (PureWindowsPath(r"\\?\D:\a"), "/d/a"),
        (PureWindowsPath(r"\\server\share\a"), "/server/share/a"),
    ],
)
def test_where_a_hosts_path_is_inside(path, place):
    assert paths.inside(path) == place


@pytest.mark.parametrize(
    ("text", "mapped"),
    [
        (rf"--junitxml={WORK}\out\report.xml", f"--junitxml={INSIDE}/out/report.xml"),
        (f"file:///{WORK.as_posix()}/a.mjs", f"file://{INSIDE}/a.mjs"),
        (str(WORK).lower(), INSIDE),
        (rf"{WORK}-other\a", rf"{WORK}-other\a"),
        (r"-k a\b", r"-k a\b"),
    ],
)
def test_windows_paths_are_mapped_in_arguments(text, mapped):
    assert paths.PathMap([WORK]).inward(text) == mapped


def test_windows_paths_are_mapped_in_lists_and_back_in_output():
    path_map = paths.PathMap([WORK])
    assert path_map.variable("PYTHONPATH", rf"/opt;{WORK}\src") == f"/opt:{INSIDE}/src"
    assert path_map.variable("PROMPT", f"a; {WORK}") == f"a; {INSIDE}"
    assert path_map.outward(f'"{INSIDE}/a.py" /x{INSIDE}') == f'"{WORK.as_posix()}/a.py" /x{INSIDE}'
    assert paths.program_folder(WORK / ".venv" / "Scripts") == f"{INSIDE}/.venv/bin"


@pytest.mark.posix
def test_any_text_passes_through_the_shell_unchanged():
    chance = random.Random(17)
    words = ["".join(chance.choices("a '\"\\$`\n\t*;&é\x81雪", k=12)) for _ in range(50)]
    variables = {"PATH": os.defpath, "ODD": "".join(words)}
    argv = ["sh", "-c", r'printf "%s\0" "$ODD" "$@"; cat; exit 3', "sh", *words]
    sent = entry.InnerCommand(argv, variables=variables).script("mark-") + b"the input"
    result = subprocess.run([entry.SHELL, *entry.ARGUMENTS], input=sent, capture_output=True)
    assert result.stdout.decode().split("\0") == ["".join(words), *words, "the input"]
    assert (result.returncode, result.stderr) == (3, b"mark-started\nmark-ended\n")


@pytest.mark.parametrize("uid", [1, 1000, 1023, 1024, 200_000])
@pytest.mark.parametrize("ours", [0, 501])
def test_podman_makes_the_images_user_the_owner_and_keeps_the_others_apart(uid, ours, monkeypatch):
    monkeypatch.setattr(users, "own_ids", lambda: (ours, ours))
    options = user_options(Engine("podman", (), ids=1024), User(uid, uid))
    ranges = [each.partition("=")[2].split(":") for each in options if "uidmap" in each]
    pairs = [(int(a) + n, int(b) + n) for a, b, size in ranges for n in range(int(size))]
    inner, outer = zip(*pairs, strict=True)
    assert dict(pairs)[uid] == ours
    assert len(set(inner)) == len(inner)
    assert sorted(outer) == list(range(1024))


@pytest.mark.parametrize(
    ("facts", "wanted", "acting"),
    [({}, 0, 0), ({}, 1000, 501), ({"rootless": True}, 1000, 0), ({"local": False}, 1000, 1000)],
)
def test_under_docker_the_user_is_one_that_can_write(facts, wanted, acting, monkeypatch):
    monkeypatch.setattr(users, "own_ids", lambda: (501, 20))
    assert acting_user(Engine("docker", (), **facts), User(wanted, wanted)).uid == acting


@pytest.mark.posix
def test_what_is_hidden_inside_a_mount_is_covered_and_no_link_is_followed(tmp_path):
    write(tmp_path, {"tools/repo/answer": "", "tools/repo/agent.py": "", "a,b/file": ""})
    work, tools = tmp_path / "a,b", tmp_path / "tools"
    (work / "link").symlink_to(tools / "repo")
    readable = [tools, tools / "repo/agent.py", work / "link"]
    options = mount_options(Mounts([work], readable, [tools / "repo"]), tmp_path / "blanks")
    assert options == [
        f"--mount=type=bind,source={tmp_path}/blanks/0,target={tools}/repo,readonly",
        f"--mount=type=bind,source={tools},target={tools},readonly",
        f"--mount=type=bind,source={readable[1]},target={readable[1]},readonly",
        f'--mount=type=bind,"source={work}","target={work}"',
    ]
    assert [path.name for path in (tmp_path / "blanks/0").iterdir()] == ["agent.py"]


@pytest.mark.linux
def test_the_users_containers_conf_is_not_overridden(tmp_path, monkeypatch):
    says = script(tmp_path / "podman", f"#!/bin/sh\necho '{PODMAN_SAYS}'\n")
    conf = '[containers]\nnetns = "private"\npids_limit = 99\ndefault_ulimits = ["nofile=7:8"]\n'
    write(tmp_path, {"plain.conf": "", "own.conf": conf})
    engines = {}
    for name in ("plain", "own"):
        monkeypatch.setenv("CONTAINERS_CONF", str(tmp_path / f"{name}.conf"))
        engines[name] = connected(Engine("podman", (str(says),)))
    plain, own = (wanted_limits(engine).options(engine) for engine in engines.values())
    assert {"--pids-limit=4096", f"--memory={6 << 30}", f"size={20 << 30}"} <= set(plain)
    assert [each for each in own if "nofile" in each or "pids" in each] == ["--ulimit=nofile=7:8"]
    assert [each.open_network for each in engines.values()] == [("--network", "host"), ()]


def test_a_limit_counts_only_if_the_kernel_shows_it():
    engine = Engine("podman", (), memory=8 << 30)
    limits = wanted_limits(engine)
    assert limits.in_force(engine, {"memory": "9223372036854771712", "processes": "max"}) == {}
    assert limits.in_force(engine, {"memory": "4096"}) == {"memory": 4096}
    record = ImageRecord(name="a", id="b", engine="podman", processes=9)
    assert record.limits == "Limited to 9 processes. Podman cannot limit memory and disk use here."


def test_each_machine_may_build_the_same_recipe_for_itself():
    one, other = (ImageRecord(name="D", id=each, recipe="r", engine="podman") for each in "ab")
    assert image_change("t", one, other) == "the image of t was D (a), and is now D (b)"
    assert image_change("t", one, other, across_machines=True) is None


def test_the_images_that_a_dockerfile_starts_from():
    text = """ARG TAG="1"\nARG OS\nfrom --platform=x base:${TAG} as One\nARG TAG=2
    FROM one\nFROM scratch\nFROM ${OS:-debian}/$TAG"""
    build = ImageBuild(dockerfile="D", text=text, context="", args={"TAG": "3"})
    assert base_images(build) == ["base:3", "debian/3"]


def test_ports_are_read_from_the_kernels_table():
    table = "sl local rem st\n0: 0100007F:1538 00000000:0000 0A\n1: 0100007F:0050 0100007F:1 01\n"
    assert listening_ports(table) == {5432}


@pytest.mark.parametrize(
    "line", ['container_memory = "lots"', "container_processes = true", 'container_engine = "lxc"']
)
def test_a_bad_container_setting_is_named(line):
    save_settings(line)
    with pytest.raises(ArenaError, match=f"`{line.split()[0]}` must be"):
        container_settings()


@pytest.mark.posix
def test_without_an_engine_a_pack_with_a_container_is_refused(project, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert installed_engines() == []
    project.pack(HAS_FIX, container={"image": "team/dev:3"})
    with pytest.raises(ArenaError, match="neither Podman nor Docker is on PATH"):
        project.run("demo-fast")
    script(tmp_path / "bin" / "podman", "#!/bin/sh\necho 'Error: no machine runs' >&2; exit 125\n")
    with pytest.raises(ArenaError, match=r"task cannot run\. Podman failed: no machine runs\."):
        project.run("demo-fast")
