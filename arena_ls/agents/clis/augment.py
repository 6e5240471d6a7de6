"""Augment's Auggie, from its documentation. It has never been run against the real program."""

from arena_ls.agents.adapter import Adapter, Invocation, Login, Setup, option
from arena_ls.agents.blocks import read_result
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.transcript import Json, Transcript


def invoke(setup: Setup) -> Invocation:
    prompt = setup.folder / "prompt.txt"
    prompt.write_text(setup.prompt, encoding="utf-8", errors="replace")
    arguments = ["--print", "--output-format", "json", "--instruction-file", str(prompt)]
    arguments += option("--model", setup.variant.model)
    return Invocation(arguments, "print mode", prompt_on_stdin=False)


class AugmentTranscript(Transcript):
    def read_record(self, record: Json) -> None:
        if record["type"].text == "result":
            read_result(self, record)
            if self.finished:
                self.said(record["result"].text)


ADAPTER = Adapter(
    programs=["auggie"],
    install="Install it: npm install -g @augmentcode/auggie",
    tokens=False,
    trace="final message",
    login=Login(
        how="Run `auggie login`, or set AUGMENT_SESSION_AUTH.", variables=["AUGMENT_SESSION_AUTH"]
    ),
    layout=Layout(
        own=[".augment"],
        logins=[".augment/session.json"],
        settings=[SettingsFile(".augment/settings.json")],
        instructions=[".augment/rules", ".augment/skills"],
    ),
    instructions=["**/AGENTS.md", "**/CLAUDE.md", ".augment/rules", ".augment-guidelines"],
    placement=Placement(
        "AGENTS.md", ["**/AGENTS.md", "**/CLAUDE.md", ".augment/rules", ".augment-guidelines"]
    ),
    invoke=invoke,
    transcript=AugmentTranscript,
)
