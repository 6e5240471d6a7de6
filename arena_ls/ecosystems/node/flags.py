"""The arguments with which a JavaScript runner runs every test, once, and reports on each."""

import json
import re

from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.versions import numbers

# After ten seconds with no result, as on a busy machine, AVA leaves tests out of its report.
_REPORT = {"mocha": ["--reporter", "tap"], "ava": ["--timeout=2m", "--tap"]}
_SWITCHES = (
    r"--(coverage(\.enabled)?|collectCoverage|experimental-test-coverage|watch(All)?|bail"
    r"|fail-fast|update(Snapshot|-snapshots)?|onlyChanged|check-coverage|cov|100)"
)
_SHORT_SWITCHES = {
    "jest": "-b -u -o",
    "vitest": "-u -w",
    "mocha": "-b -w",
    "ava": "-u -w",
    "tap": "-b -w",
}
_TAP_WITHOUT_COVERAGE = {
    18: ["--disable-coverage", "--allow-empty-coverage"],
    14: ["--no-coverage", "--no-check-coverage"],
    0: ["--no-coverage"],
}
"""By the first version of node-tap that takes them."""
_SETTINGS_FILES = {
    "jest": r"jest\.config\.",
    "vitest": r"vite(st)?\.config\.",
    "mocha": r"\.mocharc\.",
    "ava": r"ava\.config\.",
}
# After a runner stops at the first failure, tests that would have passed seem not to have.
# Coverage takes time, and its threshold would be a requirement that the prompt never states.
_BAILS = r"\bbail\b(?![\"']?\s*:\s*(false|0))"
_OVERRIDES = {
    "jest": {r"collectCoverage\W+true": "--coverage=false", _BAILS: "--bail=0"},
    "vitest": {_BAILS: "--bail=0"},
    "mocha": {rf"{_BAILS}| -b\b": "--no-bail"},
    "ava": {r"failFast\W+true|--fail-fast": "--no-fail-fast"},
}


def kept_arguments(runner: str, words: list[str]) -> list[str]:
    """Less those that watch, measure, stop early, rewrite snapshots or choose another report."""
    kept: list[str] = []
    rest = list(words)
    while rest:
        word = rest.pop(0)
        name, has_value, _ = word.partition("=")
        if runner in ("mocha", "tap") and name in ("--reporter", "-R"):
            value = r".*"
        elif re.fullmatch(_SWITCHES, name) or name in _SHORT_SWITCHES.get(runner, "").split():
            value = r"true|false|\d+"
        else:
            kept.append(word)
            continue
        # Left behind, a value would be read as a filter on the tests' paths.
        if rest and not has_value and re.fullmatch(value, rest[0]):
            del rest[0]
    if runner == "vitest":
        return ["run", *(word for word in kept if word not in ("run", "watch", "dev", "--run"))]
    return kept


def added_arguments(tree: FileTree, runner: str, script: str = "") -> list[str]:
    """Those that ask for a report, and that override the settings and the flags in `script`."""
    if runner == "tap":
        wanted = str(table(tree.json("package.json"), "devDependencies").get("tap"))
        major = next(iter(numbers(wanted.rpartition("||")[2])), max(_TAP_WITHOUT_COVERAGE))
        flags = next(flags for since, flags in _TAP_WITHOUT_COVERAGE.items() if major >= since)
        return [*flags, "--reporter=tap"]
    if runner not in _OVERRIDES:
        return []
    files = [path for path in tree.paths if re.match(_SETTINGS_FILES[runner], path)]
    section = json.dumps(tree.json("package.json").get(runner))
    settings = "\n".join([script, section, *map(tree.text, files)])
    undoing = [flag for sign, flag in _OVERRIDES[runner].items() if re.search(sign, settings)]
    return [*undoing, *_REPORT.get(runner, [])]
