"""Which of the host's variables a command gets."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from arena_ls.settings.user import extra_variables
from arena_ls.system import platform


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


BASELINE = _names("""
    PATHEXT SYSTEMROOT COMSPEC WINDIR HOME USERPROFILE LANG TERM SHELL USER USERNAME LOGNAME
    NVM_DIR NVM_BIN npm_config_cache npm_config_prefix npm_config_user_agent npm_execpath
    npm_node_execpath SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE GIT_SSH_COMMAND
    GIT_ASKPASS GCM_INTERACTIVE EDITOR VISUAL BROWSER
""")
TOOLCHAINS = _names("""
    PYENV_ROOT PYENV_VERSION RBENV_ROOT RBENV_VERSION ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
    VOLTA_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN CARGO_HOME GOROOT GOPATH GOMODCACHE GOTOOLCHAIN
    JAVA_HOME DOTNET_ROOT COREPACK_HOME UV_PYTHON_INSTALL_DIR PLAYWRIGHT_BROWSERS_PATH
""")
"""Where version managers keep their programs. Without these, their shims on PATH do not work."""
NETWORK = _names("""
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
    SSL_CERT_DIR CURL_CA_BUNDLE GIT_SSL_CAINFO NIX_SSL_CERT_FILE
    PIP_CERT PIP_CONFIG_FILE PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_NO_INDEX
    PIP_TRUSTED_HOST PIP_DEFAULT_TIMEOUT
    UV_CONFIG_FILE UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_FIND_LINKS
    UV_NATIVE_TLS UV_SYSTEM_CERTS UV_HTTP_TIMEOUT
    npm_config_registry NPM_CONFIG_REGISTRY npm_config_cafile NPM_CONFIG_CAFILE
    npm_config_userconfig NPM_CONFIG_USERCONFIG YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
    COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS
    GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB CARGO_HTTP_CAINFO
""")
"""How to reach the package registries, for commands that have the network."""
NEVER = _names("""
    LD_PRELOAD LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES NODE_OPTIONS NODE_PATH ELECTRON_RUN_AS_NODE
""")


def host_variables(asked_for: Iterable[str], *, network: bool) -> dict[str, str]:
    names = (*BASELINE, *TOOLCHAINS, *platform.SYSTEM_VARIABLES, *(NETWORK if network else ()))
    return {
        name: os.environ[name]
        for name in (*names, *asked_for, *extra_variables())
        if name in os.environ
    }


def host_path() -> list[str]:
    """A relative entry would mean another folder in every command, so it is left out."""
    return [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]


def outside(checkout: Path | None, variables: dict[str, str]) -> dict[str, str]:
    """The variables, less every value or list entry that points into the user's checkout."""
    # A checkout that holds the home folder holds the user's tools too.
    if checkout is None or _is_inside(str(Path.home()), checkout):
        return variables
    mention = re.compile(rf"""(^|[\s='"]|file://){re.escape(str(checkout))}([/\\\s'"]|$)""")
    kept = {}
    for name, value in variables.items():
        entries = [entry for entry in value.split(os.pathsep) if not _is_inside(entry, checkout)]
        if entries and not mention.search(os.pathsep.join(entries)):
            kept[name] = os.pathsep.join(entries)
    return kept


def named_paths(variables: dict[str, str]) -> list[Path]:
    """The toolchains, certificates and settings that these variables send a command to."""
    values = dict.fromkeys(value.removeprefix("file://") for value in variables.values())
    return [Path(value) for value in values if value.startswith(os.sep)]


def _is_inside(value: str, checkout: Path) -> bool:
    if os.sep not in value or not Path(value).is_absolute():
        return False
    inside = tuple(os.path.normcase(f"{each}{os.sep}") for each in (checkout, checkout.resolve()))
    forms = (os.path.normpath(value), os.path.realpath(value))
    return any(os.path.normcase(form + os.sep).startswith(inside) for form in forms)
