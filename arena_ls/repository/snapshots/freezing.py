"""Freezes a pack and its repository into a task. The repository is only read."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from arena_ls.ecosystems.roles.shared_files import joined
from arena_ls.pack.bundled import is_bundled
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.pack.identity import digest
from arena_ls.pack.model import HiddenFiles, PackFile, Solution
from arena_ls.repository.listing import SourceFile, list_files
from arena_ls.repository.location import Places, resolve_commit, uses_own_python
from arena_ls.repository.objects import Blob, ObjectStore
from arena_ls.repository.patches.edits import edits_between, write_patch
from arena_ls.repository.snapshots.container_files import find_container
from arena_ls.repository.snapshots.contents import Contents, import_tree
from arena_ls.repository.snapshots.exclusions import own_files, without_answers
from arena_ls.repository.snapshots.exports import is_export
from arena_ls.repository.snapshots.outer_ignores import outer_ignores
from arena_ls.repository.snapshots.pack_inputs import (
    hidden_directory,
    literal_paths,
    named_by,
    solution_patch,
    whole_files,
)
from arena_ls.repository.tags import nearest_tags
from arena_ls.repository.task import FrozenSolution, Manifest, Task, link_or_copy
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.scratch import scratch_folder, scratch_root

TakenSnapshots = dict[str, tuple[str, Path]]
"""For a listing of files: their tree, and the folder of the git pack that holds it."""


@contextmanager
def frozen(
    pack_file: PackFile,
    places: Places,
    cancellation: Cancellation,
    *,
    leave_out: Sequence[Path] = (),
    working_tree: bool = False,
    taken: TakenSnapshots | None = None,
) -> Iterator[Task]:
    """The task, in a scratch folder. `working_tree` snapshots that despite a `baseCommit`.

    Tasks that are given the same `taken` share their snapshots. None of them may be closed
    before the last is frozen.
    """
    with scratch_folder() as scratch:
        private = [*own_files(pack_file), *(path.resolve() for path in leave_out), scratch_root()]
        with closing(Contents()) as contents:
            freezer = _Freezer(pack_file, places.source, private, scratch, contents, cancellation)
            task = freezer.freeze({} if taken is None else taken, working_tree=working_tree)
        yield task


def current_proof_key(pack_file: PackFile, places: Places) -> str:
    with frozen(pack_file, places, Cancellation()) as task:
        return task.proof_key


class _Freezer:
    def __init__(
        self,
        pack_file: PackFile,
        source: Path,
        private: list[Path],
        scratch: Path,
        contents: Contents,
        cancellation: Cancellation,
    ) -> None:
        self._pack_file = pack_file
        self._pack_folder = pack_file.path.resolve().parent
        self._source = source
        self._private = private
        self._contents = contents
        self._cancellation = cancellation
        self._scratch = scratch
        self._folder = scratch / "task"
        self._store = ObjectStore(scratch / "store")
        # Solutions are kept as patches, so their objects stay out of the task's own store.
        self._drafts = ObjectStore(scratch / "drafts")
        self._added_for_container: Mapping[str, SourceFile] = {}

    def freeze(self, taken: TakenSnapshots, *, working_tree: bool) -> Task:
        pack = self._pack_file.pack
        self._folder.mkdir()
        base = pack.base_commit and resolve_commit(self._source, pack.base_commit)
        files = self._visible(None if working_tree else base)
        hidden: dict[str, Blob | None] = {}
        for entry in pack.hidden_files:
            hidden |= self._hidden(entry, files)
        if base is None:
            self._drop_copies(files, whole_files(pack, hidden))
        container = self._container(files, hidden)
        reference = pack.reference_solution
        manifest = Manifest(
            pack_path=str(self._pack_file.path.resolve()),
            snapshot=self._snapshot(files, taken),
            base_commit=base,
            hidden=hidden,
            reference=reference and self._solution(reference, "reference.patch", base, hidden),
            wrong=[
                self._solution(solution, f"wrong-{number}.patch", base, hidden)
                for number, solution in enumerate(pack.wrong_solutions, start=1)
            ],
            alternatives=[
                self._solution(solution, f"alternative-{number}.patch", base, hidden)
                for number, solution in enumerate(pack.alternative_solutions, start=1)
            ],
            own_python=uses_own_python(self._source),
            tags=[] if is_bundled(self._source) else nearest_tags(self._source, base or "HEAD"),
            outer_ignores=outer_ignores(self._source, base) if pack.repo_source == "user" else [],
            container=container,
        )
        task = Task(self._folder, self._pack_file, manifest)
        (self._store.folder / "objects").rename(task.objects)
        task.save()
        return task

    def _snapshot(self, files: Mapping[str, SourceFile], taken: TakenSnapshots) -> str:
        """In a git pack of its own, which is then the same file whatever is hidden."""
        key = digest(sorted((path, f.mode, str(f.repository), f.oid) for path, f in files.items()))
        if key not in taken:
            store = ObjectStore(self._scratch / "snapshot")
            taken[key] = self._visible_tree(store, files), store.folder / "objects" / "pack"
        tree, packs = taken[key]
        for pack in packs.iterdir():
            link_or_copy(pack, self._store.folder / "objects" / "pack" / pack.name)
        return tree

    def _visible(self, commit: str | None) -> dict[str, SourceFile]:
        files = list_files(self._source, commit)
        visible = without_answers(files, self._source, self._private, self._contents)
        return {**self._added_for_container, **visible}

    def _container(
        self, files: dict[str, SourceFile], hidden: Mapping[str, Blob | None]
    ) -> ContainerSpec | None:
        """Adds to the snapshot what it lacks of the container's files."""
        named = self._pack_file.pack.container
        if named is None:
            return None

        def working_tree() -> dict[str, SourceFile]:
            return {path: file for path, file in self._visible(None).items() if path not in hidden}

        spec, self._added_for_container = find_container(
            named, self._source.name, files, working_tree, self._contents
        )
        files |= self._added_for_container
        return spec

    def _visible_tree(self, store: ObjectStore, files: Mapping[str, SourceFile]) -> str:
        return import_tree(store, files, self._contents, self._cancellation, is_export)

    def _import(self, store: ObjectStore, files: Mapping[str, SourceFile]) -> dict[str, Blob]:
        return store.files(import_tree(store, files, self._contents, self._cancellation))

    def _hidden(
        self, entry: HiddenFiles, snapshot: Mapping[str, SourceFile]
    ) -> Mapping[str, Blob | None]:
        if entry.directory is not None:
            files = hidden_directory(self._pack_folder, entry.directory, self._source)
            return self._import(self._store, files)
        committed = list_files(self._source, entry.commit)
        taken = {path: committed[path] for path in named_by(entry.paths, committed)}
        lacking = [path for path in named_by(entry.paths, snapshot) if path not in taken]
        lacking += [
            path
            for path in literal_paths(entry.paths)
            if not any(f"{name}/".startswith(f"{path}/") for name in [*taken, *lacking])
        ]
        return {**dict.fromkeys(lacking), **self._import(self._store, taken)}

    def _drop_copies(self, files: dict[str, SourceFile], hidden: Mapping[str, Blob | None]) -> None:
        """A working tree may already hold the files that a commit is to supply in secret."""
        if any(entry.commit for entry in self._pack_file.pack.hidden_files):
            present = {path: files[path] for path in hidden if path in files}
            for path, blob in self._import(self._drafts, present).items():
                if blob == hidden[path]:
                    del files[path]

    def _solution(
        self, solution: Solution, file: str, base: str | None, hidden: Mapping[str, Blob | None]
    ) -> FrozenSolution:
        patch = self._folder / file
        if solution.commit is None:
            name = solution.patch or ""
            patch.write_bytes(solution_patch(self._pack_folder, name))
        else:
            name = solution.commit
            old, new = self._visible(base or f"{name}^"), self._visible(name)
            whole = whole_files(self._pack_file.pack, hidden)
            changed = {path for path in old | new if old.get(path) != new.get(path)} - set(whole)
            sides = ({path: side[path] for path in changed & side.keys()} for side in (old, new))
            before, after = (
                self._drafts.files(self._visible_tree(self._drafts, side)) for side in sides
            )
            for path in after.keys() & hidden.keys():
                source = self._drafts.read(after[path])
                first = self._drafts.read(before[path]) if path in before else b""
                fix = joined(path, source, first, doctests=False)
                after[path] = self._drafts.put(fix, after[path].mode)
            write_patch(self._drafts, before, edits_between(before, after), patch)
        content_hash = hashlib.sha256(patch.read_bytes()).hexdigest()
        return FrozenSolution(name=name, file=file, hash=content_hash)
