"""Where other versions of Rust are."""

from arena_ls.ecosystems.versions import Installs, Versions

VERSIONS = Versions(
    key="rust",
    title="Rust",
    examples=("1.70", "1.85"),
    names="rustc",
    probe=("--version",),
    prints=r"\Arustc (\d+\.\d+\.\d+) ",
    installs=(
        Installs("RUSTUP_HOME", ".rustup", "toolchains/*"),
        Installs("ASDF_DATA_DIR", ".asdf", "installs/rust/*/toolchains/*"),
    ),
    advice="`rustup toolchain install {0}`",
    companions="cargo rustdoc rustfmt cargo-fmt cargo-clippy clippy-driver",
    conda_packages=("rust={}",),
)
