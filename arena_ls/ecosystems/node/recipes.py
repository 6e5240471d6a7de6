"""Node projects, with npm, pnpm or Yarn."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from arena_ls.ecosystems.commands.calls import tool_name
from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.node.definition import NODE
from arena_ls.ecosystems.node.flags import added_arguments, kept_arguments
from arena_ls.ecosystems.node.installs import (
    Install,
    exact_install,
    install_root,
    installs_without,
    loose_installs,
)
from arena_ls.ecosystems.node.releases import node_choices
from arena_ls.ecosystems.node.scripts import MANIFEST, scripts_in
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Check, Recipe, SetupStep, build, lint, suite

_RUNNERS = {
    "vitest": ["vitest", "run"],
    **{name: [name] for name in ("jest", "mocha", "ava", "tap")},
}
_NEED_FILES = ("tape",)
"""Runners that find no test unless a script names the files."""
_VITEST_JOBS = {"typecheck", "--typecheck.only", "bench"}
"""What Vitest does instead of running the tests."""
_TEST_SCRIPTS = ("test", "test:unit", "test:node", "unit", "tests", "tests-only", "test:only")
_BUILDS = re.compile(r"\b(build|compile|generate|tsup|rollup|babel|tsc\b(?!.*--noEmit))")
_LINTS = re.compile(r"lint|prettier|\b(xo|standard|biome|jshint)\b")
_ANOTHER_SCRIPT = re.compile(r"(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run(?:-script)?)? (\S+)")
_IMPORTED = re.compile(r"""\b(?:from|import|require)[ (]+['"]((?:@[\w.-]+/)?[\w.-]+)""")
_RUNS_A_FILE = re.compile(r"(?:(?:nyc |c8 )?node|covert|istanbul cover) ([\w./-]+)(?: *\|[^|]*)?")


class _Part(NamedTuple):
    """One of the commands that a script chains with `&&`."""

    text: str
    script: str
    is_last: bool


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    scripts = _scripts(tree)
    root = install_root(tree)
    tests = _from_the_root(tree, root) or _tests(tree, scripts, _packages(tree) | _packages(root))
    has_node = host.has("node") and host.has("npm")
    needs_install = _packages(tree) or _packages(root) or root.folder != tree.folder
    nothing = Install("npm", [], runs_prepare=False)
    installs = [exact_install(root, host), *loose_installs(root)] if needs_install else [nothing]
    is_plain_commit = tree.date and root.folder == tree.folder
    lean = installs_without(root, _tools(tree, tests)) if is_plain_commit and tests else []
    found = []
    for install in (installs[0], *lean, *installs[1:]):
        best, *others = node_choices(tree, install.nodes, host)
        plain = replace(_checks(tree, root, tests, install), toolchain=best)
        if tree.date and install.runs_prepare and _BUILDS.search(scripts.get("prepare", "")):
            # Only the last step runs again after a patch, and that should not be the install.
            command = f"{install.manager} run prepare"
            step = SetupStep("Build the project", command, tree.folder)
            found.append(plain := replace(plain, setup=[*plain.setup, step]))
        else:
            found += _with_build(tree, plain)
        # Another Node mends what the tests or an install script do, and no missing package.
        found += [replace(plain, toolchain=each) for each in others if install in installs[:2]]
    if not needs_install and has_node and _needs_only_node(found[0], scripts):
        found[0] = replace(found[0], offline=True)
    toolchain = node_choices(tree, nothing.nodes, host)[0]
    only_tests = Recipe(tests=tests, offline=has_node, toolchain=toolchain)
    if tests and _needs_only_node(only_tests, scripts) and not _imports_packages(tree):
        loads_one = re.search(r"--(import|require|loader)[ =]\w|-r \w", tests.command)
        found += [] if loads_one else [only_tests]
    return found


def _with_build(tree: FileTree, plain: Recipe) -> list[Recipe]:
    """Tests may load the project's build, which CI or an earlier script would have made."""
    if not (tree.date and plain.build and plain.tests):
        return [plain]
    if plain.tests.built_by or plain.tests.command.startswith("npm test"):
        return [plain]
    step = SetupStep("Build the project", plain.build.command, tree.folder, plain.build.env)
    built = replace(plain, setup=[*plain.setup, step])
    is_in_script = any(
        re.fullmatch(r"\S+( -\S+)?( run)? build", part.text)
        for part in _parts(_scripts(tree), "test")
    )
    return [built, plain] if is_in_script else [plain, built]


def _checks(tree: FileTree, root: FileTree, tests: Check | None, install: Install) -> Recipe:
    scripts, run = _scripts(tree), f"{install.manager} run"
    if tests and (tests.built_by or tests.command.startswith("npm ")):
        # npm refuses to run the scripts of a project whose `devEngines` name another manager.
        forced = {"npm_config_force": "true"} if "devEngines" in root.json("package.json") else {}
        tests = replace(tests, env={**tests.env, **install.env, **forced})
    built = replace(build(f"{run} build", tree.folder), env=install.env)
    linted = replace(lint(f"{run} lint", tree.folder), env=install.env)
    return Recipe(
        setup=install.steps,
        build=built if "build" in scripts else None,
        tests=tests,
        lint=linted if "lint" in scripts else None,
    )


def _scripts(tree: FileTree) -> dict[str, str]:
    return scripts_in(tree.text(MANIFEST))


def _from_the_root(tree: FileTree, root: FileTree) -> Check | None:
    """A workspace's package with no test settings of its own is tested with the root's."""
    has_own = any(re.match(r"(vitest|jest)\.config\.", path) for path in tree.paths)
    if root.folder == tree.folder or has_own or _scripts(tree).keys() & _TEST_SCRIPTS:
        return None
    check = _tests(root, _scripts(root), _packages(root))
    if check is None or check.runner not in ("vitest", "jest") or check.command.startswith("npm "):
        return None
    package = tree.folder.removeprefix(root.folder).lstrip("/")
    return replace(check, command=f"{check.command} {shlex.quote(f'{package}/')}")


def _packages(tree: FileTree) -> set[str]:
    package = tree.json("package.json")
    return {name for key in ("dependencies", "devDependencies") for name in table(package, key)}


def _tools(tree: FileTree, tests: Check) -> list[str]:
    """The development dependencies that only scripts for linting, releasing and the like start."""
    if tests.command.startswith("npm "):
        return []
    scripts = _scripts(tree)
    builds = [part.text for name in ("build", "prepare") for part in _parts(scripts, name)]
    suffixes = NODE.files.source_suffixes
    code = (path for path in tree.paths if path.endswith(suffixes) and "lint" not in path)
    imported = {name for path in code for name in _IMPORTED.findall(tree.text(path))}
    needed = imported | {tests.runner, *_words([tests.command, *builds])}
    started = _words(scripts.values())
    return [
        name
        for name in table(tree.json(MANIFEST), "devDependencies")
        if name not in needed and (name in started or _LINTS.search(name))
    ]


def _words(commands: Iterable[str]) -> set[str]:
    return {word for command in commands for word in re.findall(r"[\w@.-]+", command)}


def _imports_packages(tree: FileTree) -> bool:
    """False where the only dependencies are tools, which the tests do without."""
    if tree.json("package.json").get("dependencies"):
        return True
    if not _packages(tree):
        return False
    names = "|".join(map(re.escape, _packages(tree)))
    imported = re.compile(rf"""(from|import|require)[ (]+['"]({names})['"/]""")
    tests = (path for path in tree.paths if path.endswith((".js", ".mjs", ".cjs")))
    return any(imported.search(tree.text(path)) for path in tests if is_test_file(path))


def _tests(tree: FileTree, scripts: dict[str, str], packages: set[str]) -> Check | None:
    suffixes = NODE.files.source_suffixes
    files = [path for path in tree.paths if path.endswith(suffixes) and is_test_file(path)]
    for name in _TEST_SCRIPTS:
        parts = list(_parts(scripts, name))
        for at, part in enumerate(parts):
            if check := _runner_check(tree, part, parts[:at]):
                return check if files or check.runner != "node" else None
    if "tape" in packages and (entry := _entry_file(scripts)):
        return suite(shlex.join(["node", entry]), tree.folder, "tape")
    if runner := next((name for name in _RUNNERS if name in packages and files), None):
        words = [*_RUNNERS[runner], *added_arguments(tree, runner)]
        return suite(shlex.join(words), tree.folder, runner)
    if any("node:test" in tree.text(path) for path in files[:20]):
        return suite("node --test", tree.folder, "node")
    if "no test specified" not in scripts.get("test", "no test specified"):
        return suite("npm test", tree.folder, None)
    return None


def _entry_file(scripts: dict[str, str]) -> str | None:
    """The test file or folder that a script gives to Node itself, as tape allows."""
    texts = (part.text for name in _TEST_SCRIPTS for part in _parts(scripts, name))
    found = filter(None, map(_RUNS_A_FILE.fullmatch, texts))
    return next((each[1] for each in found if "test" in each[1]), None)


def _parts(scripts: dict[str, str], name: str, depth: int = 0) -> Iterator[_Part]:
    if name not in scripts or depth > 5:
        return
    yield from _parts(scripts, f"pre{name}", depth + 1)
    texts = [text.strip() for text in scripts[name].split("&&")]
    for number, text in enumerate(texts, start=1):
        yield _Part(text, name, number == len(texts))
        if other := _ANOTHER_SCRIPT.fullmatch(text):
            yield from _parts(scripts, other[1], depth + 1)


def _runner_check(tree: FileTree, part: _Part, earlier: list[_Part]) -> Check | None:
    """Starts the runner itself where it can, so that the script's lint step is not judged too."""
    # What a pipe feeds is a formatter, which would turn the report into prose.
    if piped := re.fullmatch(r"((?:.* )?tape? [^|]*)\|[^|]*", part.text):
        part = part._replace(text=piped[1].strip())
    try:
        words = shlex.split(part.text)
    except ValueError:
        return None
    at = next((at for at, word in enumerate(words) if _runner_at(words, at)), None)
    if at is None or _ANOTHER_SCRIPT.fullmatch(part.text):
        return None
    runner = _program(words[at])
    if runner == "vitest" and _VITEST_JOBS.intersection(words[at:]):
        return None
    env = dict(word.split("=", 1) for word in words[:at] if re.match(r"\w+=", word))
    # Node's own options, such as --experimental-vm-modules, would be lost without the script.
    has_options = at > 1 and "node" in words[: at - 1] and words[at - 1].startswith("-")
    needs_shell = re.search(r"[$|;<>]", part.text) or "NODE_OPTIONS" in env or has_options
    # Mocha, AVA, tap and tape expand a glob themselves; the others would find no test by it.
    is_glob = re.search(r"(^| )[^ '\"=]*\*", part.text) and runner in ("jest", "vitest")
    needs_shell = needs_shell or is_glob or (runner == "node" and "*" in part.text)
    built_by = "npm run build" if not needs_shell and _builds_and_lints(tree, earlier) else ""
    builds = not built_by and any(_BUILDS.search(each.text) for each in earlier)
    if part.is_last and (needs_shell or builds):
        start = ["npm", "test"] if part.script == "test" else ["npm", "run", part.script]
        flags = added_arguments(tree, runner, part.text)
        return suite(shlex.join([*start, *(["--", *flags] if flags else [])]), tree.folder, runner)
    # A wrapper such as istanbul takes `--` before the runner's own arguments.
    arguments = words[at + 2 :] if words[at + 1 : at + 2] == ["--"] else words[at + 1 :]
    if needs_shell:
        arguments, env = (["--test"] if runner == "node" else []), {}
    command = [runner, *kept_arguments(runner, arguments), *added_arguments(tree, runner)]
    return replace(suite(shlex.join(command), tree.folder, runner, env), built_by=built_by)


def _builds_and_lints(tree: FileTree, earlier: list[_Part]) -> bool:
    """Whether a commit's script does just that before its tests, so that the build can go alone."""
    build_parts = list(_parts(_scripts(tree), "build"))
    others = [
        each
        for each in earlier
        if each not in build_parts and not _ANOTHER_SCRIPT.fullmatch(each.text)
    ]
    has_both = tree.date and others and any(each in earlier for each in build_parts)
    return bool(has_both) and all(_LINTS.search(f"{each.script} {each.text}") for each in others)


def _program(word: str) -> str:
    """`mocha` for `./node_modules/.bin/_mocha`."""
    return (tool_name(word) if "node_modules/" in word else word).removeprefix("_")


def _runner_at(words: list[str], at: int) -> bool:
    is_builtin = words[at] == "node" and "--test" in words[at:]
    return is_builtin or _program(words[at]) in (*_RUNNERS, *_NEED_FILES)


def _needs_only_node(recipe: Recipe, scripts: dict[str, str]) -> bool:
    for check in recipe.checks:
        script = _ANOTHER_SCRIPT.fullmatch(check.command)
        texts = [part.text for part in _parts(scripts, script[1])] if script else [check.command]
        if not all(text.startswith("node ") or _ANOTHER_SCRIPT.fullmatch(text) for text in texts):
            return False
    return True
