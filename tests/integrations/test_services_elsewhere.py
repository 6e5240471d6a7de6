"""What an export and a workflow say of a pack's services."""

import pytest

from arena_ls.integrations.github.workflow import service_needs
from tests.support.harbor_tasks import Exported
from tests.support.samples.projects import HAS_FIX

SERVICES = [{"id": "db", "command": "no-such-server", "port": 5544}]


@pytest.mark.slow
def test_a_harbor_export_says_that_it_leaves_services_out(project, tmp_path):
    exported = Exported(
        project.pack(HAS_FIX, services=SERVICES), tmp_path / "out", project.options()
    )
    assert "leaves out the pack's services (db on port 5544)" in exported.notices
    exported.unpack()
    assert exported.grade().reward == 0


def test_a_workflow_says_which_servers_to_install(project):
    packs = [project.pack(HAS_FIX, services=SERVICES).pack] * 2
    assert service_needs(packs) == ["Add a step that installs the server for the service db."]
