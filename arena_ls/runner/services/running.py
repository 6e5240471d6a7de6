"""Starts a task's services for one agent or one judging, and ends them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from arena_ls.ecosystems.servers import refuses_root
from arena_ls.errors import CancelledError
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.pack.services import Service
from arena_ls.runner.events import Notice, Observer, Stage
from arena_ls.runner.services.errors import ServiceError
from arena_ls.runner.services.process import ServiceProcess
from arena_ls.runner.services.turns import turn_on_host
from arena_ls.runner.trial.testbed import Testbed


@dataclass(frozen=True)
class RunningServices:
    testbed: Testbed
    launcher: Launcher
    """The one that was given, with its commands where they reach the services."""
    processes: Sequence[ServiceProcess] = ()

    def loss(self) -> ServiceError | None:
        """Of the first service that no longer serves."""
        try:
            # Whoever asks has work to keep, and meets the cancellation with its next command.
            with suppress(CancelledError):
                for process in self.processes:
                    process.check()
        except ServiceError as error:
            return error.redacted(self.testbed.redactor.text)
        return None


@contextmanager
def running_services(
    testbed: Testbed, launcher: Launcher, *, for_agent: bool = False
) -> Iterator[RunningServices]:
    """The workspace must be in its prepared state. Raises ServiceError if one does not come up."""
    services = _services_of(testbed)
    if not services:
        yield RunningServices(testbed, launcher)
        return
    with ExitStack() as stack:
        own, container = testbed.launcher, testbed.container
        try:
            if for_agent and container and container.needs_routed_network and not testbed.seal:
                network = stack.enter_context(container.open_network(routed=True))
                own, launcher = own.inside(network), launcher.inside(network)
            elif launcher.sandboxed:
                network = stack.enter_context(launcher.open_network())
                ports = [service.port for service in services]
                own, launcher = own.inside(network), launcher.inside(network).with_way_out(ports)
                if not testbed.task.pack.container:
                    own, launcher = map(testbed.service_site.with_sockets, (own, launcher))
            else:
                stack.enter_context(turn_on_host(services, launcher.cancellation))
            processes = _start(testbed, own, stack)
        except NoNetworkError as error:
            cause = f"In the sandbox, services need a private network. {error.problem}"
            raise ServiceError(cause) from None
        except ServiceError as error:
            raise error.redacted(testbed.redactor.text) from None
        yield RunningServices(testbed, launcher, processes)


def check_services(testbed: Testbed, observer: Observer) -> None:
    """Starts them once, since a cached baseline does not show that they come up here and now."""
    if not _services_of(testbed):
        return
    name = testbed.task.pack.id
    observer.tell(Stage(f"Starting the services of {name}"))
    try:
        with running_services(testbed, testbed.launcher):
            pass
    except ServiceError as error:
        raise ServiceError(f"{name} cannot run. {error.heading}", error.log) from None
    if not testbed.launcher.sandboxed:
        turns = "Without the sandbox, services use this machine's ports, so trials take turns."
        observer.tell(Notice(turns))


def _services_of(testbed: Testbed) -> Sequence[Service]:
    return testbed.task.pack.services if testbed.guards.starts_services else ()


def _start(testbed: Testbed, launcher: Launcher, ending: ExitStack) -> list[ServiceProcess]:
    """Each is ready before the next starts, which may need it."""
    site, processes = testbed.service_site, []
    on_copy = site.refresh(launcher)
    with ExitStack() as started:
        for service in testbed.task.pack.services:
            is_unprivileged = service.id in site.unprivileged
            variables = site.variables(on_copy) if testbed.has_private_home else {}
            process = ServiceProcess(service, on_copy, variables, unprivileged=is_unprivileged)
            started.callback(process.stop)
            processes.append(process)
            try:
                process.wait_until_ready()
            except ServiceError as error:
                if is_unprivileged or not refuses_root(error.log):
                    raise
                site.unprivileged.add(service.id)
                break
        else:
            ending.enter_context(started.pop_all())
            return processes
    # All start again, so that nothing is left of the try as root.
    return _start(testbed, launcher, ending)
