"""A CLI's private home and environment, for the length of one invocation."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_ls.agents.access.variables import (
    login_variables,
    matching,
    named_files,
    secrets_in_file,
)
from arena_ls.agents.adapter import Adapter, Invocation, Route, Setup
from arena_ls.agents.drivers.program import Program
from arena_ls.agents.drivers.shell_startup import replace_startup_files
from arena_ls.agents.equipment.servers import LocalServers
from arena_ls.agents.home.private import PrivateHome
from arena_ls.agents.secrets import Redactor, secret_values
from arena_ls.agents.transcript import HOME
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command, Completed
from arena_ls.settings.project import Provider, Variant
from arena_ls.system.files import remove_tree

QUESTION_TIMEOUT_MS = 120_000

_OUTPUT_LIMIT = 16 * 1024 * 1024
_NO_KEY = "no-key-needed"


@contextmanager
def open_session(
    adapter: Adapter,
    variant: Variant,
    provider: Provider | None,
    program: Program,
    launcher: Launcher,
    prompt: str,
    servers: LocalServers,
    *,
    sealed: bool,
) -> Iterator["Session"]:
    launcher.temp.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="cli-", dir=launcher.temp))
    try:
        # The user's own login must never reach another provider's address.
        home = PrivateHome(
            folder / HOME,
            adapter.layout,
            {**os.environ, **variant.env},
            isolated=variant.isolated,
            with_login=provider is None,
        )
        variables = matching(os.environ, variant.pass_env) | home.network_variables
        variables |= {} if provider else login_variables(adapter.login, variant, home)
        key = os.environ.get(provider.api_key_env or "") if provider else None
        setup = Setup(
            variant,
            Route(provider.base_url, key or _NO_KEY) if provider else None,
            prompt,
            home,
            folder,
            variables | variant.env,
            launcher.sandboxed,
            succeeds=lambda arguments: session.ask(arguments).exit_code == 0,
            servers=servers.servers,
            sealed=sealed,
            workspace=launcher.root,
            as_root=launcher.runs_as_root,
        )
        keys = [key or "", *(variables.get(name, "") for name in home.named_variables)]
        session = Session(program, launcher, setup, keys, servers)
        try:
            yield session
        finally:
            session.keep_renewed_tokens()
    finally:
        # It holds a copy of the login.
        with suppress(OSError):
            remove_tree(folder)


class Session:
    def __init__(
        self,
        program: Program,
        launcher: Launcher,
        setup: Setup,
        keys: Sequence[str],
        servers: LocalServers,
    ) -> None:
        self.program, self.launcher, self.setup = program, launcher, setup
        self.servers = servers
        self._login_files = named_files(setup.variables, setup.home.file_variables)
        in_files = [secret for path in self._login_files for secret in secrets_in_file(path)]
        environment = launcher.environment(self.command(Invocation((), "")))
        self.redactor = Redactor(
            [*keys, *in_files, *servers.secrets, *setup.home.secrets, *secret_values(environment)]
        )
        replace_startup_files(setup.home.path, environment["PATH"])

    def command(self, invocation: Invocation) -> Command:
        variant, home = self.setup.variant, self.setup.home
        return Command(
            [*self.program.argv, *invocation.arguments],
            env={**self.setup.variables, **invocation.env, **variant.env, **home.variables},
            timeout_ms=QUESTION_TIMEOUT_MS,
            network=True,
            readable=[
                *self.program.readable(self.launcher),
                *self.servers.readable,
                *self._login_files,
                # A sandbox shows the user's home, but a container has nothing of it.
                *(home.installed if self.launcher.image_name else ()),
            ],
            stdout_limit=_OUTPUT_LIMIT,
            keeps_interpreter=True,
        )

    def ask(self, arguments: Sequence[str]) -> Completed:
        """Runs the CLI for something that involves no model."""
        return self.launcher.run(self.command(Invocation(arguments, "")))

    def keep_renewed_tokens(self) -> None:
        if renewed := self.setup.home.keep_renewed_tokens():
            self.redactor.add(renewed)
