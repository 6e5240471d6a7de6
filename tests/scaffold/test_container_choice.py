"""Choosing a container for new packs, and the plans for one. No engine is needed."""

import json
from types import SimpleNamespace

import pytest

from arena_ls.cli.packs.init_taskpack import container_option
from arena_ls.errors import ArenaError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.commits.plans import plans_for
from tests.support.repositories import commit, write

USUAL = ".devcontainer/devcontainer.json"
PLAIN = '{"image": "a"}'
TWO = {".devcontainer/api/devcontainer.json": PLAIN, ".devcontainer/web/devcontainer.json": PLAIN}


def chosen(repo, usual=False, devcontainer=None, dockerfile=None, image=None):
    source = container_option(repo, usual, devcontainer, dockerfile, image)
    return source and source.model_dump(exclude_defaults=True)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({**TWO, ".devcontainer.json": PLAIN, USUAL: PLAIN}, USUAL),
        ({**TWO, ".devcontainer.json": PLAIN}, ".devcontainer.json"),
        ({".devcontainer/api/devcontainer.json": PLAIN}, ".devcontainer/api/devcontainer.json"),
    ],
)
def test_the_devcontainer_is_the_one_that_an_editor_would_open(tmp_path, files, expected):
    commit(tmp_path, files)
    assert chosen(tmp_path) is None
    assert chosen(tmp_path, usual=True) == {"devcontainer": expected}


def test_a_path_is_written_from_the_root(tmp_path):
    commit(tmp_path, {**TWO, "env/Dockerfile": "FROM a"})
    absolute = str(tmp_path / "env/Dockerfile")
    assert chosen(tmp_path, dockerfile=absolute) == {"dockerfile": "env/Dockerfile"}
    named = chosen(tmp_path, usual=True, devcontainer="./.devcontainer/web/")
    assert named == {"devcontainer": ".devcontainer/web/devcontainer.json"}


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        ({}, {"usual": True}, "has no .devcontainer/devcontainer.json"),
        (TWO, {"usual": True}, "one of these: .devcontainer/api/devcontainer.json, "),
        ({USUAL: '{"image": "a", "privileged": true}'}, {"usual": True}, "`privileged`"),
        ({USUAL: PLAIN}, {"usual": True, "image": "a"}, "Choose one of"),
        ({}, {"image": "--privileged"}, "cannot name the image"),
        ({}, {"dockerfile": "../Dockerfile"}, "leaves the repository"),
    ],
)
def test_a_choice_that_cannot_work_is_refused_before_any_commit(tmp_path, files, options, words):
    commit(tmp_path, files)
    with pytest.raises(ArenaError, match=words):
        chosen(tmp_path, **options)


def plans_in_image(repo, programs):
    project = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["six"]\n'
    project += '[build-system]\nrequires = ["hatchling"]\n'
    commit(repo, {"pyproject.toml": project, "src/shop.py": "", "tests/test_shop.py": ""})
    commit(repo, {"src/shop.py": "a = 1", "tests/test_shop.py": "def test_a(): pass"})
    image = SimpleNamespace(
        has=programs.__contains__,
        version=lambda key: "3.9.1",
        installed_versions=lambda key: ["3.9.1"],
        can_provide=lambda key, version: version == "3.9",
        output_of=lambda argv: json.dumps([[], []]) if argv[0] in programs else "",
    )
    write(repo, {USUAL: PLAIN})
    container = ContainerSource(devcontainer=USUAL)
    plans = plans_for(read_change(repo, "HEAD"), repo / "a.yaml", image, None, container)
    return [plan.pack().pack for plan in plans]


def test_a_container_is_first_tried_as_it_is_and_decides_the_versions(tmp_path):
    as_it_is, installed, *_ = packs = plans_in_image(tmp_path, ["python", "uv"])
    assert (as_it_is.setup_commands, as_it_is.judges[0].env) == ([], {"PYTHONPATH": "src"})
    assert installed.setup_commands[-1].command.startswith("uv pip install")
    assert {(pack.container.devcontainer, *pack.toolchain) for pack in packs} == {(USUAL,)}


def test_an_image_without_uv_installs_with_pip(tmp_path):
    _, *packs = plans_in_image(tmp_path, ["python"])
    assert [[step.command for step in pack.setup_commands] for pack in packs] == [
        ["python -m venv .venv", "python -m pip install -e . pytest"],
        ["python -m venv .venv", "python -m pip install six pytest"],
    ]
