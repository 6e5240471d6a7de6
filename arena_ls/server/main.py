"""`arena-ls`: the language server, over stdio."""

import asyncio
import gc
import logging
import os
import sys
from typing import BinaryIO, NoReturn

from arena_ls import __version__

_USAGE = """\
usage: arena-ls [--stdio] [--version]

The language server for task packs. An editor starts it, and speaks to it over stdio.
In a terminal, use `arena`."""


def main() -> NoReturn:
    _answer_flags(sys.argv[1:])
    source, sink = _take_stdio()
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    # pygls logs a traceback for every refused request. We log the bugs ourselves.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)

    # Imported here, with the collector off: importing makes many objects that all stay alive.
    gc.disable()
    from arena_ls.server.server import Server
    from arena_ls.server.transport.stdio import serve

    server = Server()
    server.load_features()
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()

    status = asyncio.new_event_loop().run_until_complete(serve(server, source, sink))
    # Every job has ended. A thread that only reads must not keep the process alive.
    sys.stderr.flush()
    os._exit(status)


def _answer_flags(flags: list[str]) -> None:
    # Language clients add these two by themselves.
    for flag in flags:
        if flag == "--stdio" or flag.startswith("--clientProcessId"):
            continue
        if flag in ("--version", "--help", "-h"):
            print(f"arena-ls {__version__}" if flag == "--version" else _USAGE)
            sys.exit(0)
        print(f"arena-ls does not take {flag}.\n{_USAGE}", file=sys.stderr)
        sys.exit(2)


def _take_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Moves the protocol to descriptors that no `print` and no child process can reach."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return source, sink


if __name__ == "__main__":
    main()
