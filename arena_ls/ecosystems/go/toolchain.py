"""The `go` command and its module cache."""

import os
from pathlib import Path

from arena_ls.ecosystems.toolchain import CacheFolders, ImagePart, Toolchain


def _sandbox_settings(folders: CacheFolders) -> dict[str, str]:
    """Only the archives stay in the workspace: `gofmt -l .` would walk unpacked modules."""
    modules, archives = folders.cache / "go-modules", folders.installed / "go"
    is_go = any(folders.root.glob("go.mod")) or any(folders.root.glob("*/go.mod"))
    if is_go and folders.make_folder(archives):
        folders.link(modules / "cache", archives)
    variables = {"GOMODCACHE": str(modules)}
    go_path = Path(folders.host.get("GOPATH", "").partition(os.pathsep)[0] or folders.home / "go")
    users = Path(folders.host.get("GOMODCACHE") or go_path / "pkg" / "mod") / "cache" / "download"
    if not folders.network and users.is_absolute():
        variables["GOPROXY"] = f"{users.as_uri()},off"
    return variables


TOOLCHAIN = Toolchain(
    program="go",
    variables="GOROOT GOPATH GOMODCACHE GOTOOLCHAIN",
    registry_variables="GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB",
    sandbox_settings=_sandbox_settings,
    image=(
        ImagePart(
            "go gofmt",
            (
                "COPY --from=golang:1-bookworm /usr/local/go/ /usr/local/go/",
                "RUN ln -s /usr/local/go/bin/go /usr/local/go/bin/gofmt /usr/local/bin/",
            ),
        ),
    ),
)
