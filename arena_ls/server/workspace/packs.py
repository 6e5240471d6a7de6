"""From the URIs and paths in a command to what the runner takes."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import CORE_PREFIX, is_bundled, pack_path
from arena_ls.pack.load import find_packs, load_pack
from arena_ls.pack.model import PackFile
from arena_ls.repository.location import Places, locate
from arena_ls.server.documents import path_of

if TYPE_CHECKING:
    from arena_ls.results.records.run import Run, TaskRecord
    from arena_ls.runner.request import Options
    from arena_ls.server.server import Server


def pack_as_shown(server: "Server", uri: str) -> PackFile:
    """The pack with its unsaved edits if it is open, else as it is on disk. It blocks."""
    path = pack_location(uri)
    document = server.documents.get(uri)
    return load_pack(path, document.text if document else None)


def pack_location(uri: str) -> Path:
    path = pack_path(uri) if uri.startswith(CORE_PREFIX) else path_of(uri)
    if path is None:
        raise ArenaError(
            f"{uri} is not a file on this machine. Save the pack in its repository first, "
            "and name it by its file: URI."
        )
    return path


def pack_of_task(server: "Server", run: "Run", task: "TaskRecord", home: Path) -> Path:
    """Where a run's pack is now, after a rename or a move to `home`. Else where it was."""
    path = Path(run.repository, task.pack_path)
    if path.is_relative_to(run.repository):
        path = home / path.relative_to(run.repository)
    if not path.is_file():
        for candidate in find_packs(home):
            with suppress(ArenaError):
                if pack_as_shown(server, candidate.as_uri()).pack.id == task.task:
                    return candidate
    return path


def runner_options(server: "Server", pack: Path | None, repo: str | None = None) -> "Options":
    """`repo` is a URI, or a path that may be relative to the workspace folder."""
    # Start-up imports this module, and must not import the runner.
    from arena_ls.runner.request import Options

    cwd = working_folder(server, pack)
    return Options(
        repo=cwd / (path_of(repo) or Path(repo).expanduser()) if repo else None,
        cwd=cwd,
        sandbox=server.options.sandbox,
        allow_eval=server.options.allow_eval,
        allow=server.options.allow,
        shown_settings={
            document.path.resolve(): document.text
            for document in server.documents
            if document.path and document.kind == "settings"
        },
    )


def places_of(pack: PackFile, options: "Options") -> Places:
    return locate(pack.path, pack.pack.repo_source, repo=options.repo, cwd=options.cwd)


def working_folder(server: "Server", pack: Path | None) -> Path:
    """Stands for the current directory, since an editor may start the server anywhere."""
    if pack and (folder := server.folder_of(pack)):
        return folder
    if pack and not is_bundled(pack):
        return pack.parent
    return server.folders[0] if server.folders else Path.cwd()
