"""devcontainer.json, from its text to what a backend is given."""

import json

import pytest

from arena_ls.pack.containers.devcontainer import read_devcontainer
from arena_ls.pack.containers.problems import ContainerFileError
from arena_ls.pack.containers.spec import ImageBuild
from arena_ls.pack.dialects.commands import split_command

PATH = ".devcontainer/devcontainer.json"


def build(dockerfile, context):
    return ImageBuild(dockerfile=dockerfile, text="FROM a", context=context)


def read(text):
    return read_devcontainer(PATH, text, "shop", build)


def with_settings(**settings):
    return read(json.dumps({"image": "team/dev:3", **settings}))


def problems(text):
    with pytest.raises(ContainerFileError) as raised:
        read(text if isinstance(text, str) else json.dumps({"image": "a", **text}))
    return [(each.rule.code, each.message) for each in raised.value.problems]


def test_comments_and_trailing_commas_are_read_and_an_editors_settings_are_not():
    spec = read(
        """// For format details, see https://aka.ms/devcontainer.json
        {
            "name": "Shop ${localEnv:USER}", /* "privileged": true, */
            "image": "registry.example:5000/team/dev:3",
            "containerEnv": {"URL": "http://a//b /* kept */", "RATE": 1.50, "DEBUG": true,},
            "customizations": {"vscode": {"settings": {"home": "${localEnv:HOME}"}}},
            "forwardPorts": [3000,], "postAttachCommand": "npm start",
            "mounts": [], "runArgs": [], "features": {}, "privileged": false,
            "hostRequirements": {"cpus": 4, "gpu": "optional"},
        } // The end."""
    )
    assert spec.image == "registry.example:5000/team/dev:3"
    assert spec.container_env == {"URL": "http://a//b /* kept */", "RATE": "1.50", "DEBUG": "true"}
    assert spec.lifecycle == ()


@pytest.mark.parametrize(
    ("settings", "dockerfile", "context"),
    [
        ({"build": {"dockerfile": "D"}}, ".devcontainer/D", ".devcontainer"),
        ({"build": {"dockerfile": "..\\env\\D"}}, ".devcontainer/../env/D", ".devcontainer/../env"),
        ({"build": {"dockerfile": "D", "context": ".."}}, ".devcontainer/D", ".devcontainer/.."),
        ({"dockerFile": "D", "context": ".."}, ".devcontainer/D", ".devcontainer/.."),
    ],
)
def test_a_dockerfile_is_found_from_the_file_and_wins_over_an_image(settings, dockerfile, context):
    spec = with_settings(**settings)
    assert (spec.image, spec.build.dockerfile, spec.build.context) == (None, dockerfile, context)


def test_build_arguments_have_their_variables_filled_in():
    args = {"AT": "${containerWorkspaceFolder}", "NAME": "${localWorkspaceFolderBasename}", "V": 3}
    built = with_settings(dockerFile="D", build={"args": args, "target": "dev"}).build
    assert (built.args, built.target) == (
        {"AT": "/workspaces/shop", "NAME": "shop", "V": "3"},
        "dev",
    )


def test_lifecycle_commands_come_in_the_specifications_order_in_each_form():
    spec = with_settings(
        postStartCommand="echo ${HOME} 'a b' && ls ${containerWorkspaceFolder}",
        postCreateCommand={"web": ["npm", "ci", "a b;$c"], "api": "make\nmake all", "none": ""},
        updateContentCommand=[],
        onCreateCommand=["echo", "${containerEnv:A}", "${containerEnv:B:b}"],
    )
    steps = [spec.step(each, "/w", {"A": "a"}) for each in spec.lifecycle]
    assert [(step.label, split_command(step.command)) for step in steps] == [
        ("onCreateCommand", ["echo", "a", "b"]),
        ("postCreateCommand (web)", ["npm", "ci", "a b;$c"]),
        ("postCreateCommand (api)", ["/bin/sh", "-c", "make\nmake all"]),
        ("postStartCommand", ["/bin/sh", "-c", "echo ${HOME} 'a b' && ls /w"]),
    ]


def test_remote_variables_build_on_the_containers_which_build_on_the_images():
    spec = with_settings(
        containerEnv={"TOOLS": "${containerWorkspaceFolder}/bin", "LANG": "C"},
        remoteEnv={"PATH": "${containerEnv:TOOLS}:${containerEnv:PATH}", "GONE": None},
    )
    image = {"PATH": "/bin", "LANG": "fr", "GONE": "1", "KEPT": "${containerEnv:PATH}"}
    assert spec.variables("/w", image) == {
        "PATH": "/w/bin:/bin",
        "LANG": "C",
        "TOOLS": "/w/bin",
        "KEPT": "${containerEnv:PATH}",
    }


@pytest.mark.parametrize(
    ("folder", "mount", "cwd"),
    [
        (None, "/workspaces/shop", None),
        ("/workspaces/${localWorkspaceFolderBasename}/api/", "/workspaces/shop", "api"),
        ("/src/app", "/src/app", None),
    ],
)
def test_the_workspace_folder_says_where_commands_run(folder, mount, cwd):
    spec = with_settings(workspaceFolder=folder, onCreateCommand=["${containerWorkspaceFolder}/x"])
    step = spec.step(spec.lifecycle[0], "/w", {})
    assert (spec.workspace_mount, step.cwd) == (mount, cwd)
    assert step.command == ("/w/api/x" if cwd else "/w/x")


def test_a_repository_of_any_name_has_a_mount_point():
    spec = read_devcontainer(PATH, '{"image": "a"}', "shop, v2:$", build)
    assert spec.workspace_mount == "/workspaces/shop- v2--"


def test_any_value_that_json_can_spell_is_text():
    spec = read(r'{"image": "a", "containerEnv": {"A": "\ud83d\ude00", "B": NaN, "C": 1e3}}')
    assert spec.container_env == {"A": "\U0001f600", "B": "NaN", "C": "1e3"}


def test_commands_run_as_the_remote_user_or_else_the_containers():
    assert with_settings(containerUser="a", remoteUser="b").user == "b"
    assert with_settings(containerUser="1000:1000").user == "1000:1000"


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"initializeCommand": "touch x"}, "initializeCommand"),
        ({"mounts": [{"source": "cache", "target": "/c", "type": "volume"}]}, "mounts"),
        ({"workspaceMount": "source=a,target=/b"}, "workspaceMount"),
        ({"runArgs": ["--init"]}, "runArgs"),
        ({"privileged": True}, "privileged"),
        ({"capAdd": ["SYS_PTRACE"]}, "capAdd"),
        ({"securityOpt": ["seccomp=unconfined"]}, "securityOpt"),
        ({"appPort": 3000}, "appPort"),
        ({"build": {"dockerfile": "D", "options": ["--pull"]}}, "build.options"),
        ({"hostRequirements": {"gpu": True}}, "hostRequirements.gpu"),
        ({"image": "${localEnv:IMAGE}"}, "${localEnv:IMAGE}"),
        ({"remoteUser": "${env:USER}"}, "${env:USER}"),
        ({"remoteEnv": {"A": "x${localEnv:A:default}"}}, "${localEnv:A:default}"),
        ({"containerEnv": {"A": "${localWorkspaceFolder}"}}, "${localWorkspaceFolder}"),
        ({"build": {"dockerfile": "D", "args": {"A": "${localEnv:A}"}}}, "build.args.A"),
        ({"build": {"dockerfile": "${localEnv:D}"}}, "build.dockerfile"),
        ({"postCreateCommand": {"a": ["echo", "${localEnv:A}"]}}, "postCreateCommand.a"),
    ],
)
def test_what_reaches_the_host_is_refused_by_name(settings, name):
    ((code, message),) = problems(settings)
    assert code == "container-reaches-host" and f"`{name}`" in message


@pytest.mark.parametrize(
    ("settings", "way_out"),
    [
        ({"features": {"ghcr.io/devcontainers/features/node:1": {}}}, "devcontainer build"),
        ({"image": None, "dockerComposeFile": ["a.yml"], "service": "app"}, "`services`"),
        ({"overrideCommand": False}, "`services`"),
    ],
)
def test_what_cannot_be_honoured_is_refused_with_a_way_out(settings, way_out):
    ((code, message),) = problems(settings)
    assert code == "unsupported-container-setting" and way_out in message


def test_every_problem_is_listed_at_once():
    assert len(problems({"mounts": ["a"], "features": {"a": {}}, "remoteUser": "a b"})) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "does not hold a JSON object"),
        ("[]", "does not hold a JSON object"),
        ("[" * 5000, "does not hold a JSON object"),
        ('{\n  "image": "a"\n  "name": "b"\n}', "is not JSON: line 3, column 3"),
        ('{"image": "a",', "at the end"),
        ("{}", "neither an `image` nor"),
        ({"image": "--privileged"}, "`image` must be an image's name"),
        ({"image": "oci-archive:a.tar"}, "`image` must be an image's name"),
        ({"image": ["a"]}, "`image` must be text"),
        ({"remoteUser": "-u"}, "`remoteUser` must be a user"),
        ({"build": "Dockerfile"}, "`build` must be an object"),
        ({"build": {"dockerfile": "D", "target": "--x"}}, "`build.target` must be"),
        ({"containerEnv": ["A=1"]}, "`containerEnv` must be an object"),
        ({"containerEnv": {"A=B": "1"}}, "`containerEnv.A=B` must be"),
        ({"containerEnv": {"A": "\0"}}, "holds a NUL"),
        ({"onCreateCommand": True}, "`onCreateCommand` must be a command"),
        ({"onCreateCommand": {"a": {"b": "c"}}}, "`onCreateCommand.a` must be a command"),
        ({"workspaceFolder": "src"}, "`workspaceFolder` must be an absolute path"),
        ({"workspaceFolder": "/"}, "`workspaceFolder` must be an absolute path"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_file_names_its_fault(text, words):
    ((code, message),) = problems(text)
    assert code == "invalid-container-file" and words in message and PATH in message
