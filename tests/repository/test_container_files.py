"""What a frozen task holds of its container, and what a build is given."""

import pickle
import shutil
from contextlib import contextmanager

import pytest

from arena_ls.pack.containers.problems import ContainerFileError
from arena_ls.pack.load import load_pack
from arena_ls.repository.build_context import build_key, write_build_folder
from arena_ls.repository.location import Places
from arena_ls.repository.snapshots.freezing import frozen
from arena_ls.repository.task import Task
from arena_ls.system.cancellation import Cancellation
from tests.support.repositories import commit, git, write

DEVCONTAINER = ".devcontainer/devcontainer.json"
BUILT = '{"build": {"dockerfile": "Dockerfile", "context": ".."}}'


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path / "shop", {"app.py": "old\n"})
    return tmp_path / "shop"


@contextmanager
def task_with(repo, container, more=""):
    judges = "judges: [{type: file-exists, label: There, path: app.py}]"
    text = f"id: t\ntitle: T\nprompt: P\ncontainer: {container}\n{judges}\n{more}"
    write(repo, {"taskpacks/t.taskpack.yaml": text})
    pack_file = load_pack(repo / "taskpacks/t.taskpack.yaml")
    with frozen(pack_file, Places(repo, repo), Cancellation()) as task:
        yield task


def context_of(task, folder):
    folder.mkdir()
    context = write_build_folder(task, task.manifest.container.build, folder).context
    files = (path for path in context.rglob("*") if not path.is_dir())
    return {path.relative_to(context).as_posix(): path.read_text() for path in files}


def refusal(repo, container):
    with pytest.raises(ContainerFileError) as raised, task_with(repo, container):
        pass
    (problem,) = pickle.loads(pickle.dumps(raised.value)).problems
    return problem.rule.code, problem.message


def test_a_stored_task_builds_the_same_image_without_its_repository(repo, tmp_path):
    commit(repo, {"env/Dockerfile": b"\xef\xbb\xbfFROM a\r\nCOPY tool /\r\n", "env/tool": "t"})
    with task_with(repo, "{dockerfile: env/Dockerfile, target: dev, args: {V: 3.10}}") as task:
        task.copy_to(tmp_path / "stored")
    shutil.rmtree(repo)
    stored = Task.open(tmp_path / "stored")
    build = pickle.loads(pickle.dumps(stored.manifest.container)).build
    assert (build.target, build.args) == ("dev", {"V": "3.10"})
    assert context_of(stored, tmp_path / "build").keys() == {"Dockerfile", "tool"}
    assert (tmp_path / "build/Dockerfile").read_bytes() == b"FROM a\nCOPY tool /\n"


def test_a_context_holds_no_answer_hidden_file_or_secret(repo, tmp_path):
    commit(repo, {"Dockerfile": "FROM a\nCOPY . /src\n", ".gitignore": "*.local\n"})
    private = {
        "taskpacks/fix.patch": "",
        "taskpacks/hidden/test_a.py": "",
        ".env": "",
        "a.local": "",
    }
    write(repo, private)
    more = "referenceSolution: {patch: fix.patch}\nhiddenFiles: [{directory: hidden}]"
    with task_with(repo, "{dockerfile: Dockerfile}", more) as task:
        assert context_of(task, tmp_path / "b").keys() == {".gitignore", "Dockerfile", "app.py"}


def test_an_old_commit_gets_todays_devcontainer_and_none_of_todays_code(repo, tmp_path):
    base = git(repo, "rev-parse", "HEAD")
    fix = commit(repo, {"app.py": "fixed\n", ".devcontainer/test_a.py": "hidden"})
    today = {DEVCONTAINER: BUILT, ".devcontainer/Dockerfile": "FROM a", ".devcontainer/up.sh": "x"}
    commit(repo, {**today, "later.py": "later"})
    write(repo, {".devcontainer/.env": "TOKEN=1"})
    more = f"baseCommit: {base}\nreferenceSolution: {{commit: {fix}}}\n"
    more += f"hiddenFiles: [{{commit: {fix}, paths: [.devcontainer/test_a.py]}}]"
    with task_with(repo, "{devcontainer: .devcontainer}", more) as task:
        assert context_of(task, tmp_path / "b") == {**today, "app.py": "old\n"}
        assert ".devcontainer" not in task.reference.read_text()


def test_a_commit_that_has_the_file_keeps_its_own(repo):
    base = commit(repo, {DEVCONTAINER: '{"image": "then"}'})
    commit(repo, {DEVCONTAINER: '{"image": "now"}', ".devcontainer/new.sh": ""})
    with task_with(repo, f"{{devcontainer: {DEVCONTAINER}}}", f"baseCommit: {base}") as task:
        assert task.manifest.container.image == "then"
        assert task.snapshot_files().keys() == {"app.py", DEVCONTAINER}


def test_identity_and_build_key_follow_what_the_builder_is_given(repo):
    base = git(repo, "rev-parse", "HEAD")

    def keys(files, more=""):
        write(repo, files)
        with task_with(repo, "{dockerfile: env/Dockerfile}", more) as task:
            return task.identity, build_key(task, task.manifest.container.build)

    first = keys({"env/Dockerfile": "FROM a", "env/tool": "1"})
    assert keys({"app.py": "outside the context"})[1] == first[1]
    assert keys({"env/tool": "2"})[1] != first[1]
    pinned = keys({}, f"baseCommit: {base}")
    edited = keys({"env/Dockerfile": "FROM b"}, f"baseCommit: {base}")
    assert pinned[0] != edited[0] and pinned[1] != edited[1]


def test_a_dockerfiles_own_ignore_file_is_the_contexts(repo, tmp_path):
    write(repo, {"env/Dockerfile": "FROM a", "env/Dockerfile.dockerignore": "own"})
    write(repo, {".dockerignore": "shared"})
    with task_with(repo, "{dockerfile: env/Dockerfile, context: .}") as task:
        assert context_of(task, tmp_path / "b")[".dockerignore"] == "own"


@pytest.mark.posix
def test_links_inside_the_repository_are_followed(repo):
    write(repo, {"docker/dev/Containerfile": "FROM a"})
    (repo / "env").symlink_to("docker/dev")
    (repo / "docker/dev/Dockerfile").symlink_to("Containerfile")
    with task_with(repo, "{dockerfile: env/Dockerfile}") as task:
        build = task.manifest.container.build
    assert (build.text, build.context) == ("FROM a", "docker/dev")


@pytest.mark.posix
@pytest.mark.parametrize("target", ["../outside", "{tmp}/outside"])
@pytest.mark.parametrize(
    "container", ["{dockerfile: env/Dockerfile}", "{dockerfile: Dockerfile, context: env}"]
)
def test_a_link_out_of_the_repository_is_refused(repo, tmp_path, target, container):
    write(tmp_path, {"outside/Dockerfile": "FROM a", "shop/Dockerfile": "FROM a"})
    (repo / "env").symlink_to(target.format(tmp=tmp_path))
    expected = ("container-reaches-host", "The link `env` leaves the repository.")
    assert refusal(repo, container) == expected


@pytest.mark.posix
def test_an_ignore_file_that_is_a_link_is_left_out(repo, tmp_path):
    write(tmp_path, {"outside": "*", "shop/Dockerfile": "FROM a"})
    (repo / ".dockerignore").symlink_to(tmp_path / "outside")
    with task_with(repo, "{dockerfile: Dockerfile}") as task:
        assert ".dockerignore" not in context_of(task, tmp_path / "b")


@pytest.mark.posix
@pytest.mark.parametrize(
    ("build", "code", "words"),
    [
        ('"dockerfile": "../../Dockerfile"', "container-reaches-host", "`../Dockerfile` leaves"),
        ('"dockerfile": "/etc/Dockerfile"', "container-reaches-host", "`/etc/Dockerfile` leaves"),
        ('"dockerfile": "Dockerfile", "context": "../.."', "container-reaches-host", "`..` leaves"),
        ('"dockerfile": "Gone"', "missing-container-file", "no file `.devcontainer/Gone`"),
        ('"dockerfile": "Dockerfile", "context": "x"', "missing-container-file", "no folder"),
        ('"dockerfile": "../app.py"', "invalid-container-file", "no `FROM`"),
        ('"dockerfile": "loop"', "missing-container-file", "loop of links"),
    ],
)
def test_a_devcontainers_paths_are_checked(repo, build, code, words):
    write(repo, {DEVCONTAINER: f'{{"build": {{{build}}}}}', ".devcontainer/Dockerfile": "FROM a"})
    (repo / ".devcontainer/loop").symlink_to("loop")
    found, message = refusal(repo, f"{{devcontainer: {DEVCONTAINER}}}")
    assert found == code and words in message
