"""Gradle builds, which are run whole from their settings file."""

import posixpath
import re

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.jvm.definition import GRADLE_BUILDS, GRADLE_SETTINGS, SOURCE_SUFFIXES
from arena_ls.ecosystems.jvm.jdks import jdks_for, language_levels, toolchains
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, suite
from arena_ls.ecosystems.versions import numbers

_WRAPPER_SETTINGS = "gradle/wrapper/gradle-wrapper.properties"
_LEVEL = re.compile(
    r"""(?:source|target)Compatibility[ =(]+(?:JavaVersion\.VERSION_|["'])?([\d._]+)"""
)
_TOOLCHAIN = re.compile(
    r"(?:[tT]oolchain\s*[{.][^}]{0,200}?JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)"
)
"""The project's own, and none that a task picks with `launcherFor`."""
_NEWEST_JDK = (((5,), 8), ((7, 3), 11), ((8, 5), 17), ((9, 1), 21))
"""The newest long-term JDK that runs each Gradle before these."""
_FIRST_TO_VERIFY = (6, 2)
_SETUP_MS = 20 * 60 * 1000

# The second way is for where a file that no test needs is gone, or, of old, where a test fails.
_FETCH = (
    {
        "Compile": "classes",
        # Gradle has no task that only downloads, but it must have every file to take its checksum.
        # `-m` makes it a dry run, whose list of checksums no later build is held to.
        "Download what the tests need": "--write-verification-metadata sha256 -m classes",
    },
    {"Download what the tests need, by running them": "test"},
)
_OLD_FETCH = (_FETCH[1], {"Download what the tests need, by compiling them": "testClasses"})


def gradle_recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has(*GRADLE_BUILDS, *GRADLE_SETTINGS):
        return []
    top = next((each for each in tree.upwards() if each.has(*GRADLE_SETTINGS)), tree)
    scripts = "\n".join(
        top.text(path)
        for path in top.paths
        if path.endswith((".gradle", ".gradle.kts")) and not is_test_file(path)
    )
    # A build that names its toolchain compiles with no other JDK.
    named = [max(found)] if (found := language_levels(_TOOLCHAIN.findall(scripts))) else []
    levels = named or language_levels(_LEVEL.findall(scripts))
    recipes = []
    wrapped = re.search(r"gradle-(\d[\d.]*)[\w.-]*\.zip", top.text(_WRAPPER_SETTINGS))
    if wrapped and top.has("gradlew"):
        version = numbers(wrapped[1])
        oldest = [17] if version >= (9,) else []
        limits = [jdk for before, jdk in _NEWEST_JDK if version < before]
        runs_it = jdks_for(oldest, limits)
        # Gradle can look for, or fetch, a toolchain other than the JDK that runs it.
        exact = [{"java": str(jdk)} for jdk in named if jdk in runs_it]
        usable = runs_it if named else jdks_for([*levels, *oldest], limits)
        others = toolchains(usable, tree.date, host)
        if not tree.date and _major(host) == tuple(named):
            exact = []
        jdks = [*exact, *(jdk for jdk in others if jdk not in exact)][:2]
        ways = _FETCH if version >= _FIRST_TO_VERIFY else _OLD_FETCH
        recipes += [_recipe(top, "./gradlew", jdk, steps) for steps in ways for jdk in jdks]
    if host.has("gradle") or not recipes:
        # The installed Gradle may be too new for a JDK of the project's time, so PATH's is first.
        usable = jdks_for(levels, named)
        jdks = toolchains(usable, tree.date, host)
        jdks.sort(key=lambda jdk: numbers(jdk.get("java", "")) != _major(host))
        recipes += [_recipe(top, "gradle", jdk, _FETCH[0]) for jdk in jdks]
    return recipes


def _major(host: Machine) -> tuple[int, ...]:
    return numbers(host.version("java") or "")[:1]


def _recipe(
    top: FileTree, program: str, toolchain: dict[str, str], steps: dict[str, str]
) -> Recipe:
    gradle, folder = f"{program} --no-daemon", top.folder
    tests = suite(f"{gradle} --offline test", folder, posixpath.basename(program))
    has_tests = any(path.endswith(SOURCE_SUFFIXES) and is_test_file(path) for path in top.paths)
    return Recipe(
        setup=[
            SetupStep(label, f"{gradle} {words}", folder, timeout_ms=_SETUP_MS)
            for label, words in steps.items()
        ],
        build=build(f"{gradle} --offline classes", folder),
        tests=tests if has_tests else None,
        toolchain=toolchain,
    )
