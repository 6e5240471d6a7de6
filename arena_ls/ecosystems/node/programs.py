"""The programs that the command policy allows, and those that start others."""

from arena_ls.ecosystems.commands.programs import Interpreter, Programs, WrapperProgram, names

_EXEC = ("exec", "dlx", "x")
_NODE = Interpreter(
    "ep",
    names("--eval --print"),
    "rC",
    names("--require --import --loader --experimental-loader --input-type --env-file"),
)

PROGRAMS = Programs(
    allowed=names("""
        node npm npx pnpm pnpx yarn bun bunx corepack eslint biome prettier tsc vitest jest mocha
        playwright ava tap tape
    """),
    wrappers=(
        *(WrapperProgram(name, "download") for name in ("npx", "pnpx", "bunx")),
        WrapperProgram("npm", "packages", _EXEC),
        *(
            WrapperProgram(name, "packages", _EXEC, needs_subcommand=False)
            for name in ("pnpm", "yarn")
        ),
        WrapperProgram("bun", "packages", ("x",), policed=False),
        *(WrapperProgram(name, "tool", policed=False) for name in ("cross-env", "c8", "nyc")),
        *(
            WrapperProgram(name, "scripts", policed=False)
            for name in ("turbo", "run-s", "run-p", "npm-run-all")
        ),
    ),
    interpreters={
        "node": _NODE,
        "bun": _NODE,
        "npx": Interpreter("c", names("--call"), "p", names("--package")),
    },
)
