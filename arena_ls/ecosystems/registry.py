"""Every ecosystem."""

from arena_ls.ecosystems.go.definition import GO
from arena_ls.ecosystems.node.definition import NODE
from arena_ls.ecosystems.python.definition import PYTHON
from arena_ls.ecosystems.rust.definition import RUST

ECOSYSTEMS = (PYTHON, NODE, GO, RUST)
