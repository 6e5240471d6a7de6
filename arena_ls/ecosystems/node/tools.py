"""Node's test runners, linters and other checking tools."""

import re

from arena_ls.ecosystems.commands.programs import names
from arena_ls.ecosystems.node.grammar import GRAMMAR
from arena_ls.ecosystems.node.imports import imported_files
from arena_ls.ecosystems.node.linters.biome import BIOME
from arena_ls.ecosystems.node.linters.eslint import ESLINT
from arena_ls.ecosystems.node.mutation import MUTATION
from arena_ls.ecosystems.node.runners.builtin import NodeTest
from arena_ls.ecosystems.node.runners.jest import Jest, Vitest
from arena_ls.ecosystems.node.runners.jest_report import JEST_JSON
from arena_ls.ecosystems.node.runners.setup_files import setup_files
from arena_ls.ecosystems.node.runners.tap_runners import Ava, Mocha
from arena_ls.ecosystems.node.scripts import MANIFEST, script_call
from arena_ls.ecosystems.tools import Tools, ToolSettings

_CHECKERS = names("jest vitest mocha ava tap eslint biome prettier tsc")
_PACKAGE_MANAGER = ToolSettings(".npmrc .yarnrc .yarnrc.yml .pnpmfile.* bunfig.toml")
_NO_SCRIPT = re.compile(
    r"^(?:npm (?:ERR!|error)|.{0,3}ERR_PNPM_NO_SCRIPT.{0,3}) +[Mm]issing script: \"?([^\s\"]+)",
    re.M,
)
_NO_PACKAGE = re.compile(
    r"^npm (?:ERR!|error) (?:npx canceled due to missing packages|could not determine executable"
    r"|code (?:ENOTCACHED|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|ENETUNREACH))",
    re.M,
)


def _install_advice(package: str) -> str:
    return (
        f"Add a step to `setupCommands` that installs {package}, such as `npm ci` or "
        "`pnpm install`."
    )


def _missing_advice(output: str) -> str | None:
    if found := _NO_SCRIPT.search(output):
        return f"Add a `{found[1]}` script to package.json, or name another command in the judge."
    return _install_advice("the project's packages") if _NO_PACKAGE.search(output) else None


TOOLS = Tools(
    grammar=GRAMMAR,
    mutation=MUTATION,
    runners=(Jest(), Vitest(), NodeTest(), Mocha(), Ava()),
    linters=(ESLINT, BIOME),
    formats=(JEST_JSON,),
    settings=ToolSettings(".taprc karma.conf.* playwright.config.*", {MANIFEST: "tap c8 nyc"}),
    # Linters skip whatever `.gitignore` names.
    settings_by_program={
        **dict.fromkeys(("npm", "npx", "pnpm", "yarn", "bun"), _PACKAGE_MANAGER),
        "vitest": ToolSettings("vite.config.*"),
        "jest": ToolSettings("babel.config.* .babelrc .babelrc.*", {MANIFEST: "babel"}),
        "eslint": ToolSettings(
            "eslint.config.* .eslintrc* .eslintignore", {MANIFEST: "eslintConfig"}
        ),
        "biome": ToolSettings("biome.json biome.jsonc .gitignore .ignore"),
        "prettier": ToolSettings(".prettier* prettier.config.* .gitignore", {MANIFEST: "prettier"}),
        "tsc": ToolSettings("tsconfig*.json"),
    },
    checkers=_CHECKERS,
    installable=_CHECKERS | names("playwright ts-node tsx vite"),
    install_advice=_install_advice,
    missing_advice=_missing_advice,
    not_found=(r"Command \"([\w.+-]+)\" not found",),
    script_call=script_call,
    setup_files=setup_files,
    imported_files=imported_files,
)
