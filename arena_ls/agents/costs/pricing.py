"""A cost from what the agent reported, the user's prices, or the provider's list prices."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from arena_ls.results.usage import Cost, Quality, Tokens
from arena_ls.settings.project import Price, ProjectSettings

if TYPE_CHECKING:
    from genai_prices.types import MatchLogic, ModelInfo

_RELEASE = re.compile(r"[-@](latest|20\d\d-?\d\d-?\d\d)$")


def cost_of(
    usd: float | None,
    tokens: Tokens,
    settings: ProjectSettings,
    *,
    asked_for: str | None,
    reported: str | None,
) -> Cost:
    """`asked_for` is the variant's model, and `reported` the one that the agent says it used."""
    # A CLI that has no price for its model reports 0.
    if usd:
        quality: Quality = "estimated" if tokens.quality == "estimated" else "known"
        return Cost(usd=round(usd, 10), quality=quality)
    if tokens.input is None or tokens.output is None:
        return Cost()
    price = settings.price(asked_for, reported) or list_price(reported or asked_for or "")
    if price is None:
        return Cost()
    rates = (
        (tokens.input, price.input),
        (tokens.cache_read, price.input if price.cache_read is None else price.cache_read),
        (tokens.cache_write, price.input if price.cache_write is None else price.cache_write),
        (tokens.output, price.output),
    )
    usd = sum((count or 0) * rate for count, rate in rates) / 1_000_000
    return Cost(usd=round(usd, 10), quality="estimated")


def list_price(model: str) -> Price | None:
    """From the data that genai-prices bundles. `model` may start with `PROVIDER/`."""
    from genai_prices.types import TieredPrices

    known = _find(model.lower())
    if known is None:
        return None
    prices = known.get_prices(datetime.now(UTC))
    rates = {}
    for bucket in Price.model_fields:
        # A higher tier is for one long request, and a trial's counts add up many requests.
        rate = getattr(prices, f"{bucket}_mtok")
        if rate is not None:
            rates[bucket] = float(rate.base if isinstance(rate, TieredPrices) else rate)
    return Price(**rates) if rates.get("input") and rates.get("output") else None


def _find(model: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    provider, _, name = model.partition("/") if "/" in model else (None, "", model)
    try:
        _, known = get_snapshot().find_provider_model(name, None, provider, None)
    except LookupError:
        return None
    # The library also matches on a prefix, and would price `gemini-2.5-pro-max` as the Pro.
    names = {_undated(each) for each in (known.id, *_spelt_out(known.match))}
    return known if _undated(name) in names else None


def _spelt_out(match: "MatchLogic") -> Iterator[str]:
    from genai_prices.types import ClauseEquals, ClauseOr, ClauseStartsWith

    if isinstance(match, ClauseOr):
        for clause in match.or_:
            yield from _spelt_out(clause)
    elif isinstance(match, ClauseEquals):
        yield match.equals
    elif isinstance(match, ClauseStartsWith):
        yield match.starts_with


def _undated(name: str) -> str:
    return _RELEASE.sub("", name.lower()).replace(".", "-")
