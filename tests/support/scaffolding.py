"""Making packs from commits, and looking at them."""

from arena_ls.pack.load import load_pack
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.scaffold.commits.from_commit import pack_from_commit

NODE_TEST = "import test from 'node:test';\nimport assert from 'node:assert';\n"


def from_head(repo, revision="HEAD", *, sandbox="off", **keywords):
    """The pack, and the warnings as one text."""
    output = repo / "made.taskpack.yaml"
    options = Options(sandbox=sandbox)
    made = pack_from_commit(repo, revision, output, options, Observer(), **keywords)
    return load_pack(output).pack, "\n".join(made.warnings)
