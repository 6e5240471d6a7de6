"""Adapters in other packages import these names from these modules, so none may move."""

from importlib.metadata import EntryPoint

from arena_ls.agents.registry import load_adapter

ADAPTER_PACKAGE = """
from arena_ls.agents.adapter import Adapter, Invocation, Login, Route, Setup, option
from arena_ls.agents.home import Layout, PrivateHome, SettingsFile
from arena_ls.agents.transcript import Json, Transcript
from arena_ls.results.usage import Cost, Tokens, TraceEvent
from arena_ls.settings.project import Variant


def invoke(setup: Setup) -> Invocation:
    return Invocation(option("--model", setup.variant.model), "all", prompt_on_stdin=False)


class AcmeTranscript(Transcript):
    def read_record(self, record: Json) -> None:
        self.said(record["result"].text)


ADAPTER = Adapter(
    programs=["acme"],
    install="Install it.",
    login=Login(how="Log in.", variables=["ACME_KEY"]),
    layout=Layout(own=[".acme"], logins=[".acme/key"], settings=[SettingsFile(".acme/a.json")]),
    invoke=invoke,
    transcript=AcmeTranscript,
)
"""


def test_an_adapter_written_for_the_first_release_loads(tmp_path, monkeypatch):
    (tmp_path / "acme_arena.py").write_text(ADAPTER_PACKAGE, encoding="utf-8")
    entry = EntryPoint("acme", "acme_arena:ADAPTER", "arena_ls.adapters")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("arena_ls.agents.registry.added_adapters", lambda: {"acme": entry})
    transcript = load_adapter("acme").transcript(tmp_path)
    transcript.read("stdout", '{"result": "Done."}')
    assert [event.text for event in transcript.events] == ["Done."]
