"""All that we know of one language, as one value."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena_ls.ecosystems.builds.statements import Parser
from arena_ls.ecosystems.commands.programs import Programs
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.toolchain import Toolchain
from arena_ls.ecosystems.tools import Tools
from arena_ls.ecosystems.versions import Versions


class FilePatterns(NamedTuple):
    source_suffixes: tuple[str, ...] = ()
    """The files for whose projects there are recipes."""
    suffixes_in_docs: tuple[str, ...] = ()
    """Files that are source even in a documentation folder."""
    package_stems: tuple[str, ...] = ()
    """Files that are imported by their folder's name."""
    package_marker: str = ""
    """The file that makes a folder a part of the package around it."""
    import_sign: str = ""
    """A regex for an import of the file called `NAME`, beyond what `Tools.imported_files` finds."""
    imports_folders: bool = False
    """Whether an import names a folder, and takes all of it but its tests."""
    markers: tuple[str, ...] = ()
    """Files that make their folder a project."""
    markers_nest: bool = False
    """Whether the outermost marker makes the project, so that a file under none is in none."""
    test_lists: tuple[str, ...] = ()
    """Build files outside the tests that may name each test file."""
    manifests: tuple[str, ...] = ()
    """The markers that a project cannot lose and still work."""
    dependency_files: tuple[str, ...] = ()
    """Globs of the names of files whose change can call for a new install."""
    dependency_folders: tuple[str, ...] = ()
    """Folders that hold only such files."""
    install_folders: tuple[str, ...] = ()
    """Where setup puts dependencies."""
    generated: tuple[str, ...] = ()
    """Globs of the names of caches and other files that tools leave behind."""
    test_folders: tuple[str, ...] = ()
    source_folders: str = ""
    """A regex for folders whose files are source whatever their names, unless they lie in tests."""
    test_names: str = ""
    """A regex for the whole name of a test file."""
    ambiguous_names: str = ""
    """A regex for the end of those test names that source files have too."""
    test_code: str = ""
    """A regex for content that settles such a file as a test."""
    test_definition: str = ""
    """A regex for the start of one test, with its name in the group `title`."""
    test_support: str = ""
    """A regex for the names of other files, or of folders, that a commit's tests need."""


class Build(NamedTuple):
    """A `tool` of the `compilation` judge."""

    tool: str
    argv: tuple[str, ...]
    markers: tuple[str, ...]
    rank: int
    """Where a root has the markers of several tools, the lowest rank wins."""
    requires: str | None = None
    """A file without which the markers mean nothing."""
    sources: str | None = None
    """A glob of the files at the root that choose this tool, if no tool's marker is there."""
    env: Callable[[str], Mapping[str, str]] | None = None
    """The build's variables, given a private folder for its output."""


class PackageScript(NamedTuple):
    argv: tuple[str, ...]
    body: str


ScriptFinder = Callable[[Collection[str], str, Callable[[str], str]], Sequence[PackageScript]]
"""Takes a repository's paths, a folder's prefix such as `web/`, and a way to read a path."""


@dataclass(frozen=True, eq=False)
class Ecosystem:
    name: str
    title: str
    tools: Callable[[], Tools] = Tools
    """Imported on demand: the server reads the other fields as it starts, and never this one."""
    programs: Programs = field(default_factory=Programs)
    files: FilePatterns = field(default_factory=FilePatterns)
    toolchain: Toolchain = field(default_factory=Toolchain)
    versions: Versions | None = None
    """Its key in a pack's `toolchain`."""
    builds: tuple[Build, ...] = ()
    build_files: Mapping[str, Parser] = field(default_factory=dict)
    """By a glob of their names, those that are programs or trees, and not plain tables."""
    recipes: Callable[[FileTree, Machine], list[Recipe]] | None = None
    """The ways to set up and check a project, best first. Imported on demand, like `tools`."""
    tests_need_less: bool = False
    """Whether the best recipe installs build and lint tools that the tests may do without."""
    runs_doctests: bool = False
    """Whether its runner takes examples for tests without being asked."""
    failure_stops_file: bool = True
    """Whether one failing test can keep the others of its file from starting."""
    syntax_tool: Callable[[Machine], str | None] | None = None
    """The build that can check syntax on that machine, for a project with no test to run."""
    scripts: ScriptFinder | None = None
    generic_words: str = ""
    """The words of commands that build, lint or test a whole project, separated by spaces."""
    generic_files: str = ""
    """The lower-case stems of files that any project has, separated by spaces."""
