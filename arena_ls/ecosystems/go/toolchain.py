"""The `go` command and its module cache."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from arena_ls.ecosystems.go.warm_up import STANDARD_LIBRARY, warm_up
from arena_ls.ecosystems.toolchain import CacheFolders, Downloads, ImagePart, Toolchain
from arena_ls.text.decoding import decode


def _sandbox_settings(folders: CacheFolders) -> dict[str, str]:
    """Only the archives stay in the workspace: `gofmt -l .` would walk unpacked modules."""
    modules, archives = folders.cache / "go-modules", folders.installed / "go"
    is_go = any(folders.root.glob("go.mod")) or any(folders.root.glob("*/go.mod"))
    if is_go and folders.make_folder(archives):
        folders.link(modules / "cache", archives)
    variables = {"GOMODCACHE": str(modules), "GOCACHE": str(folders.cache / "go-build")}
    go_path = Path(folders.host.get("GOPATH", "").partition(os.pathsep)[0] or folders.home / "go")
    users = Path(folders.host.get("GOMODCACHE") or go_path / "pkg" / "mod") / "cache" / "download"
    if not folders.network and users.is_absolute():
        variables["GOPROXY"] = f"{users.as_uri()},off"
    return variables


def _named_in_sums(root: Path) -> Callable[[str], bool]:
    """Go checks each of these archives against its sum again before it uses it."""
    wanted = set()
    for sums in (file for depth in range(3) for file in root.glob(f"{'*/' * depth}go.sum")):
        text = decode(sums.read_bytes()) if sums.is_file() else ""
        for module, version, only_manifest in re.findall(r"(?m)^(\S+) ([^\s/]+)(/go.mod)? ", text):
            stem = re.sub(
                "[A-Z]", lambda capital: f"!{capital[0].lower()}", f"{module}/@v/{version}"
            )
            wanted |= {f"{stem}.mod"} if only_manifest else {f"{stem}.zip", f"{stem}.info"}
    return wanted.__contains__


TOOLCHAIN = Toolchain(
    program="go",
    variables="GOROOT GOPATH GOMODCACHE GOTOOLCHAIN",
    registry_variables="GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB",
    package_caches=(STANDARD_LIBRARY,),
    downloads=(Downloads("go/download", _named_in_sums),),
    build_caches=("go-build", "go-modules"),
    warm_up=warm_up,
    package_names=(("go.mod", r'(?m)^module +"?([\w./~-]+)'),),
    release_commands=r"\bgo +(?:get|install|run|mod +download) +(?:\S+ +)*?NAME(?:/\S*)?@",
    release_pages=r"(?:proxy\.golang\.org|pkg\.go\.dev)/NAME(?![\w.-])",
    sandbox_settings=_sandbox_settings,
    error_signs=r"^\S+\.go:\d+:\d+: |^go: (?!downloading|finding|extracting|warning)|^panic: ",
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
