"""What toolchains keep in the user's home folder. Each entry is a glob from that folder."""

_MAC = "Library/Application Support"

SETTINGS = (
    *(".gitconfig*", ".gitignore*", ".git-credentials", ".config/git/*", ".netrc", ".curlrc"),
    *(".tool-versions", ".asdfrc", ".config/mise/*.toml", ".condarc", ".mambarc"),
    *(".pip/pip.conf", ".config/pip/pip.conf", f"{_MAC}/pip/pip.conf", ".pydistutils.cfg"),
    *(".config/uv/uv.toml", ".config/pypoetry/*.toml", f"{_MAC}/pypoetry/*.toml"),
    *(".config/pdm/*.toml", f"{_MAC}/pdm/*.toml", ".python-version"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".nvmrc"),
    *(".config/pnpm/*", "Library/Preferences/pnpm/*"),
    *(".config/go/env", ".config/go/telemetry/mode", f"{_MAC}/go/env"),
    *(".cargo/config*", ".cargo/credentials*", ".cargo/env"),
    *(".m2/*.xml", ".mavenrc", ".gradle/gradle.properties", ".gradle/init.gradle*"),
    *(".gradle/init.d/*", ".sbt/repositories", ".sbt/.credentials", ".ivy2/.credentials"),
    *(".gemrc", ".bundle/config", ".nuget/NuGet/*", ".config/NuGet/*"),
    *(".composer/*.json", ".config/composer/*.json", ".docker/config.json"),
)
"""Small files, such as the addresses of registries. A private home gets copies."""

INSTALLATIONS = (
    *(".asdf", ".nix-profile", ".conda", ".local/bin", ".local/lib", ".local/pipx"),
    *(f".local/share/{name}" for name in ("mise", "uv", "pipx", "pnpm", "fnm", "gem", "pypoetry")),
    *(".local/state/mise", ".config/gh", ".docker/cli-plugins", ".docker/contexts"),
    *(".pyenv", "Library/Python", ".nvm", ".volta", ".fnm", ".nodenv", ".bun", ".deno"),
    *(".npm", ".yarn", ".node-gyp", "Library/pnpm", "go", "sdk", ".goenv"),
    *(".rustup", ".cargo/bin", ".cargo/registry", ".cargo/git"),
    *(".sdkman", ".jdks", ".jenv", ".m2/repository", ".m2/wrapper", ".ivy2/cache", ".sbt/boot"),
    *(".gradle/caches", ".gradle/wrapper", ".gradle/jdks"),
    *(".rbenv", ".rvm", ".gem", ".dotnet", ".nuget/packages", ".mix", ".hex"),
    *(".conan", ".conan2", ".cmake", ".ghcup", ".stack", ".cabal", ".opam", ".pub-cache"),
    *(f"{folder}/{name}" for folder in (".cache", "Library/Caches") for name in (
        *("pip", "uv", "pypoetry", "node", "node-gyp", "pnpm", "yarn", "Yarn", "go-build"),
        *("ms-playwright", "puppeteer", "Cypress", "coursier", "Coursier", "ccache"),
    )),
)  # fmt: skip
"""Toolchains and downloaded packages, which are too large to copy. A private home gets links."""

CACHES = (
    *(".npm", "go/pkg/mod", ".cargo/registry", ".cargo/git"),
    *(
        f"{folder}/{name}"
        for folder in (".cache", "Library/Caches")
        for name in ("pip", "uv", "go-build")
    ),
)
"""Those that are worth keeping between runs, even for a user who has none yet."""
