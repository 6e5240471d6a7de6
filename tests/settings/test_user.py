import pytest

from arena_ls.errors import ArenaError
from arena_ls.settings.user import command_policy, sandbox_mode, settings_file
from tests.support.repositories import write


def save(text):
    write(settings_file().parent, {settings_file().name: text})


def test_files_in_the_current_directory_relax_nothing(tmp_path, monkeypatch):
    files = {".env": "AGENTARENA_ALLOW_EVAL_IN_JUDGES=1", "settings.toml": "allow_eval = true"}
    monkeypatch.chdir(write(tmp_path, files))
    assert (command_policy().relaxations, sandbox_mode()) == ([], "auto")


def test_flags_and_settings_add_up():
    save('allow = ["docker"]\nallow_eval = true\nsandbox = "require"')
    policy = command_policy(allow=["rm"])
    assert policy.relaxations == ["--allow-eval", "--allow docker", "--allow rm"]
    assert sandbox_mode() == "require"


@pytest.mark.parametrize(
    ("name", "argv"), [("EVAL", ["node", "-e", "1"]), ("RISKY_COMMANDS", ["sed", "p"])]
)
def test_the_formats_variables_lift_their_refusal(name, argv, monkeypatch):
    monkeypatch.setenv(f"AGENTARENA_ALLOW_{name}_IN_JUDGES", "0")
    assert command_policy().refusal(argv)
    monkeypatch.setenv(f"AGENTARENA_ALLOW_{name}_IN_JUDGES", "1")
    assert not command_policy().refusal(argv)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("allow = ", "Cannot read"),
        (b"\xff", "Cannot read"),
        ('allow = "docker"', "a list of program names"),
        ('allow_eval = "false"', "true or false"),
        ('sandbox = "on"', '"require"'),
        ('sandbx = "require"', "`sandbx` is no setting"),
    ],
)
def test_a_mistake_names_the_file(text, complaint):
    save(text)
    with pytest.raises(ArenaError, match=complaint) as raised:
        sandbox_mode()
    assert str(settings_file()) in str(raised.value)
