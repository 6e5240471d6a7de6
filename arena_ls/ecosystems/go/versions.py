"""Where other versions of Go are."""

from arena_ls.ecosystems.versions import Installs, Versions, managed

VERSIONS = Versions(
    key="go",
    title="Go",
    examples=("1.20", "1.24"),
    names="go",
    probe=("version",),
    prints=r"\Ago version go(\d+(?:\.\d+)+) ",
    installs=(
        Installs("", "sdk", "go*"),
        Installs("GOENV_ROOT", ".goenv", "versions/*"),
        *managed("golang", "go", "/go"),
        Installs("", "/usr/lib", "go-*"),
    ),
    advice="`mise install go@{0}` or an archive from go.dev/dl unpacked as ~/sdk/go{0}",
    companions="gofmt",
    settings=(("GOROOT", ""), ("GOTOOLCHAIN", "local")),
    conda_packages=("go-nocgo={}",),
)
