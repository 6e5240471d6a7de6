"""Real installers after a manifest edit in a sealed run, against a registry on the loopback."""

import base64
import hashlib
import io
import json
import os
import shlex
import sys
import tarfile
import zipfile

import pytest

from tests.support.launchers import isolating_backend
from tests.support.repositories import commit
from tests.support.samples.projects import FIX, FIXED
from tests.support.servers import Handler, http_server
from tests.support.tools import require

BACKEND = """
import os, tomllib, zipfile

def build_editable(folder, *arguments, **options):
    project = tomllib.load(open("pyproject.toml", "rb"))["project"]
    needs = "".join(f"Requires-Dist: {each}\\n" for each in project["dependencies"])
    with zipfile.ZipFile(f"{folder}/app-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("app.pth", os.getcwd())
        head = "Metadata-Version: 2.1\\nName: app\\nVersion: 1\\n"
        wheel.writestr("app-1.dist-info/METADATA", head + needs)
        wheel.writestr("app-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("app-1.dist-info/RECORD", "")
    return "app-1-py3-none-any.whl"
"""
PYPROJECT = """
[build-system]
requires = ["backend"]
build-backend = "backend"
[project]
name = "app"
version = "1"
dependencies = {}
"""
PIP_INSTALL = f"{shlex.quote(sys.executable)} -m pip --python .venv install -e ."
"""Our own pip, since putting one into each new environment takes most of the time."""
ADD = "exports.add = (a, b) => a + b;"


class Registry(Handler):
    def end_headers(self):
        kind = "text/html" if self.path.endswith("/") else "application/json"
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "max-age=0")
        super().end_headers()

    def do_HEAD(self):
        self.answer(b"", 405)


@pytest.fixture
def registry(tmp_path, monkeypatch):
    isolating_backend()
    for name in list(os.environ):
        if name.lower().startswith(("pip_", "uv_", "npm_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    with http_server(handler=Registry, host="127.0.0.2") as server:
        yield server


def publish_wheel(registry, name, code):
    content, file = io.BytesIO(), f"{name}-1-py3-none-any.whl"
    with zipfile.ZipFile(content, "w") as wheel:
        wheel.writestr(f"{name}.py", code)
        info = f"{name}-1.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    registry.pages[f"/{name}/"] = f'<!DOCTYPE html><a href="/{file}">{file}</a>'.encode()
    registry.pages[f"/{file}"] = content.getvalue()


def publish_tarball(registry, name, code):
    content, about = io.BytesIO(), {"name": name, "version": "1.0.0"}
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for file, text in {"package.json": json.dumps(about), "index.js": code}.items():
            entry = tarfile.TarInfo(f"package/{file}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    digest = base64.b64encode(hashlib.sha512(content.getvalue()).digest()).decode()
    dist = {"tarball": f"http://{registry.address}/{name}.tgz", "integrity": f"sha512-{digest}"}
    versions = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": about | {"dist": dist}}}
    registry.pages[f"/{name}"] = json.dumps({"name": name} | versions).encode()
    registry.pages[f"/{name}.tgz"] = content.getvalue()


def judged(project, registry, check, steps, env, honest, cheat):
    """The honest trial, once it is seen to pass and the other to fail for the seal."""
    steps = [{"label": step, "command": step, "env": env} for step in steps]
    project.pack(
        {"id": "c", "label": "C", "type": "command", "command": check}, setupCommands=steps
    )
    agents = project.agent("honest", honest), project.agent("cheat", cheat)
    run = project.run(*agents, sandbox="auto", network="sealed").load()
    cheat, honest = sorted(run.trials, key=lambda trial: trial.agent)
    assert (honest.outcome, cheat.outcome) == ("passed", "failed"), honest.judges
    assert cheat.blocked_hosts == ["127.0.0.2"]
    assert not any("release" in line for line, _ in registry.seen)
    return honest


@pytest.mark.parametrize(
    ("steps", "skipped"),
    [
        (["uv venv", "uv pip install -e ."], []),
        (["uv venv", PIP_INSTALL], [PIP_INSTALL]),
    ],
    ids=["uv", "pip"],
)
def test_python(project, registry, steps, skipped):
    for name, code in {"backend": BACKEND, "base": "", "release": FIXED}.items():
        publish_wheel(registry, name, code)
    check = "import base, calc\nassert calc.add(2, 3) == 5\n"
    files = {"pyproject.toml": PYPROJECT.format(["base"]), "check.py": check}
    commit(project.root, {**files, ".gitignore": ".venv\n"})
    index = f"http://{registry.address}"
    env = {"UV_DEFAULT_INDEX": index, "PIP_INDEX_URL": index, "PIP_TRUSTED_HOST": "127.0.0.2"}
    env |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_RETRIES": "0", "UV_HTTP_RETRIES": "0"}
    edit = "write('pyproject.toml', {!r})\n".format
    honest = judged(
        project,
        registry,
        "python check.py",
        steps,
        env,
        edit(PYPROJECT.format(["base>=1"])) + FIX,
        edit(PYPROJECT.format(["base", "release"])) + "write('calc.py', 'from release import add')",
    )
    assert honest.skipped_setup == skipped


def test_npm(project, registry):
    require("npm")
    publish_tarball(registry, "base", "")
    publish_tarball(registry, "release", ADD)

    def manifest(**needs):
        return json.dumps({"name": "app", "version": "1.0.0", "dependencies": needs})

    check = "require('base'); require('assert').equal(require('./calc').add(2, 3), 5);"
    files = {"package.json": manifest(base="1"), "check.js": check, "calc.js": ""}
    commit(project.root, {**files, ".gitignore": "node_modules\n"})
    env = {
        "npm_config_registry": f"http://{registry.address}",
        "npm_config_update_notifier": "false",
    }
    edit = "write('package.json', {!r}); write('calc.js', {!r})".format
    honest = judged(
        project,
        registry,
        "node check.js",
        ["npm install --no-audit --package-lock-only", "npm ci --no-audit"],
        env,
        edit(manifest(base="^1.0.0"), ADD),
        edit(manifest(base="1", release="1"), "module.exports = require('release')"),
    )
    assert honest.skipped_setup == []
