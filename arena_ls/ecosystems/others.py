"""Languages of which we know only a little. One moves to a folder when it gets a recipe."""

import re
from collections.abc import Callable, Collection

from arena_ls.ecosystems.commands.programs import Interpreter, Programs, WrapperProgram, names
from arena_ls.ecosystems.ecosystem import Build, Ecosystem, FilePatterns, PackageScript
from arena_ls.ecosystems.toolchain import Store, Toolchain
from arena_ls.ecosystems.tools import ANY_REPORT, Tools, ToolSettings
from arena_ls.ecosystems.versions import Installs, Versions, managed


def _make_targets(
    paths: Collection[str], prefix: str, read: Callable[[str], str]
) -> list[PackageScript]:
    text = read(f"{prefix}Makefile") if f"{prefix}Makefile" in paths else ""
    targets = dict.fromkeys(re.findall(r"(?m)^(\w[\w.-]*)[ \t]*:(?![:=])", text))
    return [PackageScript(("make", target), "") for target in targets]


_MAKE = Ecosystem(
    name="make",
    title="Make",
    programs=Programs(names("make cmake ctest")),
    builds=(Build("make", ("make",), ("Makefile",), rank=30),),
    scripts=_make_targets,
    generic_words="make",
    generic_files="makefile",
)
_JVM = Ecosystem(
    name="jvm",
    title="Java and Kotlin",
    programs=Programs(names("gradle mvn sbt")),
    tools=lambda: Tools(
        signs={
            r"Tests run: \d+|\d+ tests completed": "Set `reportFile` to the folder of JUnit "
            "files, such as target/surefire-reports or build/test-results/test."
        }
    ),
    files=FilePatterns(
        dependency_files=("pom.xml", "build.gradle", "build.gradle.kts"),
        test_names=r"[^/]*Tests?\.(java|kt)",
    ),
    toolchain=Toolchain(
        variables="JAVA_HOME",
        stores=(Store("GRADLE_USER_HOME", "gradle", ".gradle", ("gradle.properties", "init.d")),),
    ),
    versions=Versions(
        key="java",
        title="Java",
        examples=("8", "11", "17", "21"),
        names="javac",
        probe=("-version",),
        prints=r"(?m)^javac (?:1\.)?(\d+(?:\.\d+)*)",
        installs=(
            Installs("JAVA_HOME", ".jdk", "bin/.."),
            Installs("SDKMAN_DIR", ".sdkman", "candidates/java/*"),
            Installs("", "/usr/lib/jvm", "*"),
            Installs("", "/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
            Installs("", "Library/Java/JavaVirtualMachines", "*/Contents/Home"),
            Installs("", ".jdks", "*"),
            *managed("java", "java"),
        ),
        advice="`mise install java@temurin-{0}` or your system's package of JDK {0}",
        companions="java jar javadoc javap keytool",
        home_variable="JAVA_HOME",
        conda_packages=("openjdk={}",),
    ),
    builds=(
        Build("gradle", ("gradle", "build"), ("build.gradle", "build.gradle.kts"), rank=40),
        Build("maven", ("mvn", "compile"), ("pom.xml",), rank=50),
    ),
    generic_words="gradle gradlew mvn",
    generic_files="pom build",
)
_RUBY = Ecosystem(
    name="ruby",
    title="Ruby",
    programs=Programs(
        names("ruby bundle rake rubocop rspec"),
        (WrapperProgram("bundle", "environment", ("exec", "dlx", "x")),),
        {"ruby": Interpreter("e", value_letters="CEIrW")},
    ),
    tools=lambda: Tools(signs={r"^\d+ examples?, ": ANY_REPORT}, settings=ToolSettings(".rspec")),
    files=FilePatterns(
        dependency_files=("Gemfile", "Gemfile.lock"),
        test_names=r"[^/]*_(test|spec)\.rb",
        test_support="spec/",
    ),
    toolchain=Toolchain(variables="RBENV_ROOT RBENV_VERSION"),
    generic_words="bundle rake rspec rubocop",
    generic_files="gemfile",
)
_DOTNET = Ecosystem(
    name="dotnet",
    title=".NET",
    programs=Programs(names("dotnet")),
    files=FilePatterns(test_names=r"[^/]*Tests?\.cs"),
    toolchain=Toolchain(variables="DOTNET_ROOT"),
    generic_words="dotnet",
)
_PHP = Ecosystem(
    "php", "PHP", files=FilePatterns(dependency_files=("composer.json", "composer.lock"))
)
_ELIXIR = Ecosystem("elixir", "Elixir", files=FilePatterns(test_names=r"[^/]*_(test|spec)\.exs"))

OTHERS = (_MAKE, _JVM, _RUBY, _DOTNET, _PHP, _ELIXIR)
