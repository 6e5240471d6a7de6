"""Node and its package managers."""

import re
from collections.abc import Mapping
from pathlib import Path

from arena_ls.ecosystems.toolchain import CacheFolders, ImagePart, Store, Toolchain

MANAGERS_FOLDER = ".arena/npm"
"""Where a recipe installs pnpm or Yarn, apart from the project's own packages."""
_INSTALLABLE = "eslint biome prettier tsc vitest jest mocha playwright ava tap tape"


def _installer_settings(network: bool) -> dict[str, str]:
    if not network:
        # Before it runs a script, pnpm 11 may decide to install again.
        return {"pnpm_config_verify_deps_before_run": "false"}
    # An edit to a hard-linked file would reach the store, and every later install from it.
    return _for_pnpm("package_import_method", "clone-or-copy")


def _sandbox_settings(folders: CacheFolders) -> dict[str, str]:
    store = _for_pnpm("store_dir", str(folders.cache / "pnpm")) if folders.network else {}
    return store | {
        "npm_config_cache": str(folders.cache / "npm"),
        "YARN_GLOBAL_FOLDER": str(folders.installed / "yarn"),
    }


def _container_settings(root: Path, home: str, network: bool) -> dict[str, str]:
    """The workspace is a disk of its own there, so pnpm would put its store inside it."""
    return _for_pnpm("store_dir", f"{home}/.local/share/pnpm/store") if network else {}


def _proxy_settings(host: str, port: int, given: Mapping[str, str]) -> dict[str, str]:
    url = f"http://{host}:{port}"
    return {"NODE_USE_ENV_PROXY": "1"} | _for_pnpm("proxy", url) | _for_pnpm("https_proxy", url)


def _for_pnpm(setting: str, value: str) -> dict[str, str]:
    """pnpm changed its prefix in version 11."""
    return {f"{prefix}_config_{setting}": value for prefix in ("npm", "pnpm")}


def _mend_install(command: str, output: str) -> str | None:
    """A registry may have lost one version. Another of that time and major version may do."""
    lost = re.search(r"No matching version found for (@?[\w./-]+)@[\^~=]?(0\.\d+|\d+)\.", output)
    is_dated = command.startswith("npm install") and " --before=" in command
    if not lost or not is_dated or f" {lost[1]}@" in command:
        return None
    return f"{command}{'' if ' --no-save' in command else ' --no-save'} {lost[1]}@{lost[2]}"


TOOLCHAIN = Toolchain(
    program="npm",
    installable_programs=_INSTALLABLE,
    variables="""
        NVM_DIR NVM_BIN npm_config_cache npm_config_prefix npm_config_user_agent npm_execpath
        npm_node_execpath NODE_EXTRA_CA_CERTS VOLTA_HOME COREPACK_HOME PLAYWRIGHT_BROWSERS_PATH
    """,
    registry_variables="""
        npm_config_registry NPM_CONFIG_REGISTRY npm_config_cafile NPM_CONFIG_CAFILE
        npm_config_userconfig NPM_CONFIG_USERCONFIG YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
        COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS
    """,
    refused_variables="NODE_OPTIONS NODE_PATH ELECTRON_RUN_AS_NODE",
    program_folders=(Path("node_modules", ".bin"), Path(MANAGERS_FOLDER, "node_modules", ".bin")),
    stores=(
        Store("COREPACK_HOME", "corepack", ".cache/node/corepack", ("v1/*/*",)),
        Store("PLAYWRIGHT_BROWSERS_PATH", "playwright", ".cache/ms-playwright", ("*-*",)),
    ),
    package_caches=("npm/_cacache", "pnpm", "yarn"),
    installer_settings=_installer_settings,
    package_names=(("package.json", r'\A\s*\{[^{}]*?"name"\s*:\s*"([@\w./-]+)"'),),
    release_commands=r"\b(?:p?npm|yarn|bun) +(?:install|i|add|pack|diff) +(?:\S+ +)*?"
    r"[\"']?(?:\S+@npm:|--diff=)?NAME(?![\w./-])",
    release_pages=r"(?:npmjs\.\w+(?:/package)?|unpkg\.com|jsdelivr\.net/npm)/NAME(?![\w.-])",
    proxy_settings=_proxy_settings,
    offline_settings=tuple(_for_pnpm("offline", "true").items()),
    sandbox_settings=_sandbox_settings,
    container_settings=_container_settings,
    error_signs=(
        r"ERR_PNPM_\w+|^npm (ERR!|error) (?!code |path |errno |syscall |command failed|E[A-Z]+$)\S"
        r"|^error .*(incompatible|lockfile)|YN00(01|09|28|35):|error TS\d+:"
        r"|^\s*(Syntax|Reference|Type)?Error( \[\w+\])?: |Cannot find (module|package) "
    ),
    mend_install=_mend_install,
    lost_signs=r"(?m)^npm (ERR!|error) (code (ETARGET|E404)|An unknown git error)",
    stall_signs=r"network timeout|ETIMEDOUT|E\w+TIMEOUT",
    image=(
        ImagePart(
            "node npm npx corepack",
            ("COPY --from=node:24-bookworm /usr/local/ /usr/local/",),
            needed_by=f"{_INSTALLABLE} pnpm pnpx yarn",
            marker="package.json",
        ),
        ImagePart(
            "pnpm pnpx yarn",
            ("RUN rm -f /usr/local/bin/yarn /usr/local/bin/yarnpkg && corepack enable",),
        ),
    ),
)
