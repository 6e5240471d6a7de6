from contextlib import ExitStack

import pytest

from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.testbed import prepare_testbed
from tests.support.containers import IMAGE, podman, podman_storage
from tests.support.samples.projects import HAS_FIX

__all__ = ["podman", "podman_storage"]


@pytest.fixture
def prepare(project, podman):
    """Gives a prepared testbed of a pack with these keys, in the tests' image by default."""
    with ExitStack() as stack:

        def prepared(image=IMAGE, **keys):
            pack = project.pack(HAS_FIX, **{"container": {"image": image}, **keys})
            [frozen] = stack.enter_context(frozen_tasks([pack], project.options(), Observer()))
            return stack.enter_context(prepare_testbed(frozen.task, frozen.guards, Observer()))

        yield prepared
