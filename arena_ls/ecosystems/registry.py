"""Every ecosystem. The server imports this as it starts, so each definition must stay light."""

from arena_ls.ecosystems.cmake.definition import CMAKE
from arena_ls.ecosystems.go.definition import GO
from arena_ls.ecosystems.jvm.definition import JVM
from arena_ls.ecosystems.node.definition import NODE
from arena_ls.ecosystems.others import OTHERS
from arena_ls.ecosystems.python.definition import PYTHON
from arena_ls.ecosystems.rust.definition import RUST

ECOSYSTEMS = (PYTHON, NODE, GO, RUST, JVM, CMAKE, *OTHERS)

TOOLCHAINS = tuple(ecosystem.toolchain for ecosystem in ECOSYSTEMS)
VERSIONS = {each.versions.key: each.versions for each in ECOSYSTEMS if each.versions}
"""By the key of a pack's `toolchain`."""
BUILDS = {
    build.tool: build
    for build in sorted((b for each in ECOSYSTEMS for b in each.builds), key=lambda b: b.rank)
}
"""By tool, in the order in which they are tried."""
