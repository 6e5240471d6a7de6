"""Maven and Gradle, as test runners."""

from arena_ls.ecosystems.jvm.gradle.runner import Gradle
from arena_ls.ecosystems.jvm.grammar import GRAMMAR
from arena_ls.ecosystems.jvm.maven.runner import Maven
from arena_ls.ecosystems.jvm.mutation import MUTATION
from arena_ls.ecosystems.tools import Tools, ToolSettings

TOOLS = Tools(
    grammar=GRAMMAR,
    mutation=MUTATION,
    runners=(Maven(), Gradle()),
    # JUnit reads it from anywhere on the class path, the main resources included.
    settings=ToolSettings("junit-platform.properties"),
)
