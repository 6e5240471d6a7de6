"""Real package managers install in setup, and a later judge finds what they installed.

The packages come from folders that the tests make, so nothing is downloaded.
"""

import os
import shlex
import sys
import tarfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena_ls.ecosystems.go.recipes import recipes
from arena_ls.execution.process.command import Command
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.testbed import prepare_testbed
from arena_ls.scaffold.tree import tree_of
from arena_ls.system.files import remove_tree
from tests.support.launchers import make_launcher
from tests.support.repositories import BIN, commit, write
from tests.support.tools import require

both_ways = pytest.mark.parametrize("mode", ["off", "sandboxed"])
GREET = "python -c 'import greeter, os; print(os.stat(greeter.__file__).st_nlink)'"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")))
    for name in ("CARGO_HOME", "GOPATH", "GOMODCACHE", "npm_config_cache"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def on_path(monkeypatch):
    return lambda folder: monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def wheels(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("wheels")
    files = {
        "greeter.py": "",
        "greeter-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeter\nVersion: 1\n",
        "greeter-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "greeter-1.dist-info/RECORD": "",
    }
    zip_up(folder / "greeter-1-py3-none-any.whl", files)
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        monkeypatch.setenv(name, str(folder))


def zip_up(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def output(launcher, text, **options):
    done = launcher.run(Command(shlex.split(text), **options))
    assert done.exit_code == 0, done.stdout + done.stderr
    return done.stdout.strip()


def set_up(launcher, *steps):
    for step in steps:
        output(launcher, step, network=True)
    remove_tree(launcher.temp)


@both_ways
def test_pip_in_a_virtual_environment(home, wheels, mode):
    launcher = make_launcher(home, mode)
    set_up(launcher, "python3 -m venv .venv", "pip install --no-index greeter")
    assert output(launcher, GREET) == "1"


def test_pip_without_one_keeps_to_the_workspace_and_sees_the_users_site(home, wheels, monkeypatch):
    outside_our_environment = [entry for entry in os.get_exec_path() if Path(entry) != BIN]
    monkeypatch.setenv("PATH", os.pathsep.join(outside_our_environment))
    launcher = make_launcher(home, "sandboxed")
    site = output(launcher, "python -c 'import site; print(site.getusersitepackages())'")
    write(Path(site), {"users_own.py": ""})
    set_up(launcher, "pip install --no-index --break-system-packages greeter")
    found = output(launcher, "python -c 'import greeter, users_own; print(greeter.__file__)'")
    assert Path(found).is_relative_to(launcher.root)


@both_ways
def test_uv_copies_from_its_cache(home, wheels, on_path, mode):
    on_path(BIN)
    launcher = make_launcher(home, mode)
    project = '[project]\nname = "app"\nversion = "1"\ndependencies = ["greeter"]\n'
    write(launcher.root, {"pyproject.toml": project})
    output(launcher, f"uv sync --no-index --python {sys.executable}", network=True)
    assert output(launcher, GREET) == "1"
    if mode == "sandboxed":
        remove_tree(launcher.temp)
        assert output(launcher, f"uv run {GREET}") == "1"


@both_ways
@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_node_packages_are_copies(home, on_path, mode, manager):
    on_path(require(manager, "test-runners/node_modules/.bin").parent)
    launcher = make_launcher(home, mode)
    manifest = '{"name": "greeter", "version": "1.0.0"}'
    write(home, {"package/package.json": manifest, "package/index.js": ""})
    with tarfile.open(launcher.root / "greeter.tgz", "w:gz") as archive:
        archive.add(home / "package", "package")
    write(launcher.root, {"package.json": '{"dependencies": {"greeter": "file:greeter.tgz"}}'})
    write(home, {".npmrc": "update-notifier=false\naudit=false\n"})
    set_up(launcher, f"{manager} install --offline")
    assert output(launcher, "node -p 'fs.statSync(require.resolve(`greeter`)).nlink'") == "1"


@pytest.fixture
def go_proxy(home, on_path, monkeypatch):
    on_path(require("go", "go/bin").parent)
    manifest, versions = "module example.invalid/greeter\n", "proxy/example.invalid/greeter/@v"
    write(home, {f"{versions}/v1.0.0.mod": manifest, f"{versions}/list": "v1.0.0\n"})
    write(home, {f"{versions}/v1.0.0.info": '{"Version": "v1.0.0"}'})
    files = {"go.mod": manifest, "a.go": "package   greeter\n"}
    prefixed = {f"example.invalid/greeter@v1.0.0/{name}": text for name, text in files.items()}
    zip_up(home / versions / "v1.0.0.zip", prefixed)
    monkeypatch.setenv("GOPROXY", (home / "proxy").as_uri())
    monkeypatch.setenv("GOSUMDB", "off")


def test_an_old_go_commit_is_compiled_once_and_its_modules_are_kept(home, go_proxy, project):
    source = 'package app\n\nimport _ "example.invalid/greeter"\n'
    manifest = "module app\ngo 1.12\nrequire example.invalid/greeter v1.0.0\n"
    # It has no go.sum, and today's vet rejects its test.
    test = 'package app\nimport "testing"\nfunc TestIt(t *testing.T) { t.Logf("%d", "a") }\n'
    base = commit(project.root, {"go.mod": manifest, "app.go": source, "app_test.go": test})
    with tree_of(project.root, base) as tree:
        host = SimpleNamespace(has=lambda program: True, version=lambda program: None)
        best, completing = recipes(tree, host)

    def run_twice(recipe):
        judge = {"id": "tests", "label": "T", "type": "command", "command": recipe.tests.command}
        steps = [{"label": step.label, "command": step.command} for step in recipe.setup]
        packs = [project.pack(judge, setupCommands=steps)]
        with (
            frozen_tasks(packs, project.options("require"), Observer()) as [frozen],
            prepare_testbed(frozen.task, frozen.guards, Observer()) as testbed,
        ):
            for _ in range(2):
                done = testbed.launcher.run(Command([*shlex.split(judge["command"]), "-x"]))
                assert done.exit_code == 0, done.stdout + done.stderr
                assert "/link " in done.stderr
                assert "-p testing " not in done.stderr
                output(testbed.launcher, "go clean -cache")
                testbed.restore()
            return (testbed.workspace.root / "go.sum").read_text()

    commit(project.root, {"go.sum": run_twice(completing)})
    remove_tree(home / "proxy")
    run_twice(best)


@pytest.mark.parametrize("fetched_by", ["setup", "the user"])
def test_go_modules_reach_a_judge(home, go_proxy, fetched_by):
    launcher = make_launcher(home, "sandboxed")
    source = 'package app\n\nimport _ "example.invalid/greeter"\n'
    write(launcher.root, {"go.mod": "module app\ngo 1.21\n", "app.go": source})
    set_up(launcher if fetched_by == "setup" else make_launcher(home), "go mod tidy")
    remove_tree(home / "proxy")
    output(launcher, "go build ./...")
    assert output(launcher, "gofmt -l .") == ""


@pytest.mark.parametrize("fetched_by", ["setup", "the user"])
def test_cargo_dependencies_reach_a_judge(home, fetched_by):
    require("cargo")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    commit(home / "greeter", {"Cargo.toml": package.format("greeter"), "src/lib.rs": ""})
    dependency = f'[dependencies]\ngreeter = {{ git = "{(home / "greeter").as_uri()}" }}\n'
    launcher = make_launcher(home, "sandboxed")
    files = {"Cargo.toml": package.format("app") + dependency, "src/lib.rs": "pub use greeter;"}
    write(launcher.root, files)
    set_up(launcher if fetched_by == "setup" else make_launcher(home), "cargo fetch")
    remove_tree(home / "greeter")
    output(launcher, "cargo check")
    assert (home / ".cargo/git").exists() == (fetched_by == "the user")
