"""Maven's local repository and Gradle's home."""

from collections.abc import Callable, Mapping
from pathlib import Path

from arena_ls.ecosystems.toolchain import CacheFolders, Downloads, Store, Toolchain

_ROOT_PROJECT = r"rootProject\.name *= *.([\w.-]+)"
_REPOSITORY = "maven-repository"
_QUICK_START = "-XX:TieredStopAtLevel=1"
"""Maven ends before the optimising compiler has paid off. The tests run in a JVM of their own."""


def _shared_downloads(root: Path) -> Callable[[str], bool]:
    from arena_ls.ecosystems.jvm.maven.downloads import shared_downloads

    return shared_downloads(root)


def _sandbox_settings(folders: CacheFolders) -> dict[str, str]:
    """Only the local repository moves, so Maven still reads the user's own settings.xml."""
    ours, users = folders.installed / _REPOSITORY, folders.home / ".m2" / "repository"
    if not folders.network and not ours.is_dir():
        return {}
    options = [_QUICK_START, folders.host.get("MAVEN_OPTS", ""), f"-Dmaven.repo.local={ours}"]
    # Maven 3.9 reads through to this one. Its script splits these options at spaces.
    if users.is_dir() and " " not in str(users):
        options.append(f"-Dmaven.repo.local.tail={users}")
    return {"MAVEN_OPTS": " ".join(options).strip()}


def _proxy_settings(host: str, port: int, given: Mapping[str, str]) -> dict[str, str]:
    """Not in JAVA_TOOL_OPTIONS, which every JVM repeats in its output."""
    options = [
        *(f"-D{each}.proxyHost={host} -D{each}.proxyPort={port}" for each in ("http", "https")),
        "-Daether.connector.http.useSystemProperties=true",
    ]
    names = ("MAVEN_OPTS", "GRADLE_OPTS")
    return {name: " ".join([given.get(name, ""), *options]).strip() for name in names}


TOOLCHAIN = Toolchain(
    program="java",
    variables="JAVA_HOME MAVEN_OPTS MAVEN_ARGS MAVEN_USER_HOME GRADLE_OPTS GRADLE_USER_HOME",
    registry_variables="JAVA_TOOL_OPTIONS MVNW_REPOURL",
    stores=(
        Store("MAVEN_USER_HOME", "maven", ".m2"),
        Store("GRADLE_USER_HOME", "gradle", ".gradle", ("gradle.properties", "init.*")),
    ),
    downloads=(Downloads(_REPOSITORY, _shared_downloads),),
    package_names=(
        ("pom.xml", r"(?s)\A(?:.*?</parent>)?.*?<artifactId>\s*([\w.-]+)"),
        ("settings.gradle", _ROOT_PROJECT),
        ("settings.gradle.kts", _ROOT_PROJECT),
    ),
    release_commands=r"\bdependency:(?:get|copy|unpack)\b.*:NAME:",
    release_pages=r"/maven2/\S+/NAME/",
    proxy_settings=_proxy_settings,
    sandbox_settings=_sandbox_settings,
    stall_signs=r"(?i)\b(connect|connection|read) timed out",
    error_signs=r"^\[ERROR\] (?!COMPILATION ERROR)\S|\.java:\d+: error: |^e: "
    r"|^ *> (Could not|Failed to|Cannot|No matching) |^Plugin \[id: |^Exception in thread \"main\""
    r"|Unsupported class file major version",
)
