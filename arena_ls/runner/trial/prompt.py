"""What an agent is told. Every variant gets the same words."""

from collections.abc import Sequence

from arena_ls.pack.model import Pack
from arena_ls.results.records.evidence import JudgeResult

_RULES = """\
You are working alone on the repository in the current directory.
- Stay inside this directory.
- Nobody can answer questions or approve a plan: decide, and make the changes.
- Change only what the task needs, and leave your work in the files."""


def first_prompt(pack: Pack) -> str:
    services = "".join(
        f"\n- The service {each.id} is running at localhost:{each.port}. Its data is not kept."
        for each in pack.services
    )
    return f"{_RULES}{services}\n\n# {pack.title.strip()}\n\n{pack.prompt.strip()}\n"


def retry_prompt(pack: Pack, results: Sequence[JudgeResult]) -> str:
    """Names the failed judges by label alone: their evidence could quote the hidden files."""
    failed = [f"- {result.label}" for result in results if result.verdict == "failed"]
    outcome = ["These checks failed:", *failed] if failed else ["It ended before it was done."]
    return "\n".join(
        [
            first_prompt(pack),
            "# Your earlier attempt",
            "",
            "Its changes are already in the files.",
            *outcome,
            "",
        ]
    )
