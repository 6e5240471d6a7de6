"""Cargo and rustup."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.ecosystems.toolchain import Downloads, ImagePart, Store, Toolchain


def _locked_crates(root: Path) -> Callable[[str], bool]:
    """Only what a lock file names, since any other crate could be a later release of this one."""
    archives: set[str] = set()
    for lock in (root / "Cargo.lock", *root.glob("*/Cargo.lock")):
        with suppress(OSError):
            text = lock.read_text("utf-8", errors="replace")
            locked = re.findall(r'name = "(.+)"\nversion = "(.+)"\nsource = ', text)
            archives.update(f"{name}-{version}.crate" for name, version in locked)
    return lambda path: path.rpartition("/")[2] in archives


def _warm_up(argv: Sequence[str], folder: Path) -> list[list[str]]:
    if list(argv[:2]) != ["cargo", "test"]:
        return []
    own = argv[: argv.index("--")] if "--" in argv else argv
    return [[*(word for word in own if word not in ("--doc", "--no-run")), "--no-run"]]


TOOLCHAIN = Toolchain(
    program="cargo",
    variables="RUSTUP_HOME RUSTUP_TOOLCHAIN CARGO_HOME",
    registry_variables="CARGO_HTTP_CAINFO",
    installed_programs=(Path("cargo", "bin"),),
    stores=(
        Store("CARGO_HOME", "cargo", ".cargo", ("config*", "credentials*"), ("registry", "git")),
    ),
    downloads=(Downloads("cargo/registry/cache", _locked_crates),),
    warm_up=_warm_up,
    package_names=(("Cargo.toml", r"(?m)^\[package\]\n(?:(?!\[).*\n)*?name *= *.([\w-]+)"),),
    release_commands=r"\bcargo +(?:add|install|download|clone) +(?:[^-\s]\S* +)*?NAME(?![\w./-])",
    release_pages=r"(?:crates\.io/(?:api/v1/)?crates|docs\.rs(?:/crate)?)/NAME(?![\w-])",
    proxy_settings=lambda host, port, given: {"CARGO_HTTP_PROXY": f"http://{host}:{port}"},
    offline_settings=(("CARGO_NET_OFFLINE", "true"),),
    error_signs=r"^error(\[E\d+\])?: (?!could not compile|test failed|\d+ targets? failed)",
    image=(
        ImagePart(
            "cargo rustc",
            (
                "COPY --from=rust:1-bookworm /usr/local/rustup/ /usr/local/rustup/",
                "COPY --from=rust:1-bookworm /usr/local/cargo/ /usr/local/cargo/",
                "ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo "
                "PATH=/usr/local/cargo/bin:$PATH",
            ),
        ),
    ),
)
