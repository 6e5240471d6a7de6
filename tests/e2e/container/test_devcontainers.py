"""Packs that run in a devcontainer, and mining in one."""

import json

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.load import load_pack
from arena_ls.runner.events import Observer
from arena_ls.scaffold.commits.changes import UnfitCommitError
from arena_ls.scaffold.mining.building import MiningRequest, build_packs
from tests.support.containers import IMAGE
from tests.support.repositories import arena_json, commit
from tests.support.samples.projects import FIXED, TESTS, said, verdicts
from tests.support.scaffolding import from_head

DEVCONTAINER = ".devcontainer/devcontainer.json"
NEEDS_RATES = "import rates\n" + TESTS
"""Only the devcontainer installs that module."""


def devcontainer(**settings):
    return {DEVCONTAINER: json.dumps({"build": {"dockerfile": "Dockerfile"}, **settings})}


def test_an_agent_works_in_the_devcontainer_and_cannot_change_it_for_its_judges(project, podman):
    files = devcontainer(
        containerEnv={"STAGE": "dev"},
        remoteEnv={"PATH": "${containerWorkspaceFolder}/tools:${containerEnv:PATH}"},
        workspaceFolder="/workspaces/shop",
        onCreateCommand="sh /workspaces/shop/.devcontainer/install.sh",
        postCreateCommand={"note": ["sh", "-c", "echo second >> /opt/steps"]},
    )
    files[".devcontainer/Dockerfile"] = f"FROM {IMAGE}\nENV BUILT=ours\n"
    files[".devcontainer/install.sh"] = "echo first > /opt/steps\n"
    files["check.sh"] = (
        'test "$BUILT $STAGE $(tr -d \'\\n\' < /opt/steps)" = "ours dev firstsecond"'
    )
    commit(project.root, {**files, "requirements.txt": ""})
    same = {"id": "same", "label": "Same", "type": "command", "command": "sh check.sh"}
    project.pack(same, container={"devcontainer": DEVCONTAINER})
    # The edit to a manifest makes setup run again before the judges.
    script = f"""
        print(os.environ['BUILT'], os.getcwd() + '/tools' in os.environ['PATH'].split(':'))
        write('.devcontainer/Dockerfile', 'FROM {IMAGE}\\nENV BUILT=theirs')
        write('.devcontainer/install.sh', 'echo theirs > /opt/steps')
        write('requirements.txt', '# Edited.')
    """
    stored = project.run(project.agent("agent", script))
    [trial] = stored.load().trials
    assert said(stored, trial) == "ours True\n"
    assert verdicts(trial) == {"same": "passed"}


def test_a_commit_from_before_the_devcontainer_is_mined_in_it(project, podman):
    commit(project.root, {"calc.py": FIXED, "tests/test_calc.py": NEEDS_RATES}, "Fix addition")
    files = devcontainer(postCreateCommand="sh .devcontainer/install.sh")
    files[".devcontainer/Dockerfile"] = f"FROM {IMAGE}\n"
    files[".devcontainer/install.sh"] = "touch /usr/lib/python3/dist-packages/rates.py\n"
    commit(project.root, files)
    flags = ["--build", 1, "--max-mutants", 0, "--devcontainer"]
    mined = arena_json("mine", *flags, cwd=project.root)
    assert [each["message"] for each in mined["tried"]] == [
        "Proven: 1 test went from failing to passing, and 1 test kept passing."
    ]
    pack = load_pack(project.root / mined["packs"][0]).pack
    assert pack.container == ContainerSource(devcontainer=DEVCONTAINER)
    assert (pack.setup_commands, pack.toolchain) == ([], {})


def test_a_lifecycle_command_that_fails_at_a_commit_refuses_it(project, podman):
    commit(project.root, {"calc.py": FIXED, "tests/test_calc.py": NEEDS_RATES})
    settings = {"image": IMAGE, "postCreateCommand": "cat later.txt"}
    project.write({DEVCONTAINER: json.dumps(settings), "later.txt": ""})
    with pytest.raises(UnfitCommitError, match=r"(?s)postCreateCommand.*later\.txt: No") as raised:
        from_head(project.root, container=ContainerSource(devcontainer=DEVCONTAINER))
    assert raised.value.reason == "container-failed"


def test_a_missing_image_stops_mining_before_any_commit(project, podman):
    container = ContainerSource(image="localhost/arena-test/absent")
    request = MiningRequest(project.root, project.root, 1, project.options(), container=container)
    with pytest.raises(ArenaError, match="has no image localhost/arena-test/absent"):
        build_packs(request, Observer())
