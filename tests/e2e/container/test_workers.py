"""A pack's container on a real Dask cluster."""

from tests.e2e.cluster.test_dask import cluster
from tests.support.containers import IMAGE
from tests.support.launchers import wait_until
from tests.support.repositories import commit
from tests.support.samples.projects import FIX, HAS_FIX, said

__all__ = ["cluster"]


def test_workers_build_the_image_and_run_in_it(project, podman, cluster):
    commit(project.root, {"Dockerfile": f"FROM {IMAGE}\nENV TEAM=green\n"})
    project.pack(HAS_FIX, container={"dockerfile": "Dockerfile"})
    agent = project.agent("agent", f"{FIX}print(os.environ['TEAM'])")
    stored = project.run(agent, cluster=cluster.address, repeat=2)
    run = stored.load()
    assert [(t.outcome, said(stored, t)) for t in run.trials] == [("passed", "green\n")] * 2
    assert run.tasks[0].image.recipe
    assert run.settings.sandboxed
    wait_until(lambda: podman.leftovers() == [])
