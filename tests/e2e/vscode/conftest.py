"""One editor for all the tests, and the repositories that they open in it."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.agents.lab import mock_variant
from tests.support.editors.vscode import running_vscode
from tests.support.repositories import PROJECT, commit, git, write
from tests.support.samples.greeter import SLEEPER
from tests.support.samples.shop import FIXED, PACK, shop_with_history

CORE = PROJECT / "taskpacks" / "core"
OWN_REPOSITORIES = ("applying", "auditing", "instructions", "mining")
INSTALL_PYTEST = b"""
setupCommands:
  - {label: Make an environment, command: python -m venv .venv}
  - {label: Install pytest, command: python -m pip install pytest}
"""


@pytest.fixture(scope="session")
def vscode(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vscode")
    with running_vscode(folder, file="prices.py", content=FIXED) as window:
        yield window


@pytest.fixture(scope="session")
def roots(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="session")
def invoicing(roots):
    """The demo task as a user would have it: in the repository that it is about."""
    root = shutil.copytree(PROJECT / "taskpacks" / "repos" / "invoicing", roots / "invoicing")
    shutil.copytree(CORE / "failing-test-fix", root / "failing-test-fix")
    pack = (CORE / "failing-test-fix.taskpack.yaml").read_bytes()
    pack = pack.replace(b"repoSource: builtin://invoicing\n", b"") + INSTALL_PYTEST
    commit(root, {"instalments.taskpack.yaml": pack})
    return root


@pytest.fixture(scope="session")
def shop(roots):
    root = shop_with_history(roots / "my 商店 #1")
    sleeper = json.dumps(["python3", str(root / "sleeper.py")], ensure_ascii=False)
    files = {
        "discount.taskpack.yaml": f"baseCommit: {git(root, 'rev-parse', 'HEAD~')}\n{PACK}",
        "sleeper.py": SLEEPER,
        "arena.toml": f"# Our agents.\n{mock_variant('codex-mock', 'codex')}\n"
        f'[agents.sleeper]\nadapter = "command"\ncommand = {sleeper}\n',
    }
    return write(root, files)


@pytest.fixture
def window(vscode, roots, invoicing, shop):
    """One trusted workspace for all tests, with nothing open. A new window is slow to start."""
    workspace = roots / "work.code-workspace"
    if not workspace.exists():
        # A test that brings its own repository makes it in one of these.
        others = [
            write(roots / name, {".gitignore": "__pycache__/\n"}) for name in OWN_REPOSITORIES
        ]
        folders = [{"path": root.name} for root in (invoicing, shop, *others)]
        workspace.write_bytes(json.dumps({"folders": folders}).encode())
    if vscode.place != workspace:
        vscode.open(workspace)
    expect(vscode.status).to_be_visible()
    yield vscode
    vscode.tidy()


def pytest_collection_modifyitems(items):
    """The first test of test_vscode.py needs an editor that has not installed its server yet.

    test_reload.py leaves the shared window, so it comes last.
    """
    places = {"test_vscode.py": -1, "test_reload.py": 1}
    items.sort(key=lambda item: places.get(item.path.name, 0))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A failure leaves a picture of the window beside the editor's log."""
    try:
        return (yield)
    except Exception:
        folder = item.funcargs["tmp_path_factory"].getbasetemp()
        item.funcargs["vscode"].page.screenshot(path=folder / f"{item.name}.png")
        raise
