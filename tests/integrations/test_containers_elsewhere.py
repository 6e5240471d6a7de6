"""What an export and a workflow say of a pack's container."""

import yaml

from arena_ls.repository.task import Task
from tests.support.harbor_tasks import Exported
from tests.support.repositories import arena
from tests.support.samples.projects import HAS_FIX, Project


def test_a_harbor_export_leaves_the_container_out_and_says_so(tmp_path):
    project = Project(tmp_path)
    project.write({".devcontainer.json": '{"image": "a", "postCreateCommand": "make"}'})
    pack = project.pack(HAS_FIX, container={"devcontainer": "."})
    exported = Exported(pack, tmp_path / "out", project.options())
    said = "The pack's container (.devcontainer.json) is left out, and so is its postCreateCommand."
    assert said in exported.notices
    assert Task.open(exported.task / "tests/task").manifest.container is None


def test_a_workflow_pulls_the_images_that_a_registry_can_have(tmp_path):
    project = Project(tmp_path)
    stages = "FROM ghcr.io/a/b:1 AS tools\nFROM a;reboot\nFROM localhost/dev\nFROM tools\n"
    project.write({"Dockerfile": stages})
    pack = project.pack(HAS_FIX, container={"dockerfile": "Dockerfile"})
    said = arena("init-ci", "--task", pack.path, "--agents", "noop", cwd=project.root).stdout
    assert "gives Podman the image 'localhost/dev'" in said
    written = yaml.safe_load((project.root / ".github/workflows/arena.yml").read_bytes())
    steps = {step.get("name"): step for step in written["jobs"]["compare"]["steps"]}
    assert steps["Pull the images"]["run"] == "podman pull ghcr.io/a/b:1\n"
