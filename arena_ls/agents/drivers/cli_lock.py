"""What a run locks of an agent CLI, and whether it has changed since."""

import re
from pathlib import Path

from arena_ls.agents.access.sealing import hosts_of
from arena_ls.agents.access.variables import matching
from arena_ls.agents.adapter import Account, Adapter
from arena_ls.agents.drivers.session import Session
from arena_ls.agents.home.instructions import hash_variables
from arena_ls.agents.identity import pinning
from arena_ls.execution.process.command import Completed
from arena_ls.results.records.variants import VariantLock
from arena_ls.settings.project import Variant

_PRIVATE_PARTS = re.compile(r"(?<=//)[^/]*@|\?.*")
_VERSION = re.compile(r"\d+\.\d+(?:[\w.+-]*\w)?")


def version_in(answer: Completed) -> str | None:
    found = _VERSION.search(answer.stdout or answer.stderr)
    return found[0] if found else None


def with_program(
    lock: VariantLock, session: Session, version: str | None, folder: Path
) -> VariantLock:
    """`folder` is that of arena.toml."""
    variant, code = session.setup.variant, {}
    if variant.command:
        # A script around the CLI can change what it does, and leave its version as it was.
        wrapper = pinning.code_of(session.program, variant, session.launcher)
        code = pinning.hash_code(list(wrapper.paths), folder)
    facts = {
        "version": _with_declared(version, variant),
        "code": code | pinning.hash_code(session.servers.scripts, folder),
        "unpinned": [] if version or variant.version else [variant.adapter],
    }
    return lock.model_copy(update=facts)


def with_settings(
    lock: VariantLock,
    session: Session,
    adapter: Adapter,
    account: Account,
    in_repository: dict[str, str],
) -> VariantLock:
    """`in_repository` has the hashes of the repository's instructions."""
    setup, variant, redacted = session.setup, session.setup.variant, session.redactor.text
    invocation = adapter.invoke(setup)
    own_address = invocation.base_url and _PRIVATE_PARTS.sub("", invocation.base_url)
    instructions = in_repository | setup.home.instructions | lock.instructions
    limits = f"; at most {variant.max_turns} turns" if variant.max_turns else ""
    limits += "; no web tools" if setup.sealed else ""
    models = matching(account.variables or setup.environment, adapter.login.models)
    facts = {
        "base_url": lock.base_url or (own_address and redacted(own_address)),
        "permissions": invocation.permissions + limits,
        "instructions": instructions | hash_variables(variant.env),
        "model_variables": {
            name: redacted(models[name]) for name in sorted(models.keys() - variant.env.keys())
        },
        "hosts": hosts_of(account.hosts) if setup.sealed else [],
    }
    return lock.model_copy(update=facts)


def change_since(lock: VariantLock | None, session: Session, folder: Path) -> str | None:
    """Asked before each attempt, because several CLIs upgrade themselves."""
    if lock is None:
        return None
    changed = pinning.changed_code(lock.code or {}, folder)
    answer = session.ask(["--version"])
    if answer.exit_code == 0 and (reported := version_in(answer)):
        now = _with_declared(reported, session.setup.variant)
        changed = changed if now == lock.version else [f"Its version ({lock.version}, now {now})"]
    return pinning.changed_message(changed, started=False) if changed else None


def _with_declared(reported: str | None, variant: Variant) -> str | None:
    declared = variant.version
    return f"{reported} ({declared})" if reported and declared else reported or declared
