"""The page of a pack's keys, from its models."""

from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.metadata import AntiContamination, DifficultyEvolution, GithubIssue, Metadata
from arena_ls.pack.model import ChangePolicy, HarmlessMutant, HiddenFiles, Pack, Solution, Step
from arena_ls.pack.services import Service
from scripts.reference.tables import described

INTRODUCTION = """\
# Pack keys

These are the keys of a pack, apart from those of its [judges](judges.md). A pack needs at least
one judge; `successCommands` is an older name for `judges`. `patch` and `directory` start from
the pack's folder. Every other path starts from the repository's root, and may not leave it.
[The pack format](pack-format.md) says how the file is read."""
SECTIONS = {
    "Top level": Pack,
    "referenceSolution, wrongSolutions and alternativeSolutions": Solution,
    "harmlessMutants": HarmlessMutant,
    "hiddenFiles": HiddenFiles,
    "setupCommands and teardownCommands": Step,
    "services": Service,
    "container": ContainerSource,
    "changePolicy": ChangePolicy,
    "metadata": Metadata,
    "metadata.githubIssue": GithubIssue,
    "metadata.antiContamination": AntiContamination,
    "metadata.difficultyEvolution": DifficultyEvolution,
}


def page():
    yield INTRODUCTION
    for heading, model in SECTIONS.items():
        yield f"## {heading}"
        yield from described(model)
