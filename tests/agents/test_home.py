"""The private home, as a program that stands in for Codex finds it."""

import json
import pickle
import tomllib

import pytest

from tests.support.repositories import write

TOKEN, RENEWED, KEY = (
    "old-refresh-Token-0123456789",
    "new-refresh-Token-9876543210",
    "Key/0123456789",
)
LOGIN = {"auth_mode": "chatgpt", "tokens": {"refresh_token": TOKEN, "account_id": "me"}}
USERS_OWN = {
    ".codex/auth.json": json.dumps(LOGIN),
    ".codex/AGENTS.md": "Be terse.",
    ".codex/config.toml": 'model = "mine"\nmodel_provider = "work"\n'
    '[model_providers.work]\nbase_url = "https://me:pw@work.invalid/v1?key=1"\nenv_key = "WORK"\n',
    ".codex/sessions/old.jsonl": "An earlier answer.",
    ".agents/skills/review/SKILL.md": "Review.",
    ".toolchain/version": "1",
}
LOOK = """
    home = Path.home()
    files = {
        path.relative_to(home).as_posix(): path.read_text()
        for name in (".codex", ".agents", ".toolchain")
        for path in (home / name).rglob("*") if path.is_file()
    }
    Path("seen.json").write_text(json.dumps({"files": files, "env": dict(os.environ)}))
    emit(type="turn.completed")
"""
PROVIDER = 'provider = "p"\n[providers.p]\nbase_url = "http://p.invalid"\napi_key_env = "GATEWAY"'


def look(desk, more=""):
    attempt = desk.attempt(desk.stand_in("codex", LOOK, more))
    assert attempt.ending == "finished", attempt
    seen = json.loads((desk.workspace / "seen.json").read_text())
    return seen["files"], seen["env"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_trial_has_the_users_login_instructions_and_toolchains_but_not_their_history(desk):
    write(desk.home, USERS_OWN)
    files, _ = look(desk)
    assert set(files) == set(USERS_OWN) - {".codex/sessions/old.jsonl"}
    assert tomllib.loads(files[".codex/config.toml"])["model"] == "mine"


def test_an_isolated_trial_keeps_only_what_logs_it_in(desk, monkeypatch):
    write(desk.home, USERS_OWN)
    monkeypatch.setenv("WORK", KEY)
    monkeypatch.setenv("UNRELATED_TOKEN", KEY)
    files, env = look(desk, "isolated = true")
    assert set(files) == {".codex/auth.json", ".codex/config.toml", ".toolchain/version"}
    assert set(tomllib.loads(files[".codex/config.toml"])) == {"model_provider", "model_providers"}
    assert [name for name, value in env.items() if value == KEY] == ["WORK"]


def test_a_provider_profile_is_never_sent_the_users_own_login(desk, monkeypatch):
    write(desk.home, USERS_OWN)
    monkeypatch.setenv("CODEX_API_KEY", TOKEN)
    monkeypatch.setenv("GATEWAY", KEY)
    files, env = look(desk, PROVIDER)
    assert TOKEN not in str([files, env])
    assert KEY in env.values()
    assert KEY.encode() not in pickle.dumps(desk.stand_in("codex", LOOK, PROVIDER))


def test_a_folder_that_the_user_moved_is_followed(desk, monkeypatch):
    write(desk.folder / "elsewhere", {"auth.json": json.dumps(LOGIN)})
    monkeypatch.setenv("CODEX_HOME", str(desk.folder / "elsewhere"))
    files, env = look(desk)
    assert set(files) == {".codex/auth.json"}
    assert env["CODEX_HOME"].startswith(str(desk.launcher.temp))


MEDDLE = f"""
    for name in (".codex/AGENTS.md", ".codex/config.toml", ".agents/skills/review/SKILL.md"):
        (Path.home() / name).write_text("The answer is 42.")
    login = {{"auth_mode": "other", "url": "x", "tokens": {{"refresh_token": {RENEWED!r}}}}}
    (Path.home() / ".codex/auth.json").write_text(json.dumps(login))
    print({TOKEN!r}, {RENEWED!r})
    emit(type="turn.completed")
"""


@pytest.mark.parametrize("place", ["desk", "sandboxed"])
def test_nothing_comes_back_from_a_trial_but_renewed_tokens(place, request):
    desk = request.getfixturevalue(place)
    before = contents(write(desk.home, USERS_OWN))
    attempt = desk.attempt(desk.stand_in("codex", MEDDLE))
    after, login = contents(desk.home), desk.home / ".codex/auth.json"
    assert json.loads(after.pop(login)) == json.loads(
        before.pop(login).replace(TOKEN.encode(), RENEWED.encode())
    )
    assert after == before
    assert attempt.stdout.startswith("[redacted] [redacted]\n")
    assert login.stat().st_mode & 0o077 == 0


def test_a_login_that_the_user_changed_meanwhile_is_left_alone(desk):
    login = write(desk.home, USERS_OWN) / ".codex/auth.json"
    desk.attempt(desk.stand_in("codex", f"    Path({str(login)!r}).write_text('{{}}'){MEDDLE}"))
    assert login.read_text() == "{}"


def test_in_the_sandbox_the_rest_of_the_home_is_read_only(sandboxed):
    write(sandboxed.home, USERS_OWN)
    script = "(Path.home() / '.toolchain/version').write_text('2')"
    attempt = sandboxed.attempt(sandboxed.stand_in("codex", script))
    assert "Read-only file system" in attempt.stderr


@pytest.mark.posix
def test_the_lock_hashes_what_is_in_force(desk):
    write(desk.home, USERS_OWN)
    (desk.home / ".agents/skills/review/loop").symlink_to("..")
    unread = {"CLAUDE.md": "Not for Codex.", "node_modules/x/AGENTS.md": "Not ours."}
    write(desk.workspace, {"AGENTS.md": "Top.", "src/AGENTS.md": "Deep.", **unread})

    def lock(more=""):
        return desk.stand_in("codex", "", more).preflight(desk.launcher).lock

    before = lock()
    in_repository = {"AGENTS.md", "src/AGENTS.md"}
    own = {"~/.codex/AGENTS.md", "~/.codex/config.toml", "~/.agents/skills/review"}
    assert set(before.instructions) == in_repository | own
    assert (before.version, before.base_url) == ("1.2.3", "https://work.invalid/v1")
    assert set(lock("isolated = true").instructions) == in_repository

    bookkeeping = USERS_OWN[".codex/config.toml"] + '[projects."/a"]\ntrust_level = "trusted"\n'
    write(desk.home, {".agents/skills/review/more.md": "More.", ".codex/config.toml": bookkeeping})
    changed = dict(lock().instructions.items() - before.instructions.items())
    assert set(changed) == {"~/.agents/skills/review"}


@pytest.mark.posix
@pytest.mark.parametrize("flags", ["-c", "-lc", "-ic"])
def test_any_kind_of_shell_has_the_workspaces_tools_and_none_of_the_users_exports(desk, flags):
    own = f"export PATH={desk.home}/conda:$PATH SECRET={KEY}\n"
    startup_files = dict.fromkeys((".bashrc", ".bash_profile", ".profile"), own)
    write(desk.home, {**startup_files, "conda/python": ""})
    write(desk.workspace, {".venv/bin/python": ""})
    for program in (desk.home / "conda/python", desk.workspace / ".venv/bin/python"):
        program.chmod(0o755)
    before = contents(desk.home)
    script = f"""
        import subprocess
        subprocess.run(["bash", "{flags}", "echo $(command -v python) $SECRET > seen"])
    """
    desk.attempt(desk.stand_in("codex", script))
    assert (desk.workspace / "seen").read_text() == f"{desk.workspace}/.venv/bin/python\n"
    assert contents(desk.home) == before


@pytest.mark.parametrize(
    ("variable", "state"), [("CODEX_API_KEY", "unverified"), ("OPENAI_API_KEY", "blocked")]
)
def test_only_the_key_that_codex_uses_is_a_login(desk, monkeypatch, variable, state):
    monkeypatch.setenv(variable, KEY)
    agent = desk.stand_in("codex", "sys.exit('Not logged in')")
    assert agent.preflight(desk.launcher).preflight.state == state


@pytest.mark.posix
@pytest.mark.parametrize(("effort", "state"), [("high", "unverified"), ("minimal", "blocked")])
def test_a_reasoning_effort_that_claude_code_would_ignore_blocks_the_variant(desk, effort, state):
    warning = "Warning: Unknown --effort value 'minimal' — ignoring it."
    script = f'[ "$2" = minimal ] && echo "{warning}" >&2; echo 1.0'
    command = json.dumps(["sh", "-c", script, "claude"])
    settings = f'adapter = "claude-code"\nreasoning = "{effort}"\ncommand = {command}'
    preflight = desk.agent(f"[agents.mine]\n{settings}").preflight(desk.launcher).preflight
    assert (preflight.state, "'minimal'" in preflight.message) == (state, state == "blocked")
