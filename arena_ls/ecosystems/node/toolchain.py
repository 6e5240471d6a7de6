"""Node and its package managers."""

from pathlib import Path

from arena_ls.ecosystems.toolchain import CacheFolders, ImagePart, Store, Toolchain

_INSTALLABLE = "eslint biome prettier tsc vitest jest mocha playwright ava tap"


def _installer_settings(network: bool) -> dict[str, str]:
    """An edit to a hard-linked file would reach the store, and every later install from it."""
    return _for_pnpm("package_import_method", "clone-or-copy") if network else {}


def _sandbox_settings(folders: CacheFolders) -> dict[str, str]:
    store = _for_pnpm("store_dir", str(folders.cache / "pnpm")) if folders.network else {}
    return store | {
        "npm_config_cache": str(folders.cache / "npm"),
        "YARN_GLOBAL_FOLDER": str(folders.installed / "yarn"),
    }


def _for_pnpm(setting: str, value: str) -> dict[str, str]:
    """pnpm changed its prefix in version 11."""
    return {f"{prefix}_config_{setting}": value for prefix in ("npm", "pnpm")}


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
    program_folders=(Path("node_modules", ".bin"),),
    stores=(
        Store("COREPACK_HOME", "corepack", ".cache/node/corepack", ("v1/*/*",)),
        Store("PLAYWRIGHT_BROWSERS_PATH", "playwright", ".cache/ms-playwright", ("*-*",)),
    ),
    installer_settings=_installer_settings,
    sandbox_settings=_sandbox_settings,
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
