"""The programs that the command policy allows."""

from arena_ls.ecosystems.commands.programs import Programs, names

PROGRAMS = Programs(allowed=names("cargo rustc clippy rustfmt"))
