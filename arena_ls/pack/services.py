"""A server that a pack's tests need."""

from pydantic import Field

from arena_ls.pack.fields import CommandLine, CommandSettings, Positive, Text


class Service(CommandSettings):
    """A server, such as a database, that is started afresh for the agent and for each judging."""

    id: Text = Field(description="The service's name, for messages.", examples=["store"])
    command: CommandLine = Field(
        description="Runs the server in the foreground, with no shell, in a copy of the workspace "
        "as setup left it. Its program need not be on the allowlist.",
        examples=[
            "redis-server --port 6379",
            "sh -c 'initdb -A trust -U postgres db && exec postgres -D db -k \"\" -p 5432'",
        ],
    )
    port: int = Field(
        ge=1,
        le=65535,
        description="The TCP port that the command listens on, at `localhost`. The service is "
        "ready once it answers.",
        examples=[6379, 5432, 3306],
    )
    ready_command: CommandLine | None = Field(
        None,
        description="Once the port answers, this is run until it exits with status 0. It can wait "
        "for a slow server, or make a database in it.",
    )
    timeout_ms: Positive | None = Field(
        None, description="How long the service may take to be ready. Default: 1 minute."
    )

    @property
    def commands(self) -> list[str]:
        return [self.command, *([self.ready_command] if self.ready_command else [])]
