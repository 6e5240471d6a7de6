"""Our globs against the real picomatch."""

import json
import random
import subprocess

from arena_ls.pack.dialects.globs import matches
from tests.support.tools import TOOLS, missing, require

NAMES = [
    *("a", "b", "src", "a.js", ".a", "*", "**", "**", "*.js", "a*", "*a*", ".*", "?", "a?", "?.js"),
    *("[ab]", "[^a]", "[!a]", "[a-c]*", "[id]", "[[:digit:]]", "[[:alpha:]_]*", "a**", "a b"),
    *("{a,b}", "{a,src}", "*.{js,ts}", "{a,{b,c}}", "{a}", "{1..3}", "a{,.js}", "{a,b/a}"),
    *("(a|b)", "@(a|b)", "+(a|b)", "*(a|b)", "?(a)b", "!(a)", "!(*.d).ts", "*.+(js|ts)", "\\*"),
]
PARTS = [
    "a",
    "b",
    "c",
    "ab",
    "src",
    "a.js",
    "b.ts",
    "a.d.ts",
    ".a",
    "2",
    "[id]",
    "{a}",
    "!",
    "*",
    "a b",
]
ORACLE = """
const picomatch = require(process.argv[1]);
const { globs, paths } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const matchers = globs.map((glob) => picomatch(glob, { dot: true }));
console.log(JSON.stringify(matchers.map((matches) => paths.map((path) => +matches(path)))));
"""


def test_globs_agree_with_picomatch():
    picomatch = TOOLS / "test-runners" / "node_modules" / "picomatch"
    if not picomatch.exists():
        missing("picomatch")
    chance = random.Random(1)

    def joined(names, count):
        return {"/".join(chance.choices(names, k=chance.randint(1, 3))) for _ in range(count)}

    globs = sorted({*NAMES, "**.js", *joined(NAMES, 3000)})
    # picomatch lets `x/**/!(a)` match `x` itself, which nobody who writes it means.
    globs = [glob for glob in globs if not glob.endswith("/**/!(a)")]
    globs += [prefix + glob for prefix in ("./", "!") for glob in globs[::10]]
    paths = sorted({*PARTS, *joined(PARTS, 400)})
    answers = subprocess.run(
        [require("node"), "-e", ORACLE, picomatch],
        input=json.dumps({"globs": globs, "paths": paths}),
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    differences = {
        glob: (path, expected)
        for glob, row in zip(globs, json.loads(answers), strict=True)
        for path, expected in zip(paths, row, strict=True)
        if matches(glob, path) != expected
    }
    assert differences == {}
