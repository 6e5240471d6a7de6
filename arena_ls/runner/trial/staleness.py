"""Which of the files that setup made are out of date once other files change."""

import filecmp
import posixpath
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from arena_ls.ecosystems.builds import outputs
from arena_ls.ecosystems.commands.calls import direct_call
from arena_ls.ecosystems.files import MANIFESTS
from arena_ls.ecosystems.testing.catalog import runner_named, runners
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.judges import PatchValidationJudge, TestResultJudge, command_line
from arena_ls.pack.model import Pack
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.objects import Edits


class SetupOutputs:
    """Ask it while the workspace is in the prepared state."""

    def __init__(
        self,
        pack: Pack,
        workspace: Workspace,
        unread: Collection[str],
        outside: Collection[str] = (),
    ) -> None:
        """`outside` is what setup wrote in a container, beyond the workspace."""
        self._outside = outside
        self._pack = pack
        self._root = workspace.root
        self._files = workspace.files
        edits, self._untracked = workspace.setup_outcome()
        self._replaced = workspace.replaced_by_setup()
        self._edited = {path for path in (*edits, *self._replaced) if path in self._files}
        self._unread = unread

    def stale_after(self, edits: Edits, hidden: Edits) -> set[str]:
        """The outputs to make again. A file of the snapshot that the patch edits is never one."""
        stale: set[str] = set()
        for path, blob in {**edits, **hidden}.items():
            is_output = path in self._edited and path not in self._replaced
            if blob != self._files.get(path) and path not in self._unread and not is_output:
                stale.update(*self._made_from(path, is_hidden=path not in edits))
        return stale - hidden.keys() - (edits.keys() & self._replaced)

    def is_stale_outside(self, edits: Edits, hidden: Edits) -> bool:
        """Whether setup may have installed a copy of an edited file, or something built from it.

        We cannot look at what is in a container, so a name or a compiled language is enough.
        """
        for path, blob in {**edits, **hidden}.items() if self._outside else ():
            sources = [path] if path in self._files else self._siblings(path)
            read = [each for each in sources if each not in self._unread]
            is_compiled = any(
                outputs.has_ending(each.sources, path) and (each.takes_tests or path in edits)
                for each in outputs.COMPILATIONS
            )
            is_copied = not self._stems_outside.isdisjoint(map(outputs.stem_of, read))
            if blob != self._files.get(path) and read and (is_compiled or is_copied):
                return True
        return False

    def manifests(self) -> Edits:
        """An installer may reuse its last build for as long as these keep their times."""
        return {
            path: blob
            for path, blob in self._files.items()
            if posixpath.basename(path) in MANIFESTS and path not in self._edited
        }

    def _made_from(self, path: str, *, is_hidden: bool) -> Iterator[set[str]]:
        for compilation in outputs.COMPILATIONS:
            is_taken = compilation.takes_tests or not is_hidden
            if is_taken and outputs.has_ending(compilation.sources, path):
                yield self._compiled[compilation]
        if path in self._files and (own := self._named_after(path)):
            yield own
        elif path not in self._files or self._size(path) == 0:
            # Setup would treat it like most of the files beside it.
            found = [self._named_after(each) for each in self._siblings(path)]
            if sum(map(bool, found)) * 2 > len(found):
                yield set().union(*found)

    def _named_after(self, source: str) -> set[str]:
        """Its copies, as in an installation that is not editable, and what is generated from it."""
        if source in self._edited or source in self._unread or not self._size(source):
            return set()
        name, found = posixpath.basename(source), set()
        for path in self._by_stem.get(outputs.stem_of(source), ()):
            if posixpath.basename(path) != name:
                found |= set() if outputs.is_installed(path) else {path}
            else:
                with suppress(OSError):
                    if filecmp.cmp(self._root / source, self._root / path, shallow=False):
                        found.add(path)
        return found

    def _siblings(self, path: str) -> list[str]:
        """The files of its kind in its folder or, if that is new, in the nearest one above."""
        folder, suffix = path, posixpath.splitext(path)[1]
        while folder:
            folder = posixpath.dirname(folder)
            if beside := self._by_folder.get(folder):
                return [each for each in beside if each.endswith(suffix) and self._size(each)]
        return []

    def _size(self, path: str) -> int:
        with suppress(OSError):
            return (self._root / path).lstat().st_size
        return 0

    def _is_program(self, path: str) -> bool:
        with suppress(OSError):
            mode = (self._root / path).lstat().st_mode
            return "." not in posixpath.basename(path) and bool(
                stat.S_ISREG(mode) and mode & stat.S_IXUSR
            )
        return False

    @cached_property
    def _stems_outside(self) -> set[str]:
        return set(map(outputs.stem_of, self._outside))

    @cached_property
    def _made(self) -> list[str]:
        made = [*self._untracked, *self._edited]
        lines = filter(None, map(command_line, self._pack.judges))
        renewed = outputs.built_by_judges(made, map(split_command, lines))
        folders = tuple(_folders_that_runners_build(self._pack, made))
        return [path for path in made if path not in renewed and not path.startswith(folders)]

    @cached_property
    def _compiled(self) -> dict[outputs.Compilation, set[str]]:
        own = [path for path in self._made if not outputs.is_installed(path)]
        programs = set(filter(self._is_program, own))
        found = {}
        for each in outputs.COMPILATIONS:
            made = {path for path in own if outputs.has_ending(each.outputs, path)}
            if each.installs and not made:
                made = {path for path in self._made if outputs.has_ending(each.outputs, path)}
            found[each] = made | programs if each.makes_programs else made
        return found

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        stems = set(map(outputs.stem_of, self._files))
        found = defaultdict(list)
        for path in self._made:
            if (stem := outputs.stem_of(path)) in stems and not outputs.is_litter(path):
                found[stem].append(path)
        return found

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files:
            found[posixpath.dirname(path)].append(path)
        return found


def _folders_that_runners_build(pack: Pack, made: Iterable[str]) -> Iterator[str]:
    programs = [name for runner in runners() for name in runner.programs]
    for judge in pack.judges:
        if isinstance(judge, TestResultJudge | PatchValidationJudge) and not judge.report_file:
            call = direct_call(split_command(command_line(judge) or ""), programs)
            if call and (runner := runner_named(call.tool)):
                yield from runner.folders_built(call, judge.cwd or "", made)
