"""Secrets that were pasted into a pack."""

import json
import re
from collections.abc import Iterator

from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.findings import Edit, Finding, Fix, Rule, replacement, shown
from arena_ls.pack.syntax.editing import adding
from arena_ls.pack.syntax.nodes import Node

SECRET_IN_ENV = Rule(
    "secret-in-env",
    "warning",
    "A value under `env` looks like a real key, token or password. Packs are committed, and "
    "every run stores a copy. Name the variable in `envAllowList`, and it comes from the host.",
    "Removes the value, and adds the name to `envAllowList`.",
)

_TOKEN = re.compile(
    r"\b(sk-[\w-]{16,}|[sr]k_live_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
    r"|npm_\w{30,}|pypi-[\w-]{30,}|hf_\w{30,}|xox[abps]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}"
    r"|AIza[\w-]{30,})|-----BEGIN [A-Z ]*PRIVATE KEY"
)
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/\s:@]+:[^/\s@]{8,}@(?!localhost|127\.|\[::1\])")
_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD)(_|$)", re.IGNORECASE)
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?![/.$~])[^\s:]{16,}")
_PLACEHOLDER = re.compile(r"test|fake|dummy|example|placeholder|changeme|mock|xxxx", re.IGNORECASE)


def check_secrets(structure: Structure) -> Iterator[Finding]:
    for path, value in structure.values.items():
        if path[-2:-1] == ("env",) and value.key and _is_secret(value.key.text, value.node.text):
            name = value.key.text
            yield SECRET_IN_ENV.at(
                value.node,
                f"The value of {shown(name)} looks like a secret. Pass it with `envAllowList`, "
                "and replace the secret if the pack was ever shared.",
                _passing_from_host(name, structure.values[path[:-2]].node),
            )


def _is_secret(name: str, value: str) -> bool:
    if _TOKEN.search(value):
        return True
    is_likely = _SECRET_NAME.search(name) and _RANDOM_LOOKING.fullmatch(value)
    return bool(is_likely or _PASSWORD_IN_ADDRESS.search(value)) and not _PLACEHOLDER.search(value)


def _passing_from_host(name: str, owner: Node) -> Fix | None:
    title = f"Take {name} from the host"
    if "env" not in owner.entries or "envAllowList" in owner.entries:
        return None
    env_key, env = owner.entries["env"]
    entries = list(env.entries.values())
    written_here = [env_key, *(node for entry in entries for node in entry)]
    if not all(owner.start <= node.start < owner.end for node in written_here):
        return None
    names = json.dumps([name])
    if len(entries) == 1:
        key = '"envAllowList"' if env_key.style else "envAllowList"
        return replacement(title, Edit(env_key.start, env.end, ""), f"{key}: {names}")
    index = list(env.entries).index(name)
    removal = (
        Edit(entries[index - 1].value.end, entries[index].value.end, "")
        if index
        else Edit(entries[0].key.start, entries[1].key.start, "")
    )
    return Fix(title, (removal, *adding("", owner, {"envAllowList": names}).edits))
