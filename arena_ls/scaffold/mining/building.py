"""Making packs from the best candidates, and keeping the reason why the others failed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy, for_terminal
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.scaffold.commits.changes import UnfitCommitError
from arena_ls.scaffold.commits.drafting import gist
from arena_ls.scaffold.commits.from_commit import Stalls, pack_from_commit
from arena_ls.scaffold.mining.candidates import Candidate
from arena_ls.scaffold.writing import Scaffolded, slug


@dataclass(frozen=True)
class BuildResult:
    candidate: Candidate
    made: Scaffolded | None = None
    reason: str | None = None
    """Why no pack was made."""
    message: str = ""


def build_packs(
    repo: Path,
    chosen: Sequence[Candidate],
    folder: Path,
    options: Options,
    observer: Observer,
    *,
    test_command: str | None = None,
    setup_timeout_ms: int | None = None,
    force: bool = False,
) -> Iterator[BuildResult]:
    stalls: Stalls = {}
    for candidate in chosen:
        name = f"{slug(gist(candidate.subject), 'commit')}-{candidate.commit[:7]}"
        output = folder / f"{name}.taskpack.yaml"
        if output.exists() and not force:
            yield BuildResult(
                candidate, None, "exists", for_terminal(f"{output} exists.", Remedy("overwrite"))
            )
            continue
        try:
            made = pack_from_commit(
                repo,
                candidate.commit,
                output,
                options,
                observer,
                test_command=test_command,
                setup_timeout_ms=setup_timeout_ms,
                force=force,
                stalls=stalls,
            )
        except UnfitCommitError as error:
            yield BuildResult(candidate, None, error.reason, str(error))
        except ArenaError as error:
            yield BuildResult(candidate, None, "error", str(error))
        else:
            yield BuildResult(candidate, made, None, made.summary)
