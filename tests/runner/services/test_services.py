"""Services are fresh, private and gone afterwards, and their faults are no agent's."""

import select
import socket
import subprocess
import threading

import pytest

from arena_ls.ecosystems import servers
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.pack.identity import judging_fingerprint
from arena_ls.pack.services import Service
from arena_ls.runner.consent import involved
from arena_ls.runner.events import Observer
from arena_ls.runner.services import turns
from arena_ls.runner.services.turns import turn_on_host
from arena_ls.system.cancellation import Cancellation
from tests.support.launchers import isolating_backend, living
from tests.support.repositories import BIN, arena_environment
from tests.support.samples.projects import BUGGY, FIX, FIXED, HAS_FIX, patch, said
from tests.support.samples.services import JUDGE, PYTHON, Store, free_port
from tests.support.waiting import wait_for

pytestmark = pytest.mark.posix


@pytest.fixture
def store(project):
    return Store(project)


@pytest.fixture(params=["off", pytest.param("require", marks=pytest.mark.linux)])
def sandbox(request):
    if request.param == "require":
        isolating_backend()
    return request.param


def test_every_agent_and_judging_gets_a_fresh_service_that_no_edit_reaches(project, store, sandbox):
    store.pack()
    script = """
write('greeting.txt', 'changed '); write('server.py', 'raise SystemExit(1)')
assert ask('a') == 'hello a' and f'localhost:{PORT}' in prompt
if 'earlier attempt' in prompt:
    """.replace("{PORT}", str(store.port))
    trial = store.trial(script + FIX, sandbox=sandbox, retries=1)
    assert (trial.ending, trial.outcome, trial.retries) == ("finished", "passed", 1)
    assert trial.changed_files == ["calc.py", "greeting.txt", "server.py"]
    assert not living(store.mark)


@pytest.mark.slow
def test_concurrent_trials_do_not_share_a_service(project, store, sandbox):
    store.pack()
    agent = project.agent("a", store.ask + "ask('a'); time.sleep(0.5); print(ask('b'))\n" + FIX)
    stored = project.run(agent, sandbox=sandbox, repeat=3, max_concurrency=3)
    trials = stored.load().trials
    assert [(each.outcome, said(stored, each)) for each in trials] == [("passed", "hello ab\n")] * 3


def test_without_the_sandbox_a_busy_port_is_refused(store, monkeypatch):
    monkeypatch.setattr(turns, "_DYING_SECONDS", 0)
    store.pack()
    refusal = pytest.raises(ArenaError, match=f"port {store.port} is already in use")
    with socket.create_server(("127.0.0.1", store.port)), refusal:
        store.trial(FIX)


@pytest.mark.slow
@pytest.mark.linux
def test_an_agent_and_a_judge_with_the_network_reach_the_host_but_for_that_port(project, store):
    isolating_backend()
    model, web = (socket.create_server((host, 0)) for host in ("127.0.0.1", "127.0.0.2"))
    with model, web:
        visit = f"""
import http.client, os
socket.create_connection({model.getsockname()})
proxy = http.client.HTTPConnection(os.environ['HTTPS_PROXY'].removeprefix('http://'))
proxy.set_tunnel(*{web.getsockname()}); proxy.connect()
"""
        project.write({"check.py": (project.root / "check.py").read_text() + visit})
        store.pack({**JUDGE, "network": True})
        with socket.create_server(("127.0.0.1", store.port)) as users_own:
            trial = store.trial(f"{visit}assert ask('a') == 'hello a'\n{FIX}", sandbox="require")
            assert (trial.ending, trial.outcome) == ("finished", "passed")
            assert select.select([users_own], [], [], 0)[0] == []


@pytest.mark.parametrize("family", ["AF_INET6", "AF_UNIX"])
def test_a_port_is_busy_at_any_of_its_addresses(family, tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "_DYING_SECONDS", 0)
    monkeypatch.setattr(turns, "unix_sockets", lambda port: [f"own.{port}"])
    monkeypatch.chdir(tmp_path)
    service = Service(id="db", command="db", port=free_port())
    with socket.socket(getattr(socket, family)) as users:
        try:
            users.bind(("::1", service.port) if family == "AF_INET6" else f"own.{service.port}")
        except OSError:
            pytest.skip("this machine has no such address")
        users.listen()
        with pytest.raises(ArenaError, match="in use"), turn_on_host([service], Cancellation()):
            pass


def test_waiting_for_a_turn_can_be_cancelled():
    cancellation = Cancellation()
    with turn_on_host([], Cancellation()):
        threading.Timer(0.2, cancellation.set).start()
        with pytest.raises(CancelledError), turn_on_host([], cancellation):
            pass


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        (
            {"command": "sh -c 'echo no room for $TOKEN >&2; exit 3'", "envAllowList": ["TOKEN"]},
            "exited with status 3 before it was ready. Its log:\n  no room for [redacted]",
        ),
        ({"command": "sh -c 'sleep 60 &'"}, "must stay in the foreground"),
        ({"command": "no-such-server"}, "no-such-server was not found on PATH"),
        ({"command": "sleep 60", "timeoutMs": 200}, "within 0.2 s"),
        ({"readyCommand": "no-such-probe"}, "readyCommand that could not start: no-such-probe"),
        ({"command": "a && b"}, "service store: Commands run with no shell"),
    ],
)
def test_a_service_that_does_not_come_up_stops_the_run(store, changes, says, monkeypatch):
    monkeypatch.setenv("TOKEN", "made-up-token-123")
    store.pack(**changes)
    with pytest.raises(ArenaError) as caught:
        store.trial("raise SystemExit('paid for')")
    assert says in str(caught.value)
    assert not living(store.mark)


def test_the_ready_command_is_tried_until_it_passes(project, store):
    project.write({"seed.py": store.ask + "assert ask('s') == 'hello ss'"})
    store.pack(HAS_FIX, readyCommand=f"{PYTHON} -S seed.py")
    assert store.trial("assert ask('a') == 'hello ssa'\n" + FIX).outcome == "passed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("ask('exit1')", "unscored"),
        ("ask('exit1')\n" + FIX, "passed"),
        ("ask('exit0')", "failed"),
        ("write('calc.py', 'ask(\"exit1\")')", "failed"),
    ],
    ids=["crash", "crash and a right answer", "shutdown by the agent", "crash by the patch"],
)
def test_who_is_to_blame_for_a_lost_service(store, script, outcome):
    store.pack()
    trial = store.trial(script)
    assert trial.outcome == outcome
    assert ("giving up" in trial.message) == (outcome == "unscored")


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", ["sys.exit('disk on fire')", "threading.Thread(target=die).start()"]
)
def test_a_service_that_breaks_before_the_judging_leaves_it_unscored(project, store, fault):
    broken = project.outside / "broken"
    prelude = f"""
import os, sys, threading, time
def die():
    while not os.path.exists('data.txt'): time.sleep(0.001)
    print('disk on fire', flush=True); os._exit(1)
if os.path.exists({str(broken)!r}): {fault}
"""
    waits = f"if os.path.exists({str(broken)!r}):\n    while True: ask('j')\n"
    project.write(
        {
            "server.py": prelude + (project.root / "server.py").read_text(),
            "check.py": f"import os\n{store.ask}{waits}{(project.root / 'check.py').read_text()}",
            "fix.patch": patch(BUGGY, FIXED),
        }
    )
    store.pack(keys={"referenceSolution": {"patch": "fix.patch"}})
    trial = store.trial(f"write({str(broken)!r}, '')\n" + FIX)
    assert trial.outcome == "unscored"
    assert "disk on fire" in trial.judges[0].evidence[0].detail


def test_cancelling_ends_the_service(project, store):
    store.pack(HAS_FIX)
    started, observer = project.outside / "started", Observer()
    watcher = threading.Thread(
        target=lambda: (wait_for(started.exists), observer.cancellation.set())
    )
    watcher.start()
    trial = store.trial(f"write({str(started)!r}, ''); time.sleep(600)", observer=observer)
    assert (trial.outcome, living(store.mark)) == ("cancelled", [])


@pytest.mark.slow
def test_a_killed_run_leaves_no_service(project, store, sandbox):
    store.pack(HAS_FIX)
    agent = project.agent("a", "os.execvp('sh', ['sh', '-c', 'sleep 600; :', sys.argv[0] + '!'])")
    flags = [*project.flags("--task", project.pack_path, "--agents", agent), "--sandbox", sandbox]
    with subprocess.Popen([BIN / "arena", "run", *flags], env=arena_environment()) as run:
        try:
            wait_for(lambda: living(f"{project.outside}/agent_a.py!"))
            assert living(store.mark)
        finally:
            run.kill()
    wait_for(lambda: not living(store.mark))


def test_consent_and_identity_cover_a_service(project, store):
    pack = store.pack(readyCommand="probe", env={"A": "b"}, envAllowList=["TOKEN"])
    assert set(involved([pack], [], project.options())) >= {
        f"Service store, on port {store.port}: A=b {store.command}",
        f"Service store, on port {store.port}: A=b probe",
        "Host variables: TOKEN",
    }
    packs = [pack, store.pack(), project.pack(JUDGE), project.pack(JUDGE, services=[])]
    first, second, without, empty = (judging_fingerprint(each.pack) for each in packs)
    assert len({first, second, without}) == 3
    assert without == empty


@pytest.mark.parametrize(
    ("output", "refuses"),
    [
        ("initdb: error: cannot be run as root", True),
        ('"root" execution of the PostgreSQL server is not permitted.', True),
        ("can't run as root without the -u switch", True),
        ("Please run this command again as root/Administrator.", False),
        ("cannot open /root/.npmrc", False),
    ],
)
def test_which_programs_refuse_root(output, refuses):
    assert servers.refuses_root(output) is refuses
