import json
import sys

import pytest

from arena_ls.agents.costs.pricing import cost_of, list_price
from arena_ls.results.usage import Cost, Tokens
from arena_ls.settings.project import Price, ProjectSettings

SONNET = Price(input=3, output=15, cache_read=0.3, cache_write=3.75)


@pytest.mark.parametrize(
    "model",
    [
        "claude-sonnet-4-5",
        "Claude-Sonnet-4.5",
        "claude-sonnet-4-5-20250929",
        "anthropic/claude-sonnet-4-5",
    ],
)
def test_a_model_is_known_by_its_usual_spellings(model):
    assert list_price(model) == SONNET


@pytest.mark.parametrize(
    "model",
    [
        *("", "/", "mock-model", "sonnet", "claude-sonnet-4-55", "claude-sonnet-4-5-distilled"),
        *("my-claude-sonnet-4-5", "gemini-2.5-pro-max", "gpt-5-nano-ours", "ollama/gpt-5.5"),
    ],
)
def test_a_name_that_only_resembles_a_known_model_has_no_price(model):
    assert list_price(model) is None


def test_each_bucket_has_its_rate_and_a_long_trial_is_not_one_long_request():
    tokens = Tokens(input=10**6, cache_read=10**7, cache_write=10**6, output=10**5, quality="known")

    def cost(reported, **prices):
        settings = ProjectSettings(prices=prices)
        return cost_of(None, tokens, settings, asked_for="claude-sonnet-4-5", reported=reported)

    assert cost(None) == Cost(usd=3 + 3 + 3.75 + 1.5, quality="estimated")
    assert cost("routed-elsewhere") == Cost()
    assert cost(None, **{"claude-sonnet-4-5": Price(input=1, output=0)}).usd == 12


def reporting(desk, content):
    (desk.checkout / "usage").write_bytes(content)
    command = ["sh", "-c", f'cp "{desk.checkout}/usage" "$ARENA_USAGE_FILE"']
    return desk.attempt(
        desk.agent(f'[agents.mine]\nadapter = "command"\ncommand = {json.dumps(command)}')
    )


@pytest.mark.skipif(sys.platform == "win32", reason="It uses sh.")
class TestTheUsageFile:
    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_tokens_are_priced_by_the_model_that_it_names(self, desk, encoding):
        usage = '{"input": 1000, "cacheRead": 1e4, "output": 100, "model": "claude-sonnet-4-5"}\r\n'
        attempt = reporting(desk, usage.encode(encoding))
        assert attempt.tokens == Tokens(input=1000, cache_read=10000, output=100, quality="known")
        assert attempt.cost == Cost(usd=0.0075, quality="estimated")
        assert attempt.model == "claude-sonnet-4-5"

    @pytest.mark.parametrize(
        ("usage", "cost"),
        [
            ('{"usd": 0.25}', Cost(usd=0.25, quality="known")),
            ("{}", Cost()),
            ('{"input": 0, "output": 0, "usd": 0, "model": "gpt-5.5"}', Cost()),
            ('{"input": 500, "model": "gpt-5.5"}', Cost()),
        ],
    )
    def test_what_is_left_out_is_not_zero(self, desk, usage, cost):
        attempt = reporting(desk, usage.encode())
        assert (attempt.cost, attempt.usage_problem) == (cost, "")
        assert attempt.tokens.quality != "known"

    @pytest.mark.parametrize(
        ("usage", "cause"),
        [
            ("", "it is empty"),
            ("[1]", "not one JSON object"),
            ('{"usd": 1}\n{"usd": 2}', "not one JSON object"),
            ('{"usd": "1"}', "`usd` must be"),
            ('{"usd": NaN}', "`usd` must be"),
            ('{"input": -1, "usd": 1}', "`input` must be"),
            ('{"input": 1.5}', "`input` must be"),
            ('{"output": true}', "`output` must be"),
            ('{"input": 1, "output": 1, "cached": 9}', "`cached` is not one of its keys"),
        ],
    )
    def test_bad_content_is_named_and_costs_the_agent_nothing(self, desk, usage, cause):
        attempt = reporting(desk, usage.encode())
        assert (attempt.ending, attempt.message) == ("finished", "")
        assert (attempt.tokens, attempt.cost) == (Tokens(), Cost())
        assert cause in attempt.usage_problem
