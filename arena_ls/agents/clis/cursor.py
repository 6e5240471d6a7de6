"""Cursor's CLI, from its documentation. It has never been run against the real program."""

import json
import re

from arena_ls.agents.adapter import Adapter, Invocation, Login, Setup, option
from arena_ls.agents.blocks import read_blocks, read_result
from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.failures import classify
from arena_ls.agents.home import Layout, SettingsFile
from arena_ls.agents.transcript import Json, Transcript

# Its bundle is minified, so the class of an error may be one letter.
_ERROR = re.compile(r"\W*(\w*error|fatal|\w)\s*:", re.IGNORECASE)
_NOT_A_CAUSE = re.compile(r"\s|$|\(node:|warning|Node\.js v|.{1000}", re.IGNORECASE)


def invoke(setup: Setup) -> Invocation:
    arguments = [
        *("-p", "--force", "--trust", "--output-format", "stream-json"),
        *option("--model", setup.variant.model),
        *("--", setup.prompt),
    ]
    return Invocation(arguments, "force", prompt_on_stdin=False)


class CursorTranscript(Transcript):
    shows_first_answer = True
    _last_error = _last_line = ""
    """On stderr, since the last record that showed the agent at work."""

    def read_record(self, record: Json) -> None:
        if record["type"].text in ("assistant", "tool_call"):
            self._last_error = self._last_line = ""
        match record["type"].text:
            case "system":
                self.model = record["model"].text or self.model
            case "assistant":
                read_blocks(self, record)
            case "thinking":
                self.good_response()
            case "tool_call":
                self._read_call(record)
            case "result":
                read_result(self, record)

    def read_log(self, line: str) -> None:
        if not _NOT_A_CAUSE.match(line):
            self._last_line = line
            self._last_error = line if _ERROR.match(line) else self._last_error

    def close(self, exit_code: int | None) -> None:
        """When it fails, it gives the cause on stderr, and may print no result."""
        cause = self._last_error or self._last_line
        if exit_code and not self.failure and classify(cause):
            self.failed(cause)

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
