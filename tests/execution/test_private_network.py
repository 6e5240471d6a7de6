import pickle
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from arena_ls.execution.home import BackendWithHome
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.network.namespace import hold_namespace
from tests.support.launchers import isolating_backend, make_launcher, python, shell
from tests.support.repositories import PROJECT
from tests.support.waiting import is_alive, wait_for

pytestmark = pytest.mark.linux

CONNECT = "import socket, sys; socket.create_connection(('127.0.0.1', int(sys.argv[1])))"


@pytest.fixture
def launcher(tmp_path):
    return make_launcher(tmp_path, "sandboxed")


def listen(listener, port=0):
    listener.bind(("127.0.0.1", port))
    listener.listen()
    return listener.getsockname()[1]


def reaches(launcher, port):
    done = launcher.run(python(CONNECT, port, network=True))
    assert done.exit_code == 0 or "ConnectionRefusedError" in done.stderr, done.stderr
    return done.exit_code == 0


def test_only_the_commands_of_a_network_reach_what_listens_in_it(launcher):
    with launcher.open_network() as one, launcher.open_network() as other, one.socket() as inside:
        port = listen(inside)
        assert (one.answers(port), other.answers(port)) == (True, False)
        assert reaches(launcher.inside(one), port)
        assert not reaches(launcher.inside(other), port)


def test_a_command_in_a_network_does_not_reach_the_host(launcher):
    with launcher.open_network() as network, socket.socket() as outside:
        port = listen(outside)
        assert reaches(launcher, port)
        assert not reaches(launcher.inside(network), port)
        assert not network.answers(port)


def test_a_command_keeps_its_user_and_its_limits_in_a_network(launcher):
    look = shell("id -u; grep CapEff /proc/self/status; touch /usr/x || echo read-only")
    with launcher.open_network() as network:
        assert launcher.inside(network).run(look).stdout == launcher.run(look).stdout != ""


def test_a_network_outlasts_the_thread_that_opened_it(tmp_path):
    backend = BackendWithHome(isolating_backend(), tmp_path)
    with ExitStack() as stack:
        with ThreadPoolExecutor() as pool:
            network = pool.submit(stack.enter_context, backend.open_network()).result()
        with ThreadPoolExecutor() as pool:
            made = [stack.enter_context(each) for each in pool.map(network.socket, [2] * 20)]
        assert all(network.answers(listen(each)) for each in made)
        assert not any(each.get_inheritable() for each in made)


def test_a_closed_network_starts_nothing_and_leaves_nothing_open(launcher):
    before = psutil.Process().num_fds()
    with launcher.open_network() as network:
        inside = launcher.inside(network)
    assert psutil.Process().num_fds() <= before
    assert inside.run(shell(":")).ending == "not-started"
    with pytest.raises(NoNetworkError, match="is gone"):
        network.socket()


def test_the_holder_of_a_network_dies_with_us():
    isolating_backend()
    code = (
        "from arena_ls.execution.backends.bubblewrap import find_bubblewrap\n"
        "with find_bubblewrap().open_network(): input('open\\n')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=PROJECT, **pipes) as owner:
        assert owner.stdout.readline() == b"open\n"
        family = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()
    assert family
    wait_for(lambda: not any(is_alive(each.pid) for each in family))


def test_the_host_says_why_it_has_no_private_network(tmp_path):
    with pytest.raises(NoNetworkError, match="switched off") as caught:
        make_launcher(tmp_path).open_network()
    assert pickle.loads(pickle.dumps(caught.value)).reason == "unsandboxed"


def test_a_refusal_names_its_cause():
    refusing = ["sh", "-c", "echo not permitted >&2"]
    with pytest.raises(NoNetworkError, match=r"\(not permitted\)"), hold_namespace(refusing):
        pass
