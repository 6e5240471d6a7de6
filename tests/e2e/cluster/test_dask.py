"""A real scheduler and two worker processes on loopback."""

import json
import signal
import subprocess

import psutil
import pytest

from tests.support.editors.lsp import start_editor
from tests.support.launchers import isolating_backend
from tests.support.repositories import BIN, arena, arena_environment, arena_json
from tests.support.samples.projects import FIX, HAS_FIX, PYTEST
from tests.support.samples.services import Store
from tests.support.servers import http_server
from tests.support.waiting import is_alive, wait_for

__all__ = ["start_editor"]

QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = [self.add_worker(number) for number in range(2)]

    def add_worker(self, number):
        """With its own temporary folder and cache, and a key that the client does not have."""
        home = self.folder / f"worker-{number}"
        home.mkdir()
        variables = {"TMPDIR": str(home), "ARENA_HOME": str(home), "WORKER_KEY": "made-up-key-123"}
        process, log = self.start(
            "worker", self.address, "--no-nanny", "--nthreads", 1, **variables
        )
        wait_for(lambda: "Registered to" in log.read_text())
        return process

    def start(self, *arguments, **variables):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as output:
            command = [BIN / "dask", *map(str, arguments), *QUIET]
            environment = arena_environment(**variables)
            process = subprocess.Popen(command, env=environment, cwd=self.folder, stderr=output)
        self.processes.append(process)
        return process, log

    def workspaces(self, number):
        return list(self.folder.glob(f"worker-{number}/arena-ls-*/*/in-use"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def start_run(project, cluster, *arguments):
    flags = project.flags("--task", project.pack_path, "--cluster", cluster.address, "--json")
    command = [BIN / "arena", "run", *map(str, [*flags, *arguments])]
    return subprocess.Popen(command, env=arena_environment(), stdout=subprocess.PIPE)


def hang_once(project):
    pid = project.outside / "pid"
    script = f"""
try:
    with open({str(pid)!r}, 'x') as file: file.write(str(os.getpid()))
    time.sleep(600)
except FileExistsError:
    {FIX}"""
    project.pack(PYTEST)
    return project.agent("slow", script), pid


def test_a_run_in_rounds_stops_at_its_decision(cluster, project):
    project.pack({**HAS_FIX, "critical": True})
    agents = f"{project.agent('good', FIX)},noop"
    started = start_run(project, cluster, "--agents", agents, "--until-decided")
    run = json.loads(started.communicate()[0])
    assert (run["state"], run["decision"]["choice"], len(run["trials"])) == ("complete", "good", 14)


def test_a_variant_with_no_credit_stops_and_is_resumed(cluster, project):
    project.pack({**HAS_FIX, "critical": True})
    credit = project.outside / "credit"
    script = f"""
        if not os.path.exists({str(credit)!r}):
            write(os.environ["ARENA_USAGE_FILE"], '{{"providerError": "Out of credits"}}')
        {FIX}"""
    agents = f"{project.agent('poor', script)},noop"
    run = json.loads(
        start_run(project, cluster, "--agents", agents, "--repeat", 4).communicate()[0]
    )
    errors = [trial["lastingError"] for trial in run["trials"] if trial["agent"] == "poor"]
    # One may have been under way on the other worker.
    assert errors in (["billing"], ["billing"] * 2)
    assert (run["state"], len(run["trials"]) - len(errors)) == ("interrupted", 4)
    credit.touch()
    run = arena_json("run", "--resume", "latest", *project.flags(), cwd=project.root)
    assert (run["state"], run["decision"]["choice"]) == ("complete", "poor")


def test_workers_keep_the_seal_or_refuse(cluster, project):
    project.pack(HAS_FIX)
    with http_server(host="127.0.0.2") as allowed, http_server(host="127.0.0.3") as other:
        asks = "".join(f"urlopen('http://{each.address}')\n" for each in (allowed, other))
        agent = project.agent("curious", f"from urllib.request import urlopen\n{asks}")
        flags = project.flags("--task", project.pack_path, "--agents", agent, "--network", "sealed")
        flags += ["--allow-host", allowed.address, "--cluster", cluster.address]
        refused = arena("run", *flags, cwd=project.root)
        assert (refused.returncode, allowed.seen) == (2, [])
        assert "cannot be sealed" in refused.stderr
        isolating_backend()
        run = arena_json("run", *flags, "--sandbox", "auto", cwd=project.root)
    assert (run["settings"]["network"], len(allowed.seen), other.seen) == ("sealed", 1, [])
    assert run["trials"][0]["blockedHosts"] == ["127.0.0.3"]


def test_verdicts_equal_the_local_ones(cluster, tmp_path):
    def judged(*more):
        packs = ("--task", "core:failing-test-fix", "--agents", "demo-fast,demo-thorough,noop")
        run = arena_json("run", *packs, "--repeat", 2, *more, cwd=tmp_path)
        assert len(list(tmp_path.glob(f".arena/runs/{run['runId']}/trials/**/patch.diff"))) == 6
        return [
            (
                t["agent"],
                t["outcome"],
                t["score"],
                [(j["verdict"], j["tests"]) for j in t["judges"]],
            )
            for t in run["trials"]
        ]

    assert judged("--cluster", cluster.address) == judged()
    assert cluster.workspaces(0) == cluster.workspaces(1) == []


def test_keys_come_from_the_workers_and_both_workers_work(project, cluster):
    project.pack(PYTEST, envAllowList=["WORKER_KEY"])
    agent = project.agent("keyed", "print(os.environ['WORKER_KEY'], os.getcwd())\n" + FIX)
    run = json.loads(
        start_run(project, cluster, "--agents", agent, "--repeat", "4").communicate()[0]
    )
    assert [trial["outcome"] for trial in run["trials"]] == ["passed"] * 4
    said = {log.read_text() for log in project.root.glob(".arena/runs/**/stdout.log")}
    assert len(said) == 2, "each worker prepares one workspace, and uses it again"
    assert all(line.startswith("[redacted]") for line in said)


def test_workers_on_one_machine_take_turns_with_a_service(project, cluster):
    store = Store(project)
    store.pack()
    script = f"{store.ask}ask('a'); time.sleep(1); assert ask('b') == 'hello ab'\n{FIX}"
    started = start_run(project, cluster, "--agents", project.agent("a", script), "--repeat", 3)
    run = json.loads(started.communicate()[0])
    assert [trial["outcome"] for trial in run["trials"]] == ["passed"] * 3


async def test_the_editor_sends_its_trials_to_the_workers(project, cluster, start_editor):
    project.pack(HAS_FIX, envAllowList=["WORKER_KEY"])
    agent = project.agent("keyed", "os.environ['WORKER_KEY']\n" + FIX)
    project.write({"arena.toml": project.config.read_text()})
    editor = await start_editor(project.root, options={"sandbox": "off"})
    uri = editor.open(project.pack_path)

    run = await editor.execute("arena.run", uri=uri, agents=[agent], cluster=cluster.address)

    assert [trial["outcome"] for trial in run["trials"]] == ["passed"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_client_stops_the_agents(project, cluster, stop):
    agent, pid = hang_once(project)
    client = start_run(project, cluster, "--agents", agent)
    wait_for(lambda: pid.exists() and pid.read_text())
    client.send_signal(stop)
    client.communicate()
    wait_for(lambda: not is_alive(int(pid.read_text())))
    wait_for(lambda: cluster.workspaces(0) == cluster.workspaces(1) == [])


def test_a_worker_killed_mid_trial_loses_nothing_and_counts_nothing_twice(project, cluster):
    agent, pid = hang_once(project)
    client = start_run(project, cluster, "--agents", agent, "--repeat", "4")
    wait_for(lambda: pid.exists() and pid.read_text())
    parents = {parent.pid for parent in psutil.Process(int(pid.read_text())).parents()}
    [busy] = [worker for worker in cluster.workers if worker.pid in parents]
    busy.kill()
    run = json.loads(client.communicate()[0])
    assert [(t["repeat"], t["outcome"]) for t in run["trials"]] == [
        (repeat, "passed") for repeat in (1, 2, 3, 4)
    ]
    assert not is_alive(int(pid.read_text()))


def test_an_address_that_is_no_scheduler_is_named(project):
    project.pack(PYTEST)
    flags = project.flags("--task", project.pack_path, "--agents", "noop", "--cluster", "x://y")
    result = arena("run", *flags, cwd=project.root)
    assert result.returncode == 2
    assert "dask scheduler" in result.stderr
