import pickle
import subprocess
import sys

import pytest

from arena_ls.agents.registry import available, disclosure, resolve
from arena_ls.errors import ArenaError
from arena_ls.settings.project import parse_settings

SETTINGS = parse_settings("""
[agents.high]
adapter = "codex"
reasoning = "high"
provider = "gateway"

[agents.ours]
adapter = "command"
command = ["python", "my agent.py"]
pass_env = ["OUR_KEY"]
env = { MODE = "fast" }

[providers.gateway]
base_url = "https://gateway.invalid/v1"
api_key_env = "GATEWAY_KEY"
""").settings


def test_every_choice_resolves_and_pickles():
    names = [choice.name for choice in available(SETTINGS)]
    assert names[:3] == ["high", "ours", "codex"]
    assert [agent.name for agent in pickle.loads(pickle.dumps(resolve(names, SETTINGS)))] == names


def test_a_model_after_a_colon():
    plain, derived = resolve(["opencode:ollama/qwen3:8b", "high:gpt-5.5"], SETTINGS)
    assert (plain.variant.adapter, plain.variant.model) == ("opencode", "ollama/qwen3:8b")
    assert (derived.variant.model, derived.variant.reasoning) == ("gpt-5.5", "high")


@pytest.mark.parametrize(
    ("names", "advice"),
    [
        (["codx:gpt-5.5"], "Did you mean `codex:gpt-5.5`?"),
        (["claude"], "Did you mean `claude-code`?"),
        (["zzz"], "The agents are high, ours, codex"),
        (["codex:"], "needs a model's name"),
        (["noop:gpt-5.5"], "uses no model"),
        (["command"], 'adapter = "command"'),
        (["noop", "noop"], "--repeat"),
        ([], "at least one"),
    ],
)
def test_a_bad_name_gets_advice(names, advice):
    with pytest.raises(ArenaError) as error:
        resolve(names, SETTINGS)
    assert advice in str(error.value)


def test_the_user_is_told_all_that_the_repository_decides():
    assert disclosure("codex:gpt-5.5", SETTINGS) == disclosure("noop", SETTINGS) == []
    assert disclosure("high", SETTINGS) == [
        "Agent high sends your code to https://gateway.invalid/v1, with the key in GATEWAY_KEY"
    ]
    assert disclosure("ours", SETTINGS) == [
        "Agent ours runs: python 'my agent.py'",
        "Agent ours gets the host variables OUR_KEY",
        "Agent ours sets MODE=fast",
    ]


def test_the_registry_imports_no_adapter():
    code = (
        "import sys, arena_ls.agents.registry; print([m for m in sys.modules if 'ls.agents.' in m])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == "['arena_ls.agents.registry']"
