"""`arena doctor` and `arena list-adapters`, with no real agent on PATH."""

import json
import shutil
import sys

import pytest

from tests.support.repositories import arena, commit, write
from tests.support.samples.services import free_port

pytestmark = pytest.mark.posix

CODEX = f"""#!{sys.executable}
import os, sys
with open({{log!r}}, "a") as log: print(sys.argv[1], file=log)
if sys.argv[1] == "--version": print("codex-cli 9.9.9")
if sys.argv[1] == "login": sys.exit("Not logged in")
if sys.argv[1] == "exec":
    good = os.environ["CODEX_API_KEY"] == "good-key-0123"
    print('{{{{"type": "turn.completed"}}}}' if good else
          '{{{{"type": "turn.failed", "error": {{{{"message": "status 401"}}}}}}}}')
"""
PLUGIN = """
from arena_ls.agents.adapter import Adapter, Invocation, Login
from arena_ls.agents.home.private import Layout
from arena_ls.agents.transcript import Transcript

ADAPTER = Adapter(
    programs=["codex"], install="Get it.", login=Login(how="Log in."), layout=Layout(own=[".acme"]),
    invoke=lambda setup: Invocation(["go"], "all"), transcript=Transcript, tokens=False,
)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    programs = write(tmp_path / "bin", {"codex": CODEX.format(log=str(tmp_path / "log")).encode()})
    (programs / "codex").chmod(0o755)
    (programs / "git").symlink_to(shutil.which("git"))
    commit(tmp_path / "repo", {"a": ""})
    for name in ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_HOME", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, **variables):
        env = {"PATH": str(programs), "HOME": str(tmp_path / "home"), **variables}
        return arena(*arguments, cwd=tmp_path / "repo", env=env)

    return run


def agents(result):
    return {row["agent"]: row for row in json.loads(result.stdout)["agents"]}


def test_doctor_says_what_to_do_next_and_calls_no_model(run, tmp_path):
    settings = """
        [agents.routed]
        adapter = "codex"
        provider = "p"
        [providers.p]
        base_url = "https://p.invalid"
        api_key_env = "UNSET_KEY"
    """
    write(tmp_path / "repo", {"arena.toml": settings})
    result = run("doctor", "--json")
    rows = agents(result)
    assert result.returncode == 0
    assert (rows["codex"]["state"], rows["codex"]["version"]) == ("blocked", "9.9.9")
    assert "tested with version" in rows["codex"]["message"]
    assert "codex login" in rows["codex"]["nextStep"]
    assert (rows["routed"]["state"], rows["routed"]["nextStep"]) == ("blocked", "Set UNSET_KEY.")
    assert (rows["aider"]["state"], "install" in rows["aider"]["nextStep"]) == ("missing", True)
    assert "headless" in rows["windsurf"]["message"]
    assert "exec" not in (tmp_path / "log").read_text().split()


@pytest.mark.parametrize(
    ("key", "flags", "state", "status"),
    [
        ("bad-key-01234", [], "unverified", 0),
        ("bad-key-01234", ["--probe-auth"], "blocked", 1),
        ("good-key-0123", ["--probe-auth"], "ready", 0),
    ],
)
def test_only_a_probe_makes_a_login_ready(run, key, flags, state, status):
    result = run("doctor", "--agents", "codex", *flags, CODEX_API_KEY=key)
    assert (result.stdout.splitlines()[1].split()[:2], result.returncode) == (
        ["codex", state],
        status,
    )
    assert key not in result.stdout


def test_doctor_stops_at_a_service_that_would_stop_a_run(run, tmp_path):
    pack = {
        "id": "stored",
        "title": "Store it",
        "prompt": "Keep the count in the store.",
        "services": [{"id": "store", "command": "no-such-server", "port": free_port()}],
        "judges": [{"type": "file-exists", "label": "Kept", "path": "kept"}],
    }
    write(tmp_path / "repo", {"p.taskpack.yaml": json.dumps(pack)})
    result = run("doctor", "--agents", "noop", "--task", "p.taskpack.yaml", "--sandbox", "off")
    assert result.returncode == 2
    assert "no-such-server was not found" in result.stderr


def test_doctor_says_that_a_stray_key_is_billed(run, tmp_path):
    write(tmp_path / "home", {".codex/auth.json": '{"tokens": {"refresh_token": "Old-012345"}}'})
    row = agents(run("doctor", "--agents", "codex", "--json", CODEX_API_KEY="stray-0123"))["codex"]
    instead = "your ChatGPT subscription"
    assert row["billing"] == {"kind": "api-key", "source": "CODEX_API_KEY", "insteadOf": instead}
    said = f"It will bill the API key from CODEX_API_KEY, and not {instead}."
    assert row["message"].startswith(said)


def test_opencode_is_not_left_to_choose_a_model(run, tmp_path):
    write(
        tmp_path / "repo", {"arena.toml": '[agents.o]\nadapter = "opencode"\ncommand = ["codex"]'}
    )
    rows = agents(run("doctor", "--agents", "o,o:a/b", "--json"))
    assert (rows["o"]["state"], rows["o:a/b"]["state"]) == ("blocked", "unverified")


def test_an_unknown_agent_is_an_error(run):
    result = run("doctor", "--agents", "codx")
    assert (result.returncode, "Did you mean `codex`?" in result.stderr) == (2, True)


def test_the_matrix(run):
    rows = {
        line.split()[0]: line.split()[1:]
        for line in run("list-adapters").stdout.splitlines()
        if line
    }
    assert rows["codex"][:3] == ["supported", "known", "estimated"]
    assert rows["claude-code"][:3] == ["experimental", "known", "known"]
    assert rows["windsurf"][0] == "blocked"
    assert "never run against the real program" in " ".join(rows["cursor:"])


def test_another_package_adds_adapters_and_a_broken_one_harms_no_other(run, tmp_path):
    entries = "[arena_ls.adapters]\nacme = acme:ADAPTER\nbroken = gone:ADAPTER\ncodex = gone:X\n"
    files = {"acme.py": PLUGIN, "acme-1.dist-info/entry_points.txt": entries}
    site = str(write(tmp_path / "site", {**files, "acme-1.dist-info/METADATA": "Name: acme\n"}))
    write(tmp_path / "repo", {"arena.toml": '[agents.big]\nadapter = "acme"\nmodel = "big"'})
    rows = agents(run("doctor", "--json", PYTHONPATH=site))
    assert (rows["big"]["tier"], rows["big"]["version"]) == ("custom", "9.9.9")
    assert "cannot be loaded" in rows["broken"]["message"]
    assert rows["codex"]["version"] == "9.9.9"
    listed = json.loads(run("list-adapters", "--json", PYTHONPATH=site).stdout)["adapters"]
    assert {row["name"]: row["tier"] for row in listed}.items() >= {
        ("acme", "custom"),
        ("broken", "blocked"),
    }
