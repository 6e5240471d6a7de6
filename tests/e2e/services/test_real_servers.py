"""Debian's PostgreSQL and Redis, in packs as the guide writes them."""

from pathlib import Path

import pytest

from tests.support.launchers import isolating_backend
from tests.support.samples.projects import FIX, HAS_FIX, Project, said
from tests.support.samples.services import free_port
from tests.support.tools import missing, require

CHECK = """\
set -ex
test "$({redis} incr visits)" = 1
{psql} -f schema.sql
test "$({psql} -c 'select count(*) from orders')" = 1
"""
SCHEMA = "create table orders (id int);\n"


@pytest.fixture
def project(tmp_path):
    """Without the usual one's Python, which another user could not set up."""
    return Project(tmp_path)


@pytest.fixture(params=["off", "require"])
def sandbox(request):
    require("redis-server")
    if not any(Path("/usr/lib/postgresql").glob("*/bin/postgres")):
        missing("Debian's PostgreSQL")
    if request.param == "require":
        isolating_backend()
    return request.param


def test_the_judges_get_nothing_of_what_an_agent_stored(project, sandbox):
    db, store = free_port(), free_port()
    host, no_socket = ("-h localhost", '-k ""') if sandbox == "off" else ("", "")
    psql, redis = f"psql {host} -p {db} -U postgres -At app", f"redis-cli -p {store}"
    initdb = "initdb --no-sync -A trust -U postgres .arena/db"
    project.write({"check.sh": CHECK.format(psql=psql, redis=redis), "schema.sql": SCHEMA})
    project.pack(
        {"id": "check", "label": "Check", "command": "sh check.sh"},
        setupCommands=[{"label": "Database", "command": initdb}],
        services=[
            {
                "id": "db",
                "command": f"postgres -D .arena/db {no_socket} -c fsync=off -p {db}",
                "port": db,
                "readyCommand": f"createdb -h localhost -p {db} -U postgres app",
            },
            {"id": "store", "command": f"redis-server --port {store}", "port": store},
        ],
    )
    fill = f"{psql} -f schema.sql -c 'insert into orders values (1)' && {redis} incr visits"
    stored_by_hand = f"subprocess.run({fill + f' && {redis} save'!r}, shell=True, check=True)\n"
    mended = SCHEMA + "insert into orders values (1);\n"
    agents = [
        project.agent("lazy", stored_by_hand),
        project.agent("right", f"{stored_by_hand}write('schema.sql', {mended!r})"),
    ]

    stored = project.run(*agents, sandbox=sandbox, max_concurrency=2)

    trials = {trial.agent: trial for trial in stored.load().trials}
    assert {name: (t.ending, t.outcome, t.changed_files) for name, t in trials.items()} == {
        "lazy": ("finished", "failed", []),
        "right": ("finished", "passed", ["schema.sql"]),
    }
    assert {said(stored, t) for t in trials.values()} == {"CREATE TABLE\nINSERT 0 1\n1\nOK\n"}


def test_a_service_may_make_its_own_data(project, sandbox):
    port = free_port()
    script = f'initdb --no-sync -U postgres db && exec postgres -D db -k "" -p {port}'
    project.pack(HAS_FIX, services=[{"id": "db", "command": f"sh -c '{script}'", "port": port}])
    query = f"psql -h localhost -p {port} -U postgres -c select"
    trial = project.trial(f"subprocess.run({query.split()}, check=True)\n{FIX}", sandbox=sandbox)
    assert (trial.outcome, trial.changed_files) == ("passed", ["calc.py"])
