"""What an export and a workflow say of a pack's container."""

from arena_ls.integrations.github.workflow import image_needs
from arena_ls.repository.task import Task
from tests.support.harbor_tasks import Exported
from tests.support.samples.projects import HAS_FIX, Project


def test_a_harbor_export_leaves_the_container_out_and_says_so(tmp_path):
    project = Project(tmp_path)
    project.write({".devcontainer.json": '{"image": "a", "postCreateCommand": "make"}'})
    pack = project.pack(HAS_FIX, container={"devcontainer": "."})
    exported = Exported(pack, tmp_path / "out", project.options())
    said = "The pack's container (.devcontainer.json) is left out, and so is its postCreateCommand."
    assert said in exported.notices
    assert Task.open(exported.task / "tests/task").manifest.container is None


def test_a_workflow_says_which_images_the_runner_may_lack(tmp_path):
    project = Project(tmp_path)
    named = [{"image": "localhost/dev"}, {"image": "ghcr.io/a/b"}, {"dockerfile": "Dockerfile"}]
    local, remote = image_needs(project.pack(HAS_FIX, container=each).pack for each in named * 2)
    assert "builds or loads the image localhost/dev" in local
    assert "ghcr.io/a/b is private" in remote
