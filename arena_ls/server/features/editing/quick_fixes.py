"""Offers the fixes of the findings under the cursor."""

from typing import TYPE_CHECKING

from lsprotocol import types

from arena_ls.pack.findings import Finding
from arena_ls.server.diagnostics import to_diagnostic
from arena_ls.server.documents import Document
from arena_ls.server.features.editing.assistance import is_vscode
from arena_ls.server.server import Server

if TYPE_CHECKING:
    from arena_ls.authoring.run_feedback.findings import ResultFinding

_FOR_SURVIVORS = {
    "arena.showSurvivors": "Show mutant {} as a diff",
    "arena.saveSurvivor": "Save mutant {} as a wrong solution",
    "arena.dismissSurvivor": "Dismiss mutant {} as harmless",
}
_IMPROVABLE = ("draft-prompt", "weak-judges")
_KIND = types.CodeActionKind.QuickFix
_SETTING_BY_CODE = {"command-not-allowed": "arena.allow", "inline-eval": "arena.allowEval"}


def register(server: Server) -> None:
    options = types.CodeActionOptions(code_action_kinds=[_KIND])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)
    def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        document = server.documents.get(params.text_document.uri)
        wanted = not params.context.only or _KIND in params.context.only
        if document is None or document.kind == "other" or not wanted:
            return []
        lines = document.lines
        start, end = lines.offset(params.range.start), lines.offset(params.range.end)
        # Some clients ask with the cursor's place, and list the diagnostics of its whole line.
        listed = [(each.code, each.range) for each in params.context.diagnostics]
        settings = _SETTING_BY_CODE if is_vscode(server) else {}
        actions, improvable = [], []
        for finding in server.diagnostics.findings(document):
            if not _has_actions(finding, settings):
                continue
            diagnostic = to_diagnostic(document, finding)
            touched = finding.start <= end and start <= finding.end
            if not touched and (diagnostic.code, diagnostic.range) not in listed:
                continue
            if finding.code in _IMPROVABLE:
                improvable.append(diagnostic)
            if not isinstance(finding, Finding):
                actions += _for_survivor(server, document, finding, diagnostic)
                continue
            if setting := settings.get(finding.code):
                title = f"Open the setting {setting}"
                opening = types.Command(title, "arena-ls.openSetting", arguments=[setting])
                actions.append(types.CodeAction(title, _KIND, [diagnostic], command=opening))
            for fix in finding.fixes:
                edits = [types.TextEdit(lines.range(a, b), text) for a, b, text in fix.edits]
                actions.append(
                    types.CodeAction(
                        title=fix.title,
                        kind=_KIND,
                        diagnostics=[diagnostic],
                        is_preferred=len(finding.fixes) == 1,
                        edit=types.WorkspaceEdit(changes={document.uri: edits}),
                    )
                )
        return [*actions, _improving(server, document, improvable)] if improvable else actions


def _has_actions(finding: "Finding | ResultFinding", settings: dict[str, str]) -> bool:
    if isinstance(finding, Finding):
        return bool(finding.fixes) or finding.code in settings
    return finding.survivor is not None or finding.code in _IMPROVABLE


def _pack_of(server: Server, document: Document) -> dict[str, str]:
    repo = server.results.repo_of(document.path) if document.path else None
    return {"uri": document.uri, **({"repo": str(repo)} if repo else {})}


def _improving(
    server: Server, document: Document, diagnostics: list[types.Diagnostic]
) -> types.CodeAction:
    title = "Improve the pack with an agent..."
    command = types.Command(title, "arena.improve", arguments=[_pack_of(server, document)])
    return types.CodeAction(title, _KIND, diagnostics, command=command)


def _for_survivor(
    server: Server, document: Document, finding: "ResultFinding", diagnostic: types.Diagnostic
) -> list[types.CodeAction]:
    if finding.survivor is None:
        return []
    argument = {**_pack_of(server, document), "id": finding.survivor}
    titles = {name: title.format(finding.survivor) for name, title in _FOR_SURVIVORS.items()}
    return [
        types.CodeAction(
            title, _KIND, [diagnostic], command=types.Command(title, name, arguments=[argument])
        )
        for name, title in titles.items()
    ]
