"""The scripts of a `package.json`, each with the command that starts it."""

import json
from collections.abc import Callable, Collection

from arena_ls.ecosystems.ecosystem import PackageScript
from arena_ls.ecosystems.manifests import table

_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


def package_scripts(
    paths: Collection[str], prefix: str, read: Callable[[str], str]
) -> list[PackageScript]:
    if f"{prefix}package.json" not in paths:
        return []
    try:
        scripts = table(json.loads(read(f"{prefix}package.json")), "scripts")
    except (ValueError, RecursionError):
        return []
    locked = (name for lock, name in _MANAGERS.items() if lock in paths or prefix + lock in paths)
    manager = next(locked, "npm")
    return [PackageScript((manager, "run", name), str(body)) for name, body in scripts.items()]
