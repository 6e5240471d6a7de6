"""Which of an agent's edits take part in judging, and which are left out to protect the judges."""

import posixpath
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from arena_ls.ecosystems.files import is_named_as_test, is_test_file, may_be_source, names_tests
from arena_ls.ecosystems.inline_tests import is_inline_test, may_hold_tests
from arena_ls.ecosystems.roles.build_files import is_build_file
from arena_ls.ecosystems.roles.doctests import may_hold_doctests
from arena_ls.ecosystems.testing.catalog import all_tools, runners
from arena_ls.judges.types.compilation import build_argv
from arena_ls.pack import judges
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.dialects.globs import matches, matches_any
from arena_ls.pack.model import Pack
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.objects import LINK, REGULAR, Blob, Edits
from arena_ls.repository.snapshots.container_files import devcontainer_folder
from arena_ls.repository.snapshots.pack_inputs import whole_files
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.runner.protection.invocations import Invocations
from arena_ls.runner.protection.roles import FileRoles
from arena_ls.runner.protection.runner_config import (
    RunnerConfig,
    changed_sections,
    with_sections_restored,
)
from arena_ls.runner.protection.script_imports import helpers_of
from arena_ls.runner.protection.shared_files import SharedFiles
from arena_ls.text.decoding import decode

_RUNNER_MODULES = {module for runner in runners() for module in runner.modules}
_SUITES = (judges.TestResultJudge, judges.PatchValidationJudge)


@dataclass
class SortedEdits:
    judged: dict[str, Blob | None] = field(default_factory=dict)
    protected: list[str] = field(default_factory=list)
    added_tests: list[str] = field(default_factory=list)


class Protection:
    def __init__(self, pack: Pack, workspace: Workspace, hidden: Edits) -> None:
        self._pack = pack
        self._store = workspace.store
        self._files = workspace.files
        self._hidden = whole_files(pack, hidden)
        self._hidden_tests = {path: hidden[path] for path in hidden if path not in self._hidden}
        self._reference: Edits = {}
        self._roles = FileRoles(workspace)
        self._shared = SharedFiles(workspace.store)
        self._judges_tests = any(isinstance(judge, _SUITES) for judge in pack.judges)
        self._asked: set[str] = set()
        """The files that a failing file judge names."""
        self._scope = pack.scope
        self._paths = sorted({*self._files, *hidden})
        self.invocations = Invocations(
            set(self._paths),
            lambda path: self._content(hidden.get(path) or self._files.get(path)),
        )
        self._expectations: set[str] = set()
        for judge in pack.judges:
            if argv := _argv(judge, workspace):
                self.invocations.follow_judge(argv, getattr(judge, "cwd", None) or "")
            for key in ("snapshot_path", "schema_path"):
                if path := getattr(judge, key, None):
                    self._expectations.add(posixpath.normpath(path))
        self._expectations.update(_setup_files(self.invocations))
        self._config = RunnerConfig(self.invocations.programs, self.invocations.package_scripts)
        self._helpers = {
            helper: script
            for script in sorted(self.invocations.scripts)
            if script in self.invocations.files
            for helper in helpers_of(script, self.invocations.files, self.invocations.read)
        }

    def give_way_to(self, reference: Edits) -> None:
        """The task asks for whatever its reference solution does."""
        self._reference = reference

    def learn_from(self, baseline: Sequence[JudgeResult]) -> None:
        """A file judge that fails on the untouched snapshot asks for an edit to what it names."""
        self._roles.learn_from(baseline)
        failed = {result.id for result in baseline if result.verdict == "failed"}
        self._scope, self._asked = self._pack.scope, set()
        for judge in self._pack.judges:
            if judge.id not in failed:
                continue
            if isinstance(judge, judges.GlobJudge | judges.FileCountJudge):
                self._scope.append(judge.pattern)
            elif isinstance(judge, judges.DirectoryExistsJudge):
                self._scope.append(f"{posixpath.normpath(judge.path)}/**")
            elif path := getattr(judge, "path", None):
                self._scope.append(posixpath.normpath(path))
                self._asked.add(posixpath.normpath(path))

    def protects(self, path: str) -> bool:
        """Whether the whole file is out of the agent's hands."""
        return self._protects(path, self._roles.is_test)

    def protects_inline_test(self, test: str, path: str) -> bool:
        """Whether the test with this id, inside that source file, is out of the agent's hands."""
        return is_inline_test(test, path) and self._protects_inline(path)

    def hidden_over(self, edits: Edits) -> Edits:
        """What is laid over these judged edits. A source file that they delete stays deleted."""
        joined = {
            path: self._shared.joined(path, blob, tests)
            for path, tests in self._hidden_tests.items()
            if (blob := edits.get(path, self._files.get(path)))
        }
        return {**self._hidden, **joined}

    def open_helpers(self) -> dict[str, str]:
        """Each module that may be the task or part of the check, with the script importing it."""
        return {
            path: script
            for path, script in sorted(self._helpers.items())
            if path in self._files and self.protects(script) and not self.protects(path)
            if not self._is_work(path) and self._protected_by_pack(path) is None
        }

    def files_to_restore(self) -> Edits:
        """What later judges rely on, and the code under test could overwrite as it runs."""
        named = self._expectations | self.invocations.scripts | self._helpers.keys()
        kept = {
            path: blob
            for path, blob in self._files.items()
            if (path in named or (is_named_as_test(path) and not may_be_source(path)))
            # By the path alone, since reading every test would cost more than restoring one.
            and self._protects(path, is_test_file)
        }
        return {**kept, **self._hidden}

    def sort(self, edits: Edits) -> SortedEdits:
        result = SortedEdits()
        self._roles.look_at(edits)
        for path, blob in edits.items():
            if self._is_added_test(path):
                result.added_tests.append(path)
            elif self.protects(path) or self._displaces_protected(path, blob):
                result.protected.append(path)
            else:
                kept, is_added = self._judged_part(path, blob)
                if kept != blob:
                    (result.added_tests if is_added else result.protected).append(path)
                if kept != self._files.get(path):
                    result.judged[path] = kept
        return result

    def _protects(self, path: str, is_test: Callable[[str], bool]) -> bool:
        if path in self._hidden:
            return True
        if (decided := self._protected_by_pack(path)) is not None:
            return decided
        if path in self._reference or self._is_named(path):
            return False
        return self._is_judging_setup(path) or (not self._asks_for_test(path) and is_test(path))

    def _protected_by_pack(self, path: str) -> bool | None:
        """The last of `protectedPaths` that matches decides."""
        for glob in reversed(self._pack.protected_paths):
            if matches(glob.removeprefix("!"), path):
                return not glob.startswith("!")
        return None

    def _is_named(self, path: str) -> bool:
        return (
            any(
                not glob.startswith("!")
                and not re.search(r"[*?][^/]*$", glob)
                and matches(glob, path)
                for glob in self._scope
            )
            or path in self._scope
        )

    def _asks_for_test(self, path: str) -> bool:
        return any(names_tests(glob) and matches(glob, path) for glob in self._scope)

    def _is_judging_setup(self, path: str) -> bool:
        if path in self._expectations or self._config.is_config(path):
            return True
        # Its scripts run again, in the judges' container, when a patch edits a manifest.
        if self._pack.container and self._pack.container.devcontainer and devcontainer_folder(path):
            return True
        if path in self.invocations.scripts:
            return not (is_named_as_test(path) and self._asks_for_test(path))
        if path in self._helpers and self._is_only_a_helper(path):
            return True
        return path not in self._files and self._shadows_a_runner(path)

    def _is_only_a_helper(self, path: str) -> bool:
        """A script also imports the code under test, so the task must be known to lie elsewhere."""
        folder = posixpath.dirname(self._helpers[path]) + "/"
        work = [*self._reference, *(glob.removeprefix("./") for glob in self._scope)]
        return (
            bool(self._reference or self._pack.scope)
            and not self._is_work(path)
            and self._protected_by_pack(self._helpers[path]) is not False
            and not any(place.startswith(folder) for place in work)
        )

    def _is_work(self, path: str) -> bool:
        return path in self._reference or matches_any(self._scope, path)

    def _is_added_test(self, path: str) -> bool:
        is_new_test = path not in self._files and path not in self._hidden and is_test_file(path)
        return is_new_test and self.protects(path) and not self._is_judging_setup(path)

    def _shadows_a_runner(self, path: str) -> bool:
        """A new module named like a runner's or a standard one would be imported in its place."""
        for root in self.invocations.import_roots:
            inside = path.removeprefix(f"{root}/") if root else path
            found = re.fullmatch(r"(\w+)(\.py|/__init__\.py|/__main__\.py|\..*(so|pyd))", inside)
            if found and (not root or inside != path):
                taken = _RUNNER_MODULES | self.invocations.outside_modules | sys.stdlib_module_names
                if found[1] in taken:
                    return True
        return False

    def _displaces_protected(self, path: str, blob: Blob | None) -> bool:
        """A file in place of a folder of tests or the reverse, or a link to an answer."""
        if blob is None:
            return False
        if blob.mode == LINK and path not in self._reference:
            target = self._content(blob).decode(errors="replace")
            reached = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            if reached.startswith(("/", "../")) or reached in (".", ".."):
                return True
            if self._is_protected_file(reached) or self._holds_protected(reached):
                return True
        if path in self._files:
            return False
        parts = path.split("/")
        folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        return any(map(self._is_protected_file, folders)) or self._holds_protected(path)

    def _is_protected_file(self, path: str) -> bool:
        return (path in self._files or path in self._hidden) and self.protects(path)

    def _holds_protected(self, folder: str) -> bool:
        # "0" is the character after "/", so these bounds enclose all that is in the folder.
        start, end = (bisect_left(self._paths, folder + after) for after in "/0")
        return any(map(self.protects, self._paths[start:end]))

    def _judged_part(self, path: str, blob: Blob | None) -> tuple[Blob | None, bool]:
        """The file less its protected parts, and whether those are only tests that were added."""
        original = self._files.get(path)
        tests, doctests = self._protects_inline(path), self._protects_doctests(path)
        if not tests and not doctests:
            return self._with_config_restored(path, blob), False
        kept = self._shared.restored(path, blob, original, tests=tests, doctests=doctests)
        return kept, kept != blob and self._shared.only_adds_tests(path, blob, original)

    def _protects_inline(self, path: str) -> bool:
        """Whether the tests in a source file, or their settings in a build file, are put back."""
        if path in self._hidden_tests:
            return True
        if not (may_hold_tests(path) or is_build_file(path)) or self._roles.is_test(path):
            return False
        return self._protects_part(path, doctests=False)

    def _protects_doctests(self, path: str) -> bool:
        if path in self._hidden_tests or not may_hold_doctests(path) or path not in self._files:
            return False
        return self._roles.runs_doctests_of(path) and self._protects_part(path, doctests=True)

    def _protects_part(self, path: str, *, doctests: bool) -> bool:
        if (decided := self._protected_by_pack(path)) is not None:
            return decided
        original = self._files.get(path)
        asked = self._reference.get(path, original)
        if self._shared.differs(path, asked, original, doctests=doctests):
            return False
        if is_build_file(path):
            return not self._is_free_manifest(path) or (
                self._judges_tests and path not in self._asked
            )
        # A pack names a source file for its source, so a judge of tests still needs them intact.
        return not self._asks_for_test(path) and (self._judges_tests or not self._is_named(path))

    def _is_free_manifest(self, path: str) -> bool:
        """Where the reference edits it, that shows what the task asks for there."""
        return path in self._asked or (self._is_named(path) and path not in self._reference)

    def _with_config_restored(self, path: str, blob: Blob | None) -> Blob | None:
        sections = self._config.sections(path)
        if not sections or self._is_free_manifest(path) or self._protected_by_pack(path) is False:
            return blob
        original = self._files.get(path)
        if blob and blob.mode == LINK:
            return original
        before, after = self._content(original), self._content(blob)
        changed = changed_sections(path, sections, before, after)
        if changed and path in self._reference:
            asked = changed_sections(path, sections, before, self._content(self._reference[path]))
            changed = [section for section in changed if section not in asked]
        if not changed:
            return blob
        restored = with_sections_restored(path, changed, before, after)
        if blob is None or restored == before:
            return original
        return self._store.put(restored, REGULAR)

    def _content(self, blob: Blob | None) -> bytes:
        return self._store.read(blob) if blob else b""


def _setup_files(started: Invocations) -> Iterator[str]:
    for tools in all_tools():
        if tools.setup_files:
            yield from tools.setup_files(
                started.programs,
                started.scripts,
                started.files,
                lambda path: decode(started.read(path)),
            )


def _argv(judge: judges.AnyJudge, workspace: Workspace) -> list[str] | None:
    if isinstance(judge, judges.CompilationJudge):
        return build_argv(judge, workspace.root)
    line = judges.command_line(judge)
    return split_command(line) if line else None
