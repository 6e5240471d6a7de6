"""Where other versions of Node are."""

from arena_ls.ecosystems.versions import Installs, Versions, managed

_FNM = "node-versions/*/installation"

VERSIONS = Versions(
    key="node",
    title="Node",
    examples=("14", "18", "22"),
    names="node",
    probe=("--version",),
    prints=r"\Av(\d+\.\d+\.\d+)",
    installs=(
        Installs("NVM_DIR", ".nvm", "versions/node/*"),
        Installs("NVM_HOME", "AppData/Roaming/nvm", "v*"),
        Installs("FNM_DIR", ".local/share/fnm", _FNM),
        Installs("", ".fnm", _FNM),
        Installs("", "Library/Application Support/fnm", _FNM),
        Installs("VOLTA_HOME", ".volta", "tools/image/node/*"),
        Installs("NODENV_ROOT", ".nodenv", "versions/*"),
        *managed("nodejs", "node"),
        Installs("HOMEBREW_PREFIX", "/opt/homebrew", "opt/node@*"),
    ),
    advice="`nvm install {0}` or `fnm install {0}`",
    companions="npm npx corepack",
    conda_packages=("nodejs={}",),
)
