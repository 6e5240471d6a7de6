"""A task pack: a prompt, a repository snapshot and judges."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema, model_validator

from arena_ls.ecosystems.registry import VERSIONS
from arena_ls.ecosystems.versions import VERSION
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.fields import (
    AsTyped,
    CommandLine,
    CommandSettings,
    Commit,
    Count,
    Glob,
    PackFolder,
    PackModel,
    PackPath,
    Text,
)
from arena_ls.pack.judges import CRITICAL_BY_DEFAULT, Judge
from arena_ls.pack.metadata import Metadata
from arena_ls.pack.services import Service

SCHEMA_VERSION = "agentarena.taskpack/v1"
CHANGE_POLICY_ID = "agentarena-change-policy"

_TOOLCHAIN_SCHEMA = {
    "title": "Toolchain",
    "type": "object",
    "properties": {
        key: {
            "description": f"The version of {each.title}, such as `{each.examples[0]}`.",
            "type": ["string", "number"],
            "pattern": f"^{VERSION}$",
            "examples": list(each.examples),
            "x-as-typed": True,
        }
        for key, each in VERSIONS.items()
    },
}


class Step(CommandSettings):
    """A command that runs before the agent or after the judges."""

    label: Text = Field(description="What the step does, in words for a report.")
    command: CommandLine = Field(description="Split by POSIX quoting, and run with no shell.")
    id: Text | None = Field(None, description="A name for the step.")
    timeout_ms: Count | None = Field(
        None, description="The step fails after this long. Default: 5 minutes."
    )


class ChangePolicy(PackModel):
    """Limits on what the agent may change, enforced as an extra, critical judge."""

    needs_one_of = (
        "requireAgentChange",
        "allowedPaths",
        "forbiddenPaths",
        "minChangedFiles",
        "maxChangedFiles",
    )

    require_agent_change: bool = Field(False, description="Fail when nothing was changed.")
    allowed_paths: list[Glob] = Field([], description="Fail on a change to any other file.")
    forbidden_paths: list[Glob] = Field([], description="Fail on a change to one of these files.")
    min_changed_files: Count | None = Field(None, description="The fewest changed files.")
    max_changed_files: Count | None = Field(None, description="The most changed files.")


class Solution(PackModel):
    """An answer to the task: one of `commit` and `patch`."""

    needs_one_of = ("patch", "commit")

    commit: Commit | None = Field(
        None, description="The changes from `baseCommit` to this commit, less the hidden files."
    )
    patch: PackPath | None = Field(None, description="A patch file, relative to the pack.")


class HarmlessMutant(PackModel):
    """A change to the reference solution that leaves it right, so that no judge need reject it."""

    id: AsTyped = Field(description="The mutant's id, which holds while its line is the same.")
    change: str = Field("", description="What it changes, for people.")
    reason: str = Field("", description="Why that does no harm, for people.")


class HiddenFiles(PackModel):
    """Files that the agent never sees: `commit` with `paths`, or `directory`."""

    needs_one_of = ("directory", "commit")

    commit: Commit | None = Field(None, description="The commit to take `paths` from.")
    paths: list[Glob] = Field([], description="What to take. A path the commit lacks is deleted.")
    tests_only: bool = Field(
        False,
        description="From a source or build file, take only the tests' part: Rust's tests, "
        "doctests, or test settings. It replaces that part of the agent's version of the file.",
    )
    directory: PackFolder | None = Field(
        None, description="A folder, relative to the pack, to lay over the workspace root."
    )


class Pack(PackModel):
    """A task for coding agents, and the judges that decide whether it was done."""

    schema_version: Literal["agentarena.taskpack/v1"] = Field(
        "agentarena.taskpack/v1", description="The version of the format."
    )
    id: str = Field(
        pattern=r"^[a-z0-9]([a-z0-9-]{0,62}[a-z0-9])?$",
        description="The task's name: up to 64 of `a-z`, `0-9` and inner hyphens.",
    )
    title: Text = Field(description="The task in one line. The agent sees it.")
    description: str = Field("", description="Notes for people. The agent does not see them.")
    metadata: Metadata | None = Field(None, description="Labels for people and catalogues.")
    repo_source: Text = Field(
        "user",
        description="`user` for the repository around the pack, or `builtin://name` for the "
        "folder `../repos/name`.",
    )
    base_commit: Commit | None = Field(
        None, description="Freeze the repository here. Default: the working tree as it is now."
    )
    prompt: Text = Field(description="What the agent is asked to do.")
    drafted_prompt: AsTyped | None = Field(
        None,
        description="A hash of the prompt as it was drafted. While the two match, the pack warns "
        "of `draft-prompt`. Remove this key to accept the prompt.",
    )
    expected_changed_paths: list[Glob] = Field(
        [], description="Where a good answer makes its changes. It moves the score, not a verdict."
    )
    change_policy: ChangePolicy | None = Field(
        None, description="Limits on what the agent may change, as an extra, critical judge."
    )
    reference_solution: Solution | None = Field(
        None, description="A right answer, which the judges must accept."
    )
    wrong_solutions: list[Solution] = Field(
        [], description="Plausible answers that the judges must reject."
    )
    alternative_solutions: list[Solution] = Field(
        [], description="Right answers unlike the reference, which the judges must accept too."
    )
    harmless_mutants: list[HarmlessMutant] = Field(
        [], description="Mutants that pass the judges and do no harm, so are not reported."
    )
    hidden_files: list[HiddenFiles] = Field(
        [], description="Files laid over the agent's work before judging, replacing what is there."
    )
    protected_paths: list[Glob] = Field(
        [],
        description="Files that are judged as they were before the agent ran. Adds to the "
        "defaults; a leading `!` takes away.",
    )
    env_allow_list: list[Text] = Field(
        [], description="Names of host variables to pass to the agent, steps and judges."
    )
    container: ContainerSource | None = Field(
        None,
        description="The image, Dockerfile or devcontainer in which setup, services, judges and "
        "the agent run, through Podman or Docker. Default: this machine.",
    )
    toolchain: Annotated[dict[str, str], WithJsonSchema(_TOOLCHAIN_SCHEMA)] = Field(
        {},
        description="The versions that setup, the agent and the judges find first on PATH. One "
        "that is not installed is fetched. Default: whatever is on PATH.",
    )
    setup_commands: list[Step] = Field(
        [], description="Steps that prepare the workspace. They have the network."
    )
    services: list[Service] = Field(
        [], description="Servers that the agent and the judges reach at `localhost`."
    )
    judges: list[Judge] = Field([], description="The checks that decide a trial, run in order.")
    teardown_commands: list[Step] = Field([], description="Steps that run after the judges.")

    @model_validator(mode="before")
    @classmethod
    def _fill_judge_defaults(cls, data: Any) -> Any:
        """A judge's default id and criticality depend on the rest of the pack."""
        judges = data.get("judges")
        if judges is None:
            judges = data.get("successCommands") or []
        some_critical = any(judge.get("critical") is True for judge in judges)
        filled = []
        for number, judge in enumerate(judges, start=1):
            kind = judge.get("type") or "command"
            defaults = {
                "id": default_judge_id(data.get("id"), number),
                "critical": is_critical_by_default(kind, some_critical=some_critical),
            }
            filled.append({**defaults, **judge, "type": kind})
        return {**data, "judges": filled}

    @property
    def proof_solutions(self) -> list[Solution]:
        """The solutions that only a proof tries, so that they are no part of how it judges."""
        return [*self.wrong_solutions, *self.alternative_solutions]

    @property
    def scope(self) -> list[str]:
        """The globs by which the pack says where the work belongs."""
        allowed = self.change_policy.allowed_paths if self.change_policy else []
        return [*self.expected_changed_paths, *allowed]


def default_judge_id(pack_id: str | None, number: int) -> str:
    return f"{pack_id}-{number}"


def is_critical_by_default(judge_type: str | None, *, some_critical: bool) -> bool:
    """`some_critical` is whether any judge of the pack says `critical: true`."""
    return judge_type in CRITICAL_BY_DEFAULT or not some_critical


@dataclass(frozen=True)
class PackFile:
    """A valid pack, with the text and the place that it came from."""

    path: Path
    text: str
    pack: Pack
    judge_lines: dict[str, int] = field(default_factory=dict)
    """Each judge's first line by id, counted from 1; the change policy's too."""
