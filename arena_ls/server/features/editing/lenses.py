"""Code lenses, with commands that any client can send back as they are."""

from typing import TYPE_CHECKING, Any

from lsprotocol import types

from arena_ls.server.documents import Document
from arena_ls.server.server import Server

if TYPE_CHECKING:
    from arena_ls.authoring.run_feedback.lenses import Lens

_COMMAND_BY_KIND = {"mutate": "prove", "survivors": "showSurvivors"}
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md")


def register(server: Server) -> None:
    # A request can overtake its document's opening, and the client would not ask again.
    asked_too_soon: set[str] = set()

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        if server.documents.get(params.text_document.uri) is None:
            asked_too_soon.add(params.text_document.uri)
        if (shown := server.documents.get(params.text_document.uri)) and _is_instructions(shown):
            return [_instructions_lens(shown)]
        document = server.documents.pack(params.text_document.uri)
        if document is None or document.path is None:
            return []
        from arena_ls.authoring.run_feedback.lenses import lenses

        job = next((job.id for job in server.jobs if document.path in job.packs), None)
        found = lenses(server.results.matched(document), busy=job is not None)
        return [_to_code_lens(server, document, lens, job) for lens in found]

    def ask_again(_: object) -> None:
        workspace = server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)

    def on_open(document: Document) -> None:
        if document.uri in asked_too_soon:
            asked_too_soon.remove(document.uri)
            ask_again(document)

    server.document_changed.connect(on_open)
    server.results.changed.connect(ask_again)
    server.jobs_changed.connect(ask_again)


def _is_instructions(document: Document) -> bool:
    return document.path is not None and document.name in _INSTRUCTION_FILES


def _instructions_lens(document: Document) -> types.CodeLens:
    command = types.Command(
        title="Compare with the committed version",
        command="arena.compareInstructions",
        arguments=[{"uri": document.uri}],
    )
    return types.CodeLens(document.lines.range(0, 0), command, {"kind": "instructions"})


def _to_code_lens(
    server: Server, document: Document, lens: "Lens", job: str | None
) -> types.CodeLens:
    about: dict[str, Any] = {"kind": lens.kind}
    if lens.judge:
        about["judge"] = lens.judge
    last = server.results.of(document).last_run
    if last and lens.kind in ("ranking", "verdicts"):
        about["run"] = str(last.folder)

    argument: dict[str, Any] = {"uri": document.uri}
    if document.path and (repo := server.results.repo_of(document.path)):
        argument["repo"] = str(repo)
    arguments = {
        "run": argument,
        "prove": argument,
        "mutate": argument | {"mutate": True},
        "improve": argument,
        "survivors": argument,
        "judge": argument | {"id": lens.judge},
        "cancel": {"job": job},
    }
    if last:
        of_run = {"run": last.folder.as_uri()}
        arguments |= dict.fromkeys(("resume", "extend", "rerun", "rejudge"), of_run)
    if lens.kind in arguments:
        name = f"arena.{_COMMAND_BY_KIND.get(lens.kind, lens.kind)}"
        command = types.Command(title=lens.title, command=name, arguments=[arguments[lens.kind]])
    else:
        command = types.Command(title=lens.title, command="")
    where = document.lines.range(lens.offset, lens.offset)
    return types.CodeLens(range=where, command=command, data=about)
