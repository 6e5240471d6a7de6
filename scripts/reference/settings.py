"""The page of arena.toml, from its models."""

from arena_ls.settings.project_model import Price, Provider, Variant
from scripts.reference.tables import described

INTRODUCTION = """\
# arena.toml

This optional file is at the top of the repository, or where `--config` says. An unknown key, or
one that the variant's adapter cannot apply, is an error. A variant's name cannot be that of an
adapter or a scripted agent, or hold a comma, a colon or a slash. [The
guide](../../guide/agents.md) has examples, and [Agents](agents.md) says what each adapter
supports."""
SECTIONS = {"[agents.NAME]": Variant, "[providers.NAME]": Provider, "[prices.MODEL]": Price}


def page():
    yield INTRODUCTION
    for heading, model in SECTIONS.items():
        yield f"## `{heading}`"
        yield from described(model)
