"""Which repositories a window is about, and which run a command means. All of it blocks."""

from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.repository.location import locate
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.store.runs import StoredRun, find_run, runs_folder
from arena_ls.server.documents import path_of
from arena_ls.server.messages.runs import TrialArguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import working_folder


def local_path(uri: str) -> Path:
    path = path_of(uri)
    if path is None:
        raise ArenaError(f"{uri} is not on this machine. Name a file or folder by its file: URI.")
    return path


def home_of(server: Server, uri: str | None) -> Path:
    """Where `arena.toml` and `.arena/` are for this pack or folder, or for the first folder."""
    path = local_path(uri) if uri else working_folder(server, None)
    if path.is_dir():
        return locate(None, cwd=path).home
    return locate(path, repo=server.results.repo_of(path), cwd=working_folder(server, path)).home


def all_homes(server: Server) -> list[Path]:
    packs = [each.path for each in server.documents if each.path and each.kind == "pack"]
    homes = [home_of(server, path.as_uri()) for path in [*server.folders, *packs]]
    return list(dict.fromkeys([*homes, *server.results.homes()]))


def stored_run(server: Server, run: str) -> StoredRun:
    """`run` is a run's folder, as a URI or a path, or its id in the first workspace folder."""
    return find_run(path_of(run) or run, runs_folder(home_of(server, None)))


def stored_trial(server: Server, wanted: TrialArguments) -> tuple[StoredRun, Run, Trial]:
    stored = stored_run(server, wanted.run)
    run = stored.load()
    for trial in run.trials:
        if (trial.task, trial.agent, trial.repeat) == (wanted.task, wanted.agent, wanted.repeat):
            return stored, run, trial
    raise ArenaError(
        f"The run {run.run_id} has no trial {wanted.repeat} of {wanted.agent} on {wanted.task}."
    )
