"""The commands that list and make packs."""

from lsprotocol import types
from pydantic import Field

from arena_ls.server.messages.base import Arguments, Outgoing


class PlaceArguments(Arguments):
    uri: str | None = Field(None, description="A pack or a folder. By default, the workspace.")


class ListPacksArguments(Arguments):
    uri: str | None = Field(None, description="One pack. By default, all of them.")


class TextPosition(Outgoing):
    line: int
    character: int


class TextRange(Outgoing):
    start: TextPosition
    end: TextPosition

    @classmethod
    def of(cls, lsp_range: types.Range) -> "TextRange":
        return cls.model_validate(lsp_range, from_attributes=True)


class JudgeInfo(Outgoing):
    id: str
    label: str
    type: str | None
    range: TextRange
    fingerprint: str | None


class StaleJudges(Outgoing):
    """The judges whose last result no longer holds, by the command that gave it."""

    run: list[str] = []
    prove: list[str] = []
    judge: list[str] = []


class PackInfo(Outgoing):
    uri: str
    id: str | None = None
    title: str
    problem: str | None
    judges: list[JudgeInfo] = []
    last_run: str | None = None
    stale: StaleJudges = StaleJudges()


class PackList(Outgoing):
    packs: list[PackInfo]


class FindJudgeArguments(Arguments):
    run: str
    task: str
    id: str


class JudgeLocation(Outgoing):
    uri: str
    range: TextRange


class TemplateInfo(Outgoing):
    name: str
    description: str


class TemplateList(Outgoing):
    templates: list[TemplateInfo]


class CommitInfo(Outgoing):
    commit: str
    subject: str


class CommitList(Outgoing):
    commits: list[CommitInfo]


class DevcontainerInfo(Outgoing):
    path: str = Field(description="From the repository's root.")
    problem: str | None = Field(description="Why it cannot be used.")


class DevcontainerList(Outgoing):
    devcontainers: list[DevcontainerInfo]


class ContainerArguments(PlaceArguments):
    image: str | None = Field(None, description="For packs from commits: an image to run in.")
    dockerfile: str | None = Field(None, description="Or a Dockerfile, from the repository's root.")
    devcontainer: str | None = Field(None, description="Or a devcontainer.json, likewise.")


class CheckNewPackArguments(PlaceArguments):
    commit: str | None = None
    expect: list[str] = Field([], description="Paths or globs where the change should go.")
    test_command: str | None = Field(None, description="By default, it is detected.")


class NewPackCheck(Outgoing):
    problem: str | None
    expect: list[str] = Field(description="The globs, as they were understood.")


class NewPackArguments(ContainerArguments, CheckNewPackArguments):
    goal: str | None = None
    template: str | None = None
    assist: str | None = Field(
        None, description="With `commit`: an agent to pay for a setup, and to improve the pack."
    )
    max_cost_usd: float | None = Field(None, ge=0, description="With `assist`: when to stop.")
    setup_only: bool = Field(False, description="With `assist`: do not improve the pack.")


class NewPack(Outgoing):
    uri: str
    summary: str
    warnings: list[str]
    report: str | None = Field(None, description="If it was improved: as for `arena.improve`.")


class DemoArguments(Arguments):
    uri: str = Field(description="The folder to copy it into.")


class DemoPack(Outgoing):
    uri: str
    agents: list[str]
