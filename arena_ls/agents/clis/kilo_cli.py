"""Kilo CLI, a fork of OpenCode."""

from dataclasses import replace
from functools import partial

from arena_ls.agents.adapter import Adapter, Invocation, Login, Setup
from arena_ls.agents.clis import opencode


def invoke(setup: Setup) -> Invocation:
    invocation = opencode.invoke("kilo", setup)
    # A daemon that the user started would do the work outside the trial.
    env = {"KILO_NO_DAEMON": "1", "KILO_DISABLE_SESSION_INGEST": "1", **invocation.env}
    env |= {"KILO_TELEMETRY_LEVEL": "off"} if setup.sealed else {}
    return replace(invocation, env=env)


ADAPTER = Adapter(
    programs=["kilo", "kilocode"],
    install="Install it: npm install -g @kilocode/cli",
    tested_version="7.7.7",
    cost=True,
    login=Login(
        how="Run `kilo auth login`, or set the key of the model's provider.",
        variables=["KILO_API_KEY", *opencode.PROVIDER_KEYS],
        related=["KILO_ORG_ID", "GOOGLE_GENERATIVE_AI_API_KEY"],
        needs=opencode.needs,
        account=partial(opencode.account, "kilo"),
    ),
    layout=opencode.layout("kilo", ".kilocode", ".local/state/kilo-sandbox-policy"),
    instructions=[*opencode.repository_files("kilo"), ".kilocode/rules", ".kilocode/skills"],
    litter=[*opencode.litter("kilo"), *opencode.litter("kilocode")],
    needs_model=True,
    placement=opencode.placement(".kilo/rules", ".kilocode/rules", ".kilocoderules"),
    seals=True,
    invoke=invoke,
    transcript=opencode.OpenCodeTranscript,
)
