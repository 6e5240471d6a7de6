"""Installing a project's packages as they were, with the package manager that it used."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.node.releases import ANY_NODE
from arena_ls.ecosystems.node.toolchain import MANAGERS_FOLDER
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import SetupStep
from arena_ls.ecosystems.versions import numbers

# npm would wait five minutes before it retries a dead connection, which is all that a step has.
_NPM_FLAGS = "--no-audit --no-fund --fetch-timeout=60000"
_LOOSE = "--no-save --legacy-peer-deps --ignore-scripts"
_NODES_WITH_NPM_7 = range(16, ANY_NODE.stop)
_NPM_7 = datetime(2021, 10, 26, tzinfo=UTC)
"""When an npm that installs peer dependencies first came with a long-term Node."""
_PNPM_10 = datetime(2025, 1, 7, tzinfo=UTC)
_PNPM_BY_LOCK = {"5": 5, "5.1": 5, "5.2": 5, "5.3": 6, "5.4": 7, "6.0": 8, "6.1": 8}
_NODE_BY_PNPM = {11: 22, 9: 18, 8: 16, 7: 14, 6: 12}
_NODE_BY_YARN = {4: 18, 3: 12}
_PIN = re.compile(r"=?(0\.\d+|\d+)(\.\d+){1,2}")
_OWN_PROTOCOL = re.compile(r'"(workspace|catalog|patch|portal|link):')


@dataclass(frozen=True)
class Install:
    manager: str
    steps: list[SetupStep]
    nodes: range = ANY_NODE
    """The major versions of Node on which it works."""
    env: Mapping[str, str] = field(default_factory=dict)
    """What the checks need, should a script start the manager."""
    runs_prepare: bool = True
    """Whether it runs the project's own `prepare` script."""


def install_root(tree: FileTree) -> FileTree:
    """The workspace that the package belongs to, if any."""
    for above in tree.upwards():
        if above.has("pnpm-workspace.yaml") or "workspaces" in above.json("package.json"):
            return above
        if above is tree and tree.has("package-lock.json", "pnpm-lock.yaml", "yarn.lock"):
            break
    return tree


def exact_install(root: FileTree, host: Machine) -> Install:
    name, pinned = _declared(root)
    if name == "pnpm" or (not name and root.has("pnpm-lock.yaml", "pnpm-workspace.yaml")):
        return _pnpm(root, pinned, host)
    uses_yarn = root.has("yarn.lock", ".yarnrc.yml") and not root.has("package-lock.json")
    return _yarn(root, pinned, host) if name == "yarn" or (not name and uses_yarn) else _npm(root)


def loose_installs(root: FileTree) -> list[Install]:
    """An old commit's peer ranges and install scripts often no longer work."""
    if _is_beyond_npm(root):
        return []
    loose = f"npm install {_LOOSE}"
    commands = [f"{loose}{_before(root)} {_NPM_FLAGS}"]
    if root.date:
        # A registry, or a company's mirror of it, may have lost a version or its date.
        wanted = table(root.json("package.json"), "devDependencies")
        pins = {name: _PIN.fullmatch(str(version)) for name, version in wanted.items()}
        widened = [f"{name}@{pin[1]}" for name, pin in pins.items() if pin]
        commands.append(f"{loose} {_NPM_FLAGS} {shlex.join(['--no-package-lock', *widened])}")
    return [Install("npm", [_step(root, command)], runs_prepare=False) for command in commands]


def installs_without(root: FileTree, tools: Sequence[str]) -> list[Install]:
    """For a tool that can no longer be had. From npm 7 on, `uninstall` installs all the rest."""
    if not tools or _is_beyond_npm(root):
        return []
    command = f"npm uninstall {_LOOSE}{_before(root)} {_NPM_FLAGS} {shlex.join(tools)}"
    step = replace(_step(root, command), label="Install the dependencies, but for these tools")
    return [Install("npm", [step], _NODES_WITH_NPM_7, runs_prepare=False)]


def _is_beyond_npm(root: FileTree) -> bool:
    """npm knows none of these protocols, and its error would only distract from the real one."""
    manifests = (path for path in root.paths if path.rpartition("/")[2] == "package.json")
    return any(_OWN_PROTOCOL.search(root.text(path)) for path in manifests)


def _declared(root: FileTree) -> tuple[str, str]:
    """The manager that package.json names, and its version if it gives one."""
    package = root.json("package.json")
    wanted = table(package, "devEngines", "packageManager")
    text = package.get("packageManager") or f"{wanted.get('name')}@{wanted.get('version')}"
    found = re.match(r"(npm|pnpm|yarn)\b(?:@[\^~>=]*(\d+(?:\.\d+){0,2}(?:-[\w.]+)?))?", str(text))
    return (found[1], found[2] or "") if found else ("", "")


def _npm(root: FileTree) -> Install:
    lock = root.text("npm-shrinkwrap.json") or root.text("package-lock.json")
    written = re.search(r'"lockfileVersion": *(\d)', lock)
    is_old = written[1] == "1" if written else bool(root.date and root.date < _NPM_7)
    flags = f"{'--legacy-peer-deps ' * is_old}{_NPM_FLAGS}"
    needs_7 = (written and written[1] > "2") or "workspaces" in root.json("package.json")
    nodes = _NODES_WITH_NPM_7 if needs_7 else ANY_NODE
    is_locked = root.has("package-lock.json", "npm-shrinkwrap.json")
    verb = "ci" if is_locked else f"install --no-package-lock{_before(root)}"
    return Install("npm", [_step(root, f"npm {verb} {flags}")], nodes)


def _pnpm(root: FileTree, pinned: str, host: Machine) -> Install:
    version = pinned or str(_pnpm_by_lock(root))
    frozen = " --frozen-lockfile" if root.has("pnpm-lock.yaml") else ""
    # From 11 on, a build script that nobody approved fails the install, and is not just skipped.
    strict = {"pnpm_config_strict_dep_builds": "false"} if numbers(version)[0] >= 11 else {}
    step = _step(root, f"pnpm install{frozen}", **strict)
    if root.date is None and host.has("pnpm"):
        return Install("pnpm", [step])
    # These cannot download on Node 20 and later.
    release = (*numbers(version), 99, 99)[:3]
    is_stuck = release < (7, 33) or (8,) <= release < (8, 3, 1)
    nodes = range(_oldest_node(_NODE_BY_PNPM, version), 19 if is_stuck else ANY_NODE.stop)
    return Install("pnpm", [_manager_step("pnpm", f"pnpm@{version}"), step], nodes)


def _pnpm_by_lock(root: FileTree) -> int:
    lock = root.text("pnpm-lock.yaml")
    written = re.match(r"lockfileVersion: *['\"]?([\d.]+)", lock)
    if written and written[1] in _PNPM_BY_LOCK:
        return _PNPM_BY_LOCK[written[1]]
    engine = str(table(root.json("package.json"), "engines").get("pnpm", ""))
    asked = re.match(r"[\^~>= ]*(1\d)\b", engine)
    # 9, 10 and 11 write the same format, but only 11 puts another document before it.
    if lock.startswith("---") or asked:
        return max(int(asked[1]) if asked else 0, 11 if lock.startswith("---") else 0)
    has_old_patches = re.search(r"(?m)^ +hash: [a-z2-7]{26}$", lock)
    return 9 if has_old_patches or (root.date and root.date < _PNPM_10) else 10


def _yarn(root: FileTree, pinned: str, host: Machine) -> Install:
    version = _berry(root, pinned)
    if version is None:
        # Yarn 1 alone makes an error of any package's `engines`. Its time limit for a download
        # also counts the time that it spends unpacking others.
        flags = "--frozen-lockfile --ignore-engines --network-timeout 120000"
        step = _step(root, f"yarn install {flags}")
        is_there = root.date is None and host.has("yarn")
        return Install("yarn", [step] if is_there else [_manager_step("Yarn", "yarn@1"), step])
    # Yarn 1 hands over to the release that a project keeps in its repository.
    kept = re.search(r"(?m)^yarnPath: *['\"]?([^'\"\s]+)", root.text(".yarnrc.yml"))
    published = "2" if numbers(version)[0] == 2 else version
    package = "yarn@1" if kept and root.has(kept[1]) else f"@yarnpkg/cli-dist@{published}"
    # Without node_modules, the test runner would not be on PATH.
    env = {"YARN_NODE_LINKER": "node-modules"}
    steps = [_manager_step("Yarn", package), _step(root, "yarn install", **env)]
    nodes = range(_oldest_node(_NODE_BY_YARN, version), ANY_NODE.stop)
    return Install("yarn", steps, nodes, env, runs_prepare=False)


def _berry(root: FileTree, pinned: str) -> str | None:
    """The version of Yarn, if that is 2 or later."""
    if pinned:
        return pinned if numbers(pinned)[0] >= 2 else None
    if written := re.search(r"(?m)^__metadata:\s+version: (\d+)", root.text("yarn.lock")):
        return "2" if int(written[1]) <= 4 else "3" if int(written[1]) <= 6 else "4"
    is_classic = "# yarn lockfile v1" in root.text("yarn.lock")
    return "4" if root.has(".yarnrc.yml") and not is_classic else None


def _oldest_node(nodes: dict[int, int], version: str) -> int:
    since = (node for major, node in nodes.items() if numbers(version)[0] >= major)
    return next(since, ANY_NODE.start)


def _before(root: FileTree) -> str:
    return f" --before={root.date:%Y-%m-%dT%H:%M:%SZ}" if root.date else ""


def _manager_step(title: str, package: str) -> SetupStep:
    """Scripts start it too, so it must be on PATH. Corepack is not in every Node."""
    command = f"npm install --prefix {MANAGERS_FOLDER} --no-save {_NPM_FLAGS} {package}"
    return SetupStep(f"Install {title}", command)


def _step(root: FileTree, command: str, **env: str) -> SetupStep:
    return SetupStep("Install the dependencies", command, root.folder, env)
