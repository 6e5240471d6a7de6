"""Podman with a storage folder of its own, and images made from this machine's files.

Nothing is pulled, and no container gets a network that would need a bridge or a firewall rule.
"""

import json
import re
import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.tools import require

IMAGE = "localhost/arena-test/python:1"
"""Python as `python3` only, with pip and pytest; git, bash and some of coreutils. No Node."""
WITH_USER = "localhost/arena-test/user:1"
"""The same with `USER dev`, an ENTRYPOINT that fails, and a tool in that user's home."""

_PROGRAMS = """
    sh bash env cat cp mv rm ln ls mkdir chmod chown id sleep test true false touch head tr grep
    sed dirname uname git python3
"""
_PACKAGES = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
_UNWANTED = shutil.ignore_patterns(
    "test", "config-*", "pydoc_data", "lib2to3", "idlelib", "EXTERNALLY-MANAGED", "sitecustomize.py"
)
_PATH = "/opt/team/bin:/usr/local/bin:/usr/bin:/bin"


class Podman:
    def __init__(self, folder):
        self.folder = folder
        self.program = require("podman")
        settings = folder / "storage.conf"
        places = f'graphroot = "{folder}/graph"\nrunroot = "{folder}/run"\n'
        settings.write_text(f'[storage]\ndriver = "overlay"\n{places}')
        self.variables = {"CONTAINERS_STORAGE_CONF": str(settings)}

    def __call__(self, *arguments):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def import_folder(self, root, name, *changes):
        archive = self.folder / "image.tar"
        subprocess.run(["tar", "-cf", archive, "-C", root, "."], check=True)
        self("import", "--quiet", *(f"--change={change}" for change in changes), archive, name)
        archive.unlink()

    def derive(self, name, text, files=None, base=IMAGE, owner="0:0"):
        """An image from Dockerfile lines, which run nothing. Each of the files is executable."""
        with tempfile.TemporaryDirectory() as context:
            for path, content in (files or {}).items():
                _write(Path(context, "root", path.lstrip("/")), content)
            copy = f"COPY --chown={owner} root /\n" if files else ""
            Path(context, "Dockerfile").write_text(f"FROM {base}\n{copy}{text}\n")
            quiet = ("--quiet", "--pull=never", "--network=none", "--layers=false")
            self("build", *quiet, "--tag", name, context)
        return name

    def id_of(self, image):
        return "sha256:" + self("image", "inspect", "--format", "{{.Id}}", image)

    def leftovers(self):
        """Every container, and every image that a setup made."""
        containers = json.loads(self("ps", "--all", "--external", "--format", "json") or "[]")
        images = self("images", "--format", "{{.Repository}}:{{.Tag}}").split()
        return [each["Names"][0] for each in containers] + [i for i in images if "-setup:" in i]


@pytest.fixture(scope="session")
def podman_storage():
    # Podman refuses a long path for its run folder.
    folder = Path(tempfile.mkdtemp(prefix="podman-"))
    folder.chmod(0o755)
    podman = Podman(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_STORAGE_CONF", podman.variables["CONTAINERS_STORAGE_CONF"])
        root = root_folder(folder / "root")
        podman.import_folder(root, IMAGE, f"ENV PATH={_PATH}", "ENV TEAM=blue")
        shutil.rmtree(root)
        lines = 'USER dev\nENV PATH=/home/dev/bin:$PATH\nENTRYPOINT ["false"]'
        tool = {"/home/dev/bin/own-tool": "#!/bin/sh\necho own\n"}
        podman.derive(WITH_USER, lines, tool, owner="1000:1000")
        yield podman
        podman("rm", "--all", "--force", "--time=0")
        podman("rmi", "--all", "--force")
    subprocess.run(["umount", folder / "graph" / "overlay"], capture_output=True, check=False)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def podman(podman_storage):
    """Import it with `podman_storage`. A test that leaves a container behind fails."""
    yield podman_storage
    assert podman_storage.leftovers() == []


def root_folder(root, programs=_PROGRAMS):
    """A small Debian, from the programs and the Python of this one."""
    for name in ("bin", "lib", "lib64"):
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    for name, mode in (("tmp", 0o1777), ("root", 0o700)):
        (root / name).mkdir()
        (root / name).chmod(mode)
    for path, content in _USERS.items():
        _write(root / path.lstrip("/"), content)
    binaries = [Path("/usr/bin", name) for name in programs.split()]
    for binary in binaries:
        shutil.copy(binary, root / "usr" / "bin")
    if "python3" in programs:
        binaries += _add_python(root)
    listed = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    for library in set(re.findall(r"(/\S+) \(0x", listed)):
        (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, root / library[1:])
    _write(root / "opt/team/bin/team-tool", '#!/bin/sh\necho "team $TEAM"\n')
    return root


_USERS = {
    "/etc/passwd": "root:x:0:0::/root:/bin/sh\ndev:x:1000:1000::/home/dev:/bin/sh\n"
    "nobody:x:65534:65534::/nonexistent:/bin/sh\n",
    "/etc/group": "root:x:0:\ndev:x:1000:\nnogroup:x:65534:\n",
}


def _add_python(root):
    """Returns its extension modules."""
    library = Path("/usr/lib", Path("/usr/bin/python3").resolve().name)
    shutil.copytree(library, root / str(library)[1:], ignore=_UNWANTED)
    packages = root / "usr/lib/python3/dist-packages"
    debians = Path("/usr/lib/python3/dist-packages")
    patterns = ("pip*", "setuptools*", "pkg_resources", "_distutils_hack", "wheel*")
    for source in (path for pattern in patterns for path in debians.glob(pattern)):
        shutil.copytree(source, packages / source.name)
    for origin in (Path(find_spec(name).origin) for name in _PACKAGES):
        if origin.name == "__init__.py":
            shutil.copytree(origin.parent, packages / origin.parent.name)
        else:
            shutil.copy(origin, packages)
    for facts in Path(pytest.__file__).parents[1].glob("pluggy-*.dist-info"):
        shutil.copytree(facts, packages / facts.name)
    _write(root / "usr/bin/pytest", '#!/bin/sh\nexec python3 -m pytest "$@"\n')
    return list(library.glob("lib-dynload/*.so"))


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
