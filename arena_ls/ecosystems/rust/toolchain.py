"""Cargo and rustup."""

from pathlib import Path

from arena_ls.ecosystems.toolchain import ImagePart, Store, Toolchain

TOOLCHAIN = Toolchain(
    program="cargo",
    variables="RUSTUP_HOME RUSTUP_TOOLCHAIN CARGO_HOME",
    registry_variables="CARGO_HTTP_CAINFO",
    installed_programs=(Path("cargo", "bin"),),
    stores=(
        Store("CARGO_HOME", "cargo", ".cargo", ("config*", "credentials*"), ("registry", "git")),
    ),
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
