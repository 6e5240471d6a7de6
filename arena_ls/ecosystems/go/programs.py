"""The programs that the command policy allows."""

from arena_ls.ecosystems.commands.programs import Programs, names

PROGRAMS = Programs(allowed=names("go gofmt golint staticcheck golangci-lint"))
