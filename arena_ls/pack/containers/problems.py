"""Why a pack's container cannot be used."""

from collections.abc import Sequence
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.pack.findings import Rule

MISSING_CONTAINER_FILE = Rule(
    "missing-container-file",
    "error",
    "The Dockerfile, the devcontainer.json or the build context is neither in the snapshot nor "
    "in the working tree. A file that git ignores does not count.",
    "Changes a near miss, or a path from the pack's folder, to the path from the root.",
)
INVALID_CONTAINER_FILE = Rule(
    "invalid-container-file",
    "error",
    "The Dockerfile or the devcontainer.json cannot be read, or a setting has a value that it "
    "does not take.",
)
REACHES_HOST = Rule(
    "container-reaches-host",
    "error",
    "A devcontainer setting, a path or a link would run a command on this machine, or give the "
    "container its files, variables, ports or privileges.",
)
UNSUPPORTED_SETTING = Rule(
    "unsupported-container-setting",
    "error",
    "The devcontainer needs something that trials cannot provide, such as features or Compose. "
    "Leaving it out would judge agents in another environment than the team's.",
)


class ContainerProblem(NamedTuple):
    rule: Rule
    message: str


class ContainerFileError(ArenaError):
    def __init__(self, *problems: ContainerProblem) -> None:
        super().__init__(*problems)
        self.problems: Sequence[ContainerProblem] = problems

    def __str__(self) -> str:
        lines = (f"\n  {each.message} [{each.rule.code}]" for each in self.problems)
        return f"The container cannot be used:{''.join(lines)}"


def container_error(rule: Rule, message: str) -> ContainerFileError:
    return ContainerFileError(ContainerProblem(rule, message))
