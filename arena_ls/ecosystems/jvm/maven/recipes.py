"""Maven builds, which are run whole from their top POM."""

import posixpath
import re
import shlex
from collections.abc import Collection

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.jvm.definition import SOURCE_SUFFIXES
from arena_ls.ecosystems.jvm.jdks import jdks_for, language_levels, toolchains
from arena_ls.ecosystems.jvm.maven.pom import POM, Pom, reactor, reactor_without_profiles, resolved
from arena_ls.ecosystems.jvm.maven.selection import MAY_MATCH_NONE, SurefireCheck
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, suite
from arena_ls.ecosystems.versions import numbers

_SUREFIRE = "maven-surefire-plugin"
_NEWER_SUREFIRE = f"process-test-classes org.apache.maven.plugins:{_SUREFIRE}:3.2.5:test"
_FIRST_TO_SKIP_TESTS = (2, 19)
_EMPTY_PARENTS = {"oss-parent"}
_LEVEL_PROPERTY = re.compile(r"maven\.compiler\.(source|target|release|test[A-Z]\w+)|java\.version")

_SKIPS = {
    "maven-enforcer-plugin": "enforcer.skip",
    "maven-checkstyle-plugin": "checkstyle.skip",
    "jacoco-maven-plugin": "jacoco.skip",
    "apache-rat-plugin": "rat.skip",
    "license-maven-plugin": "license.skip",
    "spotless-maven-plugin": "spotless.check.skip spotless.apply.skip",
    "animal-sniffer-maven-plugin": "animal.sniffer.skip",
    "buildnumber-maven-plugin": "maven.buildNumber.skip",
    "git-commit-id-plugin": "maven.gitcommitid.skip",
    "git-commit-id-maven-plugin": "maven.gitcommitid.skip",
    "maven-pmd-plugin": "pmd.skip cpd.skip",
    "spotbugs-maven-plugin": "spotbugs.skip",
    "maven-javadoc-plugin": "maven.javadoc.skip",
    "fmt-maven-plugin": "fmt.skip",
    "formatter-maven-plugin": "formatter.skip",
    "impsort-maven-plugin": "impsort.skip",
    "sortpom-maven-plugin": "sort.skip",
    "spring-javaformat-maven-plugin": "spring-javaformat.skip",
    "dependency-check-maven": "dependency-check.skip",
}
"""Plugins that would fail a right answer, rewrite files, or need the network or git's history."""
_OFTEN_INHERITED = tuple(_SKIPS)[:6]

_FETCH_ONLY = (
    # Surefire fetches its provider only once it has classes to search, and this matches no test.
    "-Dtest=*#none",
    *MAY_MATCH_NONE,
    "-Dmaven.test.failure.ignore",
    # Setup runs again after an edit to a POM, when the old tests may no longer compile.
    "-Dmaven.compiler.failOnError=false",
)
_SETUP_MS = 20 * 60 * 1000


def maven_recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has(POM):
        return []
    top = _top(tree)
    poms = list(reactor(POM, top.text).values())
    programs = ["./mvnw"] if top.has("mvnw") and _has_wrapper_settings(top) else []
    programs += ["mvn"] if host.has("mvn") or not programs else []
    if tree.date is None:
        # Only a commit's recipes are tried in turn, and a wrapper's download may be impossible.
        programs.reverse()
    jdks = toolchains(jdks_for(_levels(poms)), tree.date, host)
    goals = _NEWER_SUREFIRE if _has_old_surefire(poms) else "test"
    recipes = [_recipe(top, poms, each, goals, jdk) for jdk in jdks for each in programs]
    if poms[1:]:
        # A module may need another's jar, or be one that cannot be built here.
        recipes.append(_recipe(top, poms, programs[-1], "package", jdks[0], ["--fail-never"]))
    return recipes


def _recipe(
    top: FileTree,
    poms: Collection[Pom],
    program: str,
    goals: str,
    toolchain: dict[str, str],
    setup_flags: Collection[str] = (),
) -> Recipe:
    def command(words: str, *flags: str) -> str:
        return shlex.join([program, "-B", *words.split(), *flags, *_skips(poms)])

    fetch = command(f"clean {goals}", *_FETCH_ONLY, *setup_flags)
    # Maven goes by modification times, and keeps the classes and resources of deleted files.
    tests = suite(command(f"-o clean {goals}"), top.folder, posixpath.basename(program))
    has_tests = any(path.endswith(SOURCE_SUFFIXES) and is_test_file(path) for path in top.paths)
    modules = tuple(reactor_without_profiles(POM, top.text))
    tests = SurefireCheck(**vars(tests), excludes=_excludes(poms), modules=modules)
    return Recipe(
        setup=[
            SetupStep("Download what the tests need", fetch, top.folder, timeout_ms=_SETUP_MS),
            SetupStep("Remove what that built", f"{program} -B -o -q clean", top.folder),
        ],
        build=build(command("-o test-compile"), top.folder),
        tests=tests if has_tests else None,
        toolchain=toolchain,
    )


def _top(tree: FileTree) -> FileTree:
    """The highest folder whose build has this module."""

    def builds_it(above: FileTree) -> bool:
        return posixpath.relpath(tree.folder or ".", above.folder or ".") in reactor(
            POM, above.text
        )

    return [tree, *filter(builds_it, tree.upwards())][-1]


def _has_wrapper_settings(top: FileTree) -> bool:
    return top.has(".mvn/wrapper/maven-wrapper.properties")


def _has_outside_parent(poms: Collection[Pom]) -> bool:
    parents = {name for pom in poms for name in pom.texts("parent/artifactId")}
    return bool(parents - _EMPTY_PARENTS - {pom.artifact for pom in poms})


def _has_old_surefire(poms: Collection[Pom]) -> bool:
    """Before 3.9, Maven's default is one that finds no JUnit 5 test and cannot skip a test."""
    versions = resolved((v for pom in poms for v in pom.of_plugin(_SUREFIRE, "version")), poms)
    if not versions:
        return not _has_outside_parent(poms)
    return all((0,) < numbers(version) < _FIRST_TO_SKIP_TESTS for version in versions)


def _levels(poms: Collection[Pom]) -> list[int]:
    texts = []
    for pom in poms:
        own = [value for name, value in pom.properties.items() if _LEVEL_PROPERTY.fullmatch(name)]
        for key in ("source", "target", "release", "testSource", "testRelease"):
            own += pom.of_plugin("maven-compiler-plugin", f"configuration/{key}")
        texts += resolved(own, [pom, *poms])
    return language_levels(texts)


def _skips(poms: Collection[Pom]) -> list[str]:
    used = {name for pom in poms for name in pom.texts(".//plugins/plugin/artifactId")}
    used.update(_OFTEN_INHERITED if _has_outside_parent(poms) else ())
    names = (name for plugin in _SKIPS if plugin in used for name in _SKIPS[plugin].split())
    return [f"-D{name}" for name in dict.fromkeys(names)]


def _excludes(poms: Collection[Pom]) -> tuple[str, ...]:
    texts = (each for pom in poms for each in pom.of_plugin(_SUREFIRE, "configuration/excludes/*"))
    patterns = (part.strip() for text in resolved(texts, poms) for part in text.split(","))
    return tuple(dict.fromkeys(each for each in patterns if re.fullmatch(r"[\w*?/.$-]+", each)))
