"""What we know of the servers that tests need, whatever the language."""

import re
from pathlib import Path

POSTGRESQL_INSTALLATIONS = (Path("/usr/lib/postgresql"), "*/bin")
"""Debian keeps the server's programs off PATH, in a folder for each version."""
POSTGRESQL_PROGRAMS = ("postgres", "initdb", "pg_ctl")
POSTGRESQL_SOCKETS = Path("/run/postgresql")

_REFUSES_ROOT = re.compile(
    r"""(?i)"root" execution|can(not|'t| not) (be )?run (\w+ )?as root|run \w+ as root!"""
)
_MYSQL_PORT = 3306


def refuses_root(output: str) -> bool:
    """Whether a program gave up because root started it, as PostgreSQL and MySQL do."""
    return bool(_REFUSES_ROOT.search(output))


def is_starting(line: str) -> bool | None:
    """What a line of a log says, if anything. PostgreSQL listens before it serves clients."""
    if "starting PostgreSQL " in line:
        return True
    return False if "database system is ready to accept" in line else None


def unix_sockets(port: int) -> list[str]:
    """Where a client that is given this port, and no host or just `localhost`, may connect."""
    postgresql = [f"{folder}/.s.PGSQL.{port}" for folder in ("/var/run/postgresql", "/tmp")]
    mysql = ["/var/run/mysqld/mysqld.sock", "/tmp/mysql.sock"] if port == _MYSQL_PORT else []
    return [*postgresql, *mysql]
