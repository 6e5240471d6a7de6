"""Compiling what `go test` needs, once for all judgings."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

STANDARD_LIBRARY = "go-std"
"""A build cache that holds nothing of the project, so that other snapshots may have it."""

_SWITCHES = {"race", "trimpath", "cover"}
_WITH_VALUE = {"C", "tags", "mod", "gcflags", "vet", "covermode", "coverpkg"}
_ONLY_FOR_TESTS = ("-vet", "-cover")
_WRAPPERS = {"make", "sh", "bash", "gotestsum"}
_STANDARD = "{{if .Standard}}{{.ImportPath}}{{end}}"


def warm_up(argv: Sequence[str], folder: Path) -> list[list[str]]:
    if list(argv[:2]) == ["go", "test"]:
        arguments = argv[2:]
    elif argv[0] in _WRAPPERS and any("test" in word for word in argv) and _is_module(folder):
        arguments = ["./..."]
    else:
        return []
    flags = list(_build_flags(arguments))
    packages = [word for word in arguments if word == "." or word.startswith("./")]
    building = [flag for flag in flags if not flag.startswith(_ONLY_FOR_TESTS)]
    listing = ["go", "list", *building, "-e", "-deps", "-test", "-f", _STANDARD, *packages]
    shared = f'"$XDG_CACHE_HOME/{STANDARD_LIBRARY}"'
    standard_library = (
        f"packages=$({shlex.join(listing)})"
        f" && GOCACHE={shared} {shlex.join(['go', 'build', *building])} runtime $packages"
        f' && cp -R {shared}/. "$GOCACHE"'
    )
    return [
        ["sh", "-c", standard_library],
        ["go", "test", *flags, "-count=1", "-exec=true", *packages],
    ]


def _is_module(folder: Path) -> bool:
    return (folder / "go.mod").is_file()


def _build_flags(arguments: Sequence[str]) -> Iterator[str]:
    """Those that change what is compiled. Others could write a report or run a test."""
    words = iter(arguments)
    for word in words:
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-"):
            continue
        if name in _SWITCHES:
            yield f"-{name}{equals}{value}"
        elif name in _WITH_VALUE:
            yield f"-{name}={value if equals else next(words, '')}"
        elif name == "coverprofile":
            yield "-cover"
