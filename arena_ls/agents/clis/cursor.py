"""Cursor's CLI, from its documentation. It has never been run against the real program."""

import json

from arena_ls.agents.adapter import Adapter, Invocation, Login, Setup, option
from arena_ls.agents.blocks import read_blocks, read_result
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.transcript import Json, Transcript


def invoke(setup: Setup) -> Invocation:
    arguments = [
        *("-p", "--force", "--trust", "--output-format", "stream-json"),
        *option("--model", setup.variant.model),
        *("--", setup.prompt),
    ]
    return Invocation(arguments, "force", prompt_on_stdin=False)


class CursorTranscript(Transcript):
    def read_record(self, record: Json) -> None:
        match record["type"].text:
            case "system":
                self.model = record["model"].text or self.model
            case "assistant":
                read_blocks(self, record)
            case "tool_call":
                self._read_call(record)
            case "result":
                read_result(self, record)

    def _read_call(self, record: Json) -> None:
        call_id = record["call_id"].text
        name = next(iter(record["tool_call"].table), "")
        call = record["tool_call"][name]
        if record["subtype"].text == "started":
            self.called(name.removesuffix("ToolCall"), call_id, call["args"].value)
        else:
            self.returned(call_id, json.dumps(call["result"].value))


ADAPTER = Adapter(
    # Its newer name is `agent`, but other products install a program of that name too.
    programs=["cursor-agent"],
    install='Install it from cursor.com/cli. If it is called `agent`, set `command = ["agent"]`.',
    tokens=False,
    login=Login(
        how="Set CURSOR_API_KEY, or run `cursor-agent login`.", variables=["CURSOR_API_KEY"]
    ),
    layout=Layout(
        own=[".cursor", ".config/cursor"],
        logins=[".config/cursor/auth.json"],
        settings=[SettingsFile(".cursor/cli-config.json", login=["authInfo"])],
        instructions=[".cursor/rules", ".cursor/skills", ".cursor/mcp.json"],
        moved_by={"CURSOR_CONFIG_DIR": ".cursor"},
    ),
    instructions=["**/AGENTS.md", "CLAUDE.md", ".cursorrules", ".cursor/rules", ".cursor/cli.json"],
    placement=Placement(
        "AGENTS.md", ["**/AGENTS.md", "CLAUDE.md", ".cursorrules", ".cursor/rules"]
    ),
    invoke=invoke,
    transcript=CursorTranscript,
)
