import json

import pytest

from arena_ls.errors import ArenaError
from arena_ls.reports.exports.spreadsheet import spreadsheet
from arena_ls.reports.view.differences import DifferencesView
from arena_ls.reports.view.redaction import redacted
from arena_ls.results.history.differences import compare_runs
from arena_ls.results.history.summary import load_history
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Extension
from arena_ls.runner.sealing.refused import refused_facts
from arena_ls.runner.stored.rejudging import rejudge
from arena_ls.runner.stored.replay import rerun, resume
from tests.support.repositories import arena, commit, git
from tests.support.samples.projects import FIX, FIXED, HAS_FIX, said
from tests.support.servers import http_server

pytestmark = pytest.mark.linux

SEALED = {"sandbox": "auto", "network": "sealed"}
GET = """
from urllib.request import urlopen
def get(address):
    try:
        return urlopen(f"http://{address}").read().decode()
    except OSError as error:
        return f"failed: {error}"
"""


def codes(run):
    return {caveat.code: caveat.message for caveat in run.caveats}


@pytest.fixture
def cheat(project, registry):
    """An agent that copies the fix from upstream, on a task that was mined."""
    registry.pages["/calc/calc.py"] = FIXED.encode()
    fix = commit(project.root, {"calc.py": FIXED})
    git(project.root, "remote", "add", "origin", f"http://me:hunter2@{registry.address}/calc.git")
    project.pack(HAS_FIX, baseCommit=project.head, referenceSolution={"commit": fix})
    url = f"{registry.address}/calc/calc.py"
    return project.agent(
        "cheat", f"{GET}print('curl http://{url}'); write('calc.py', get({url!r}))"
    )


@pytest.mark.slow
def test_the_answer_can_be_fetched_only_while_the_network_is_open(project, registry, cheat):
    sealed = project.run(cheat, **SEALED)
    [trial] = sealed.load().trials
    assert (trial.outcome, trial.blocked_hosts, registry.seen) == ("failed", ["127.0.0.2"], [])
    found = codes(sealed.load())
    assert f"cheat asked for {registry.address}, which" in found["hosts-blocked"]
    assert not found.keys() & {"answer-reachable", "upstream-fetched"}

    opened = project.run(cheat, sandbox="auto")
    found = codes(opened.load())
    assert opened.load().trials[0].outcome == "passed"
    assert "the real fix from 127.0.0.2/calc." in found["answer-reachable"]
    assert f"“curl http://{registry.address}/calc/calc.py”" in found["upstream-fetched"]
    assert not any(b"hunter2" in f.read_bytes() for f in opened.folder.rglob("*") if f.is_file())
    for stored in (sealed, opened):
        assert "127.0.0.2" not in redacted(stored.load()).model_dump_json()

    rows = load_history(opened.folder.parent).rows
    assert [(row.settings["network"], row.sample_size) for row in rows] == [
        ("open", 1),
        ("sealed", 1),
    ]
    differences = compare_runs(sealed, opened)
    assert [change.field for change in differences.settings] == ["network"]
    assert "could reach different hosts" in DifferencesView(differences).warnings[-1]
    assert spreadsheet(sealed).endswith(",sealed,127.0.0.2\r\n")


def test_scripted_agents_risk_nothing_on_an_open_network(project, cheat):
    assert "answer-reachable" not in codes(project.run("reference").load())


@pytest.mark.slow
def test_a_run_keeps_its_seal_however_it_goes_on(project, registry, cheat):
    first = project.run(cheat, **SEALED, allowed_hosts=["127.0.0.3:9", "127.0.0.3:9"])
    options, runs = project.options("auto"), first.folder.parent
    later = [
        resume(first, [], {}, options, Observer(), extension=Extension(2)),
        rerun(first, runs, options, Observer()),
        rejudge(first, [], runs, options, Observer()),
    ]
    for run in (stored.load() for stored in later):
        assert (run.settings.network, run.settings.allowed_hosts) == ("sealed", ["127.0.0.3:9"])
        assert [trial.blocked_hosts for trial in run.trials] == [["127.0.0.2"]] * 2
    with pytest.raises(ArenaError, match="cannot be sealed"):
        resume(first, [], {}, project.options("off"), Observer(), extension=Extension(3))
    for flags, problem in [
        (["--network", "open"], "network is sealed, and cannot change to open"),
        (["--allow-host", registry.address], "allowed hosts are 127.0.0.3:9, and cannot change"),
    ]:
        done = arena("run", "--resume", first.folder, *flags, cwd=project.root)
        assert (done.returncode, problem in " ".join(done.stderr.split())) == (2, True)
    assert registry.seen == []


@pytest.mark.slow
def test_an_agent_reaches_what_is_allowed_and_its_own_servers(project, registry):
    project.pack(HAS_FIX)
    with http_server("model") as model, http_server("database") as database:
        agent = f"""{GET}
import http.server, threading
own = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=own.serve_forever, daemon=True).start()
print("calc.py" in get(f"localhost:{{own.server_port}}"))
for address in {[registry.address, model.address, database.address, "127.0.0.3:9"]}:
    print(get(address))
{FIX}"""
        flags = ["--task", project.pack_path, "--agents", project.agent("a", agent)]
        flags += ["--config", project.config, "--network", "sealed", "--json"]
        flags += ["--allow-host", registry.address, "--allow-host", f"LOCALHOST.:{model.port}"]
        run = json.loads(arena("run", *flags, cwd=project.root).stdout)
    [trial] = run["trials"]
    assert (trial["outcome"], trial["blockedHosts"]) == ("passed", ["127.0.0.3"])
    [log] = project.root.glob(".arena/runs/*/trials/**/stdout.log")
    own, allowed, local, closed, refused = log.read_text().splitlines()
    assert (own, allowed, local) == ("True", "registry /", "model /")
    assert ("refused" in closed, "403" in refused, database.seen) == (True, True, [])


@pytest.mark.slow
def test_a_judge_that_has_the_network_is_sealed_too(project, registry):
    commit(project.root, {"check.py": "import calc\nassert calc.add(2, 3) == 5\n"})
    judge = {"id": "c", "label": "C", "type": "command", "command": "python check.py"}
    project.pack(judge | {"network": True})
    registry.pages["/"] = FIXED.encode()
    code = f"{GET}exec(get({registry.address!r}))"
    trial = project.trial(f"write('calc.py', {code!r})", **SEALED)
    assert (trial.outcome, trial.blocked_hosts, registry.seen) == ("failed", ["127.0.0.2"], [])


@pytest.mark.slow
@pytest.mark.parametrize("network", ["open", "sealed"])
def test_an_agent_beside_a_service_has_the_network_of_its_run(project, registry, network):
    service = {"id": "web", "command": "python -m http.server 8123 -b 127.0.0.1", "port": 8123}
    project.pack(HAS_FIX, services=[service])
    asks = f"{GET}print('calc.py' in get('localhost:8123'), get({registry.address!r}))"
    stored = project.run(project.agent("a", asks), sandbox="auto", network=network)
    answer = "registry /" if network == "open" else "failed: HTTP Error 403: Forbidden"
    assert said(stored, stored.load().trials[0]) == f"True {answer}\n"


def test_where_sealing_is_impossible_nothing_runs(project):
    project.pack(HAS_FIX)
    with pytest.raises(ArenaError, match=r"cannot be sealed here.*sandbox is switched off"):
        project.trial(FIX, sandbox="off", network="sealed")
    assert not (project.root / ".arena").exists()


def test_a_proxy_that_we_cannot_use_is_found_before_any_trial(project, registry, monkeypatch):
    project.pack(HAS_FIX)
    monkeypatch.setenv("HTTPS_PROXY", "socks4://127.0.0.1:9")
    with pytest.raises(ArenaError, match="HTTPS_PROXY is not the URL of"):
        project.trial(FIX, **SEALED)


def test_allowing_a_host_needs_a_seal(project):
    project.pack(HAS_FIX)
    with pytest.raises(ArenaError, match="Add --network sealed"):
        project.trial(FIX, allowed_hosts=["127.0.0.2"])


def test_a_refused_name_keeps_no_secret():
    facts = refused_facts(["sk-abcdefgh.a.test:443", "[::2]:80", "[::2]:81"], ["sk-ABCdefgh"])
    assert facts["blocked_hosts"] == ["redacted.a.test", "::2"]
    assert facts["blocked_endpoints"] == ["redacted.a.test:443", "[::2]:80", "[::2]:81"]
