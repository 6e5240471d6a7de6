"""The files and builds of Maven and Gradle projects."""

from arena_ls.ecosystems.builds.statements import Statement
from arena_ls.ecosystems.commands.programs import Programs, names
from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns
from arena_ls.ecosystems.jvm.toolchain import TOOLCHAIN
from arena_ls.ecosystems.jvm.versions import VERSIONS
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe
from arena_ls.ecosystems.tools import Tools

GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
SOURCE_SUFFIXES = (".java", ".kt", ".groovy", ".scala")

_TEST_SOURCE_SETS = """
    testFixtures integrationTest integTest intTest functionalTest androidTest commonTest jvmTest
    integration-test it/java it/resources
"""


def _tools() -> Tools:
    from arena_ls.ecosystems.jvm.tools import TOOLS

    return TOOLS


def _recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    from arena_ls.ecosystems.jvm.gradle.recipes import gradle_recipes
    from arena_ls.ecosystems.jvm.maven.recipes import maven_recipes

    return [*maven_recipes(tree, host), *gradle_recipes(tree, host)]


def _parse_pom(text: str) -> Statement | None:
    from arena_ls.ecosystems.jvm.maven.statements import parse_pom

    return parse_pom(text)


def _parse_script(text: str) -> Statement | None:
    from arena_ls.ecosystems.jvm.gradle.statements import parse_script

    return parse_script(text)


JVM = Ecosystem(
    name="jvm",
    title="Java and Kotlin",
    tools=_tools,
    programs=Programs(names("gradle mvn sbt")),
    files=FilePatterns(
        source_suffixes=SOURCE_SUFFIXES,
        markers=("pom.xml", *GRADLE_BUILDS, *GRADLE_SETTINGS),
        manifests=("pom.xml", *GRADLE_BUILDS),
        dependency_files=(
            *("pom.xml", *GRADLE_BUILDS, *GRADLE_SETTINGS),
            *("gradle.properties", "gradle.lockfile", "*.versions.toml", "dependencies.gradle"),
        ),
        test_folders=tuple(f"src/{name}" for name in _TEST_SOURCE_SETS.split()),
        test_names=r"[^/]*Tests?\.(java|kt)"
        r"|src/test/(.*/)?(Test\w*|\w*(Tests?|TestCase|Spec))\.(java|kt|groovy|scala)",
        test_definition=r"@(?:Parameterized)?Test\b[^{;]*?\b(?:void|fun) (?P<title>\w+)\(",
        source_folders=r"src/main/(java|kotlin|groovy|scala|resources)/",
    ),
    toolchain=TOOLCHAIN,
    versions=VERSIONS,
    builds=(
        Build("gradle", ("gradle", "build"), GRADLE_BUILDS, rank=40),
        Build("maven", ("mvn", "compile"), ("pom.xml",), rank=50),
    ),
    build_files={"pom.xml": _parse_pom, "*.gradle": _parse_script, "*.gradle.kts": _parse_script},
    recipes=_recipes,
    generic_words="gradle gradlew mvn mvnw",
    generic_files="pom build",
)
