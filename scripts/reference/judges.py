"""The page of judge types, from their models."""

from arena_ls.pack.judges import JUDGE_TYPES, BaseJudge, RunningJudge
from scripts.reference.tables import described, key_table, properties

INTRODUCTION = """\
# Judges

A judge is one check in a pack's `judges` list. Its `type` chooses one of the sections below, and is
`command` if you leave it out. [Judging](judging.md) explains verdicts, test reports and protected
files, and [the pack format](pack-format.md#globs) has the dialects of globs and regexes."""


def page():
    common, running = properties(BaseJudge), properties(RunningJudge)
    yield INTRODUCTION
    yield ", ".join(f"[`{name}`](#{name})" for name in JUDGE_TYPES) + "."
    yield "## Keys of every judge"
    yield key_table(BaseJudge)
    yield "## Keys of judges that run a command"
    yield key_table(RunningJudge, without=common)
    yield "## Types"
    for name, model in JUDGE_TYPES.items():
        yield f"### {name}"
        shared = running if issubclass(model, RunningJudge) else common
        yield from described(model, without=[*shared, "type"])
