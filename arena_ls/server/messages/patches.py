"""The commands that show a trial's changes, apply them and mark them."""

from typing import Literal

from pydantic import Field

from arena_ls.server.messages.base import Arguments, Outgoing
from arena_ls.server.messages.runs import TrialArguments


class TrialFilesArguments(TrialArguments):
    paths: list[str] | None = Field(None, description="By default, the changed files.")


class FileSides(Outgoing):
    """A URI for each side of a change. A side is null where the file does not exist."""

    path: str
    before: str | None
    after: str | None


class TrialFile(FileSides):
    judged: str | None = Field(description="The version that the judges saw.")
    kept: bool = Field(description="False if the run lacks a side.")


class TrialFileList(Outgoing):
    files: list[TrialFile]


class PreviewPatchArguments(TrialArguments):
    include: Literal["judged", "new-tests", "all"] = "judged"


class ApplyPatchArguments(PreviewPatchArguments):
    digest: str = Field(description="The preview's. If the files have changed since, it fails.")


class PatchedFile(Outgoing):
    path: str
    change: Literal["added", "changed", "deleted"]
    merged: bool
    binary: bool


class SideDescriptions(Outgoing):
    """Words for each side, where a comparison of the text would show nothing or mislead."""

    before: str
    after: str


class PreviewedFile(PatchedFile, FileSides):
    uri: str
    described: SideDescriptions | None


class PatchConflict(Outgoing):
    path: str
    cause: str


class PatchSummary(Outgoing):
    status: Literal["applied", "merged", "already-applied", "nothing-to-apply", "conflict"]
    message: str
    conflicts: list[PatchConflict]
    unjudged: list[str]
    new_tests: list[str]


class PatchPreview(PatchSummary):
    files: list[PreviewedFile]
    digest: str


class AppliedPatch(PatchSummary):
    files: list[PatchedFile]
    changed_files: list[str]


class MarkTrialArguments(TrialArguments):
    mark: Literal["right", "wrong"]


class MarkedTrial(Outgoing):
    uri: str = Field(description="The pack's.")
    solution: str = Field(description="The URI of the patch, beside the pack.")
    agrees: bool | None = Field(description="With the stored verdict, if there is one.")
    message: str


class ShowSurvivorsArguments(Arguments):
    uri: str = Field(description="A pack's URI.")
    id: str | None = Field(None, description="One mutant. By default, every survivor.")
    repo: str | None = None


class SettleSurvivorArguments(Arguments):
    uri: str = Field(description="A pack's URI. It is edited on disk, so it must be saved.")
    id: str
    repo: str | None = None


class ShownSurvivor(Outgoing):
    id: str
    path: str
    line: int
    change: str
    reference: str = Field(description="The file's text, as the reference solution leaves it.")
    mutant: str


class ShownSurvivors(Outgoing):
    survivors: list[ShownSurvivor]
