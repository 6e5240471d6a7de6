"""Whole runs of packs that have a container."""

import json
import os
import signal
import subprocess
import tomllib

import pytest

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container import backend, network
from arena_ls.pack.load import load_pack
from arena_ls.reports.view.history import describe_change
from arena_ls.results.history.differences import compare_runs
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import AgentActed, Notice, Observer, Stage
from arena_ls.runner.proof.proving import prove
from arena_ls.runner.request import Comparison, Extension
from arena_ls.runner.stored.rejudging import rejudge
from arena_ls.runner.stored.replay import resume
from tests.support.containers import IMAGE, WITH_USER
from tests.support.launchers import living, wait_until
from tests.support.repositories import BIN, arena_environment, commit
from tests.support.samples.projects import (
    BUGGY,
    FIX,
    FIXED,
    HAS_FIX,
    PYTEST,
    patch,
    said,
    verdicts,
)
from tests.support.servers import http_server
from tests.support.waiting import wait_for

CONTAINER = {"image": IMAGE}
SETUP_PY = """
from setuptools import setup
setup(name="calc", version="1", py_modules=["calc"], package_dir={"": "src"})
"""


def script_judge(project, text, **keys):
    project.write({"check.sh": text})
    return {"id": "check", "label": "Check", "type": "command", "command": "sh check.sh", **keys}


def test_what_setup_installs_lasts_and_what_a_trial_writes_does_not(project, podman):
    """The package is installed as a copy, so the judges see the fix only if it is made again."""
    moved = {"calc.py": None, "src/calc.py": BUGGY, "setup.py": SETUP_PY}
    commit(project.root, moved | {".gitignore": "build/\n*.egg-info/\n"})
    install = "python -m pip install --quiet --no-index --no-build-isolation ."
    check = script_judge(project, "test ! -e /usr/left && test ! -e ~/left && touch /usr/left\n")
    steps = [{"label": "Install", "command": install}]
    project.pack(PYTEST, check, container=CONTAINER, setupCommands=steps)
    script = f"""
        print(Path('/usr/left').exists(), prompt.count('Fix add.'), flush=True)
        subprocess.run(['python', '-P', '-c', 'import calc; print(calc.add(5, 3))'])
        write('/usr/left', ''); write(Path.home() / 'left', '')
        write('src/calc.py', {FIXED!r})
    """
    stored = project.run(project.agent("agent", script), repeat=2)
    finished = stored.load()
    assert [judge.verdict for judge in finished.tasks[0].baseline] == ["failed", "passed"]
    for trial in finished.trials:
        assert verdicts(trial) == {"tests": "passed", "check": "passed"}
        assert said(stored, trial) == "False 1\n2\n"
    assert finished.settings.sandboxed


def test_a_devcontainer_is_built_once_and_its_commands_run_in_order(project, podman):
    dockerfile = f"FROM {IMAGE}\nARG WORD\nRUN echo $WORD > /built\n"
    settings = {
        "build": {"dockerfile": "Dockerfile", "args": {"WORD": "built"}},
        "containerEnv": {"LOG": "/var/order"},
        "workspaceFolder": "/workspaces/calc",
        "onCreateCommand": "mkdir /var; cat /built > $LOG",
        "postCreateCommand": "ls /workspaces/calc/calc.py >> $LOG",
    }
    files = {"Dockerfile": dockerfile, "devcontainer.json": json.dumps(settings)}
    commit(project.root, {f".devcontainer/{name}": text for name, text in files.items()})
    project.write({"setup.sh": "echo setup >> $LOG\n"})
    steps = [{"label": "Own", "command": "sh setup.sh"}]
    project.pack(HAS_FIX, container={"devcontainer": ".devcontainer"}, setupCommands=steps)
    events = []
    agent = project.agent("agent", "print(Path(os.environ['LOG']).read_text())")
    stored = project.run(agent, observer=Observer(events.append))
    assert said(stored, stored.load().trials[0]) == "built\n/workspaces/calc/calc.py\nsetup\n\n"
    with frozen_tasks([load_pack(project.pack_path)], project.options(), Observer()) as [again]:
        image = again.guards.image_record(again.task, Observer(events.append))
    assert image == stored.load().tasks[0].image
    assert len([e for e in events if isinstance(e, Stage) and "Building" in e.message]) == 1


@pytest.mark.parametrize(
    ("container", "message"),
    [
        (
            {"image": "localhost/none:1"},
            "no image localhost/none:1.*`podman pull localhost/none:1`",
        ),
        ({"dockerfile": "Dockerfile"}, "(?s)build of Dockerfile failed.*no image localhost/base:1"),
    ],
)
def test_without_its_image_a_pack_does_not_run_on_the_host(project, podman, container, message):
    commit(project.root, {"Dockerfile": "FROM localhost/base:1\n"})
    project.pack(HAS_FIX, container=container)
    with pytest.raises(ArenaError, match=message):
        project.run("demo-fast")


def test_a_run_pins_its_image_and_a_change_is_noticed(project, podman):
    name = "localhost/arena-test/moving:1"
    podman("tag", IMAGE, name)
    project.write({"fix.patch": patch(BUGGY, FIXED)})
    pack = project.pack(
        HAS_FIX, container={"image": name}, referenceSolution={"patch": "fix.patch"}
    )
    assert prove(pack, project.options(), Observer()).proven

    def move_the_name(event):
        if isinstance(event, Stage) and "Checking the agents" in event.message:
            podman("tag", WITH_USER, name)

    agent = project.agent("agent", f"{FIX}print(os.getuid())")
    first = project.run(agent, observer=Observer(move_the_name))
    assert said(first, first.load().trials[0]) == "0\n"
    assert first.load().tasks[0].proof == "proven"
    lock = tomllib.loads((first.folder / "lock.toml").read_text())
    assert lock["tasks"]["task"]["image"]["id"] == podman.id_of(IMAGE)

    with pytest.raises(ArenaError, match=f"the image of task was {name} "):
        resume(first, [], {}, project.options(), Observer(), extension=Extension(2))
    again = rejudge(first, [], first.folder.parent, project.options(), Observer())
    assert again.load().tasks[0].proof == "stale"
    [caveat] = [each for each in again.load().caveats if each.code == "lock-differs"]
    assert podman.id_of(WITH_USER)[7:19] in caveat.message
    assert list(map(describe_change, compare_runs(first, again).settings)) == ["the image of task"]


def test_one_run_mixes_packs_with_and_without_a_container(project, podman):
    inside = project.pack(HAS_FIX, container=CONTAINER, id="inside")
    project.pack_path = project.root / "outside.taskpack.yaml"
    outside = project.pack(HAS_FIX, id="outside")
    agent = project.agent("agent", f"{FIX}print(os.environ.get('TEAM'))")
    with project.config.open("a") as config:
        config.write('[agents.own]\nadapter = "command"\ncommand = ["team-tool"]\n')
    request = Comparison([inside, outside], [agent, "own", "demo-fast"], project.options())
    stored = compare(request, Observer())
    finished = stored.load()
    printed = {t.task: said(stored, t) for t in finished.trials if t.agent == agent}
    assert printed == {"inside": "blue\n", "outside": "None\n"}
    assert [bool(task.image) for task in finished.tasks] == [True, False]
    assert not finished.settings.sandboxed
    assert finished.variants[1].preflight.message.startswith("For outside: The program")
    assert {t.ending for t in finished.trials if t.agent == "demo-fast"} == {"finished"}


def test_a_sealed_agent_reaches_its_service_and_the_allowed_hosts_alone(project, podman):
    get = "from urllib.request import urlopen\nget = lambda at: urlopen(f'http://{at}').status\n"
    project.write({"check.py": f"{get}assert get('localhost:8765/calc.py') == 200\n"})
    check = {"id": "up", "label": "Up", "type": "command", "command": "python check.py"}
    service = {"id": "files", "command": "python -m http.server -b 127.0.0.1 8765", "port": 8765}
    project.pack(HAS_FIX, check, container={"image": WITH_USER}, services=[service])
    with (
        http_server("model", host="127.0.0.2") as model,
        http_server("web", host="127.0.0.3") as web,
    ):
        script = f"{get}{FIX}print(get('localhost:8765'), get('{model.address}'))\n"
        script += f"try: get('{web.address}')\nexcept OSError: print('refused')"
        agent = project.agent("agent", script)
        stored = project.run(agent, sandbox="auto", network="sealed", allowed_hosts=[model.address])
    [trial] = stored.load().trials
    assert (said(stored, trial), web.seen) == ("200 200\nrefused\n", [])
    assert (trial.outcome, trial.blocked_hosts) == ("passed", ["127.0.0.3"])


def test_a_failure_of_the_engine_is_no_agents_failure(project, podman):
    def kill(event):
        if isinstance(event, AgentActed):
            podman("kill", *podman("ps", "--quiet").split())

    project.pack(HAS_FIX, container=CONTAINER)
    trial = project.trial("print('up', flush=True); time.sleep(600)", observer=Observer(kill))
    assert (trial.ending, trial.outcome) == ("machine", "unscored")
    assert trial.message.startswith("Podman failed")


def test_killing_arena_leaves_no_container_and_no_image(project, podman):
    service = {"id": "files", "command": "python -m http.server -b 127.0.0.1 8765", "port": 8765}
    steps = [{"label": "Look", "command": "python --version"}]
    project.pack(HAS_FIX, container=CONTAINER, setupCommands=steps, services=[service])
    agent = project.agent("agent", "print('up', flush=True); time.sleep(600)")
    command = [BIN / "arena", "run", *project.flags("--task", project.pack_path, "--agents", agent)]
    with subprocess.Popen(command, env=arena_environment(), stdout=subprocess.DEVNULL) as arena:
        try:
            traces = project.root / ".arena" / "runs"
            wait_for(lambda: any("up" in f.read_text() for f in traces.rglob("trace.jsonl")))
            assert len(podman.leftovers()) == 4
        finally:
            arena.kill()
    wait_until(lambda: podman.leftovers() == [])


def test_a_copy_of_the_project_in_the_image_is_pointed_out(project, podman):
    copy = "/usr/lib/python3/dist-packages/calc.py"
    image = podman.derive("localhost/arena-test/baked:1", "", {copy: BUGGY})
    project.pack({**PYTEST, "command": "pytest"}, container={"image": image})
    events = []
    project.run("demo-fast", observer=Observer(events.append))
    notices = [event.message for event in events if isinstance(event, Notice)]
    assert any(f"its own copy of the project ({copy})" in each for each in notices)


def test_services_work_where_a_containers_network_is_out_of_reach(project, podman, monkeypatch):
    """As on macOS. The engine's default network is `none` here, so that no bridge is made."""
    project.write({"containers.conf": '[containers]\nnetns = "none"\n'})
    monkeypatch.setenv("CONTAINERS_CONF", str(project.root / "containers.conf"))
    for module in (backend, network):
        monkeypatch.setattr(module, "why_out_of_reach", lambda engine: "it is far away")
    service = {"id": "files", "command": "python -m http.server -b 127.0.0.1 8765", "port": 8765}
    project.pack(HAS_FIX, container=CONTAINER, services=[service])
    script = f"import socket; socket.create_connection(('localhost', 8765))\n{FIX}"
    assert project.trial(script).outcome == "passed"
    with pytest.raises(ArenaError, match=r"cannot be sealed.*it is far away"):
        project.run("agent", sandbox="auto", network="sealed")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_cancelling_or_killing_a_build_leaves_nothing(project, podman, ending):
    seconds, images = f"600.{os.getpid()}{ending:d}", podman("images", "--quiet")
    commit(project.root, {"Dockerfile": f"FROM {IMAGE}\nRUN sleep {seconds}; true\n"})
    project.pack(HAS_FIX, container={"dockerfile": "Dockerfile"})
    flags = project.flags("--task", project.pack_path, "--agents", "demo-fast")
    with subprocess.Popen([BIN / "arena", "run", *flags], env=arena_environment()) as arena:
        try:
            wait_until(lambda: living(seconds) or arena.poll() is not None, 600)
        finally:
            arena.send_signal(ending)
    wait_until(lambda: not living(seconds) and podman.leftovers() == [])
    assert podman("images", "--quiet") == images
