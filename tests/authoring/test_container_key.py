"""The `container` key, as an author meets it and as the trust dialog shows it."""

import pytest

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.assist.hover import hover_at
from arena_ls.authoring.assist.links import links
from arena_ls.authoring.assist.surroundings import Surroundings
from arena_ls.authoring.rules.repository.checking import check_repository
from arena_ls.pack.identity import judging_fingerprint
from arena_ls.pack.load import load_pack
from arena_ls.runner.consent import involved
from arena_ls.runner.request import Options
from tests.support.editors import cursors
from tests.support.editors.findings import NAME, check, with_keys
from tests.support.repositories import commit, git, write

DEVCONTAINER = ".devcontainer/devcontainer.json"
FILES = {
    DEVCONTAINER: """{
        "build": {"dockerfile": "Dockerfile", "args": {"V": "3"}}, "remoteUser": "dev",
        "containerEnv": {"CI": "1"}, "postCreateCommand": {"tools": "make tools && make"}}""",
    ".devcontainer/Dockerfile": "# Ours.\nFROM base:1\nRUN one \\\n  # why\n  && two\nRUN three\n",
    "gpu/devcontainer.json": '{"image": "a", "runArgs": ["--gpus=all"], "features": {"b": {}}}',
    "packs/Containerfile": "FROM a",
}


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, {"src/app.py": "", "old/devcontainer.json": '{"image": "a", "mounts": ["b"]}'})
    git(tmp_path, "tag", "base")
    return write(tmp_path, {**FILES, "old/devcontainer.json": '{"image": "a"}'})


def pack_with(repository, keys):
    return load_pack(repository / "packs" / NAME, with_keys(keys))


def findings(repository, text, name=NAME):
    return check_repository(analyse(text, name), repository / "packs" / name).findings


@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        ("«container»: {}", "missing-key", "`image`, `dockerfile`, `devcontainer`"),
        ("container: «dev:3»", "wrong-type", "a map"),
        ("container: {image: a, «dockerfile»: b}", "conflicting-keys", "not both"),
        ("container: {image: a, «target»: b}", "conflicting-keys", "is for `dockerfile`"),
        ("container: {image: «--privileged»}", "invalid-value", "an image's name"),
        ("container: {image: «a --rm»}", "invalid-value", "an image's name"),
        ("container: {image: «docker-archive:a.tar»}", "invalid-value", "an image's name"),
        ("container: {dockerfile: D, target: «-x»}", "invalid-value", "a stage's name"),
        ("container: {dockerfile: D, args: {«A=B»: c}}", "invalid-value", "build argument"),
        ("container: {dockerfile: «../D»}", "outside-workspace", "repository's root"),
        ("container: {image: a}\n«toolchain»: {node: 18}", "ignored-key", "the image decides"),
    ],
)
def test_mistakes_in_the_key(keys, code, words):
    check(with_keys(keys), code, words)


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        ("dockerfile", "Containerfile", "packs/Containerfile"),
        ("devcontainer", ".devcontainer/devcontianer.json", DEVCONTAINER),
        ("dockerfile: packs/Containerfile, context", "pakcs", "packs"),
    ],
)
def test_a_missing_file_is_marked_and_mended(repository, key, written, meant):
    text = with_keys(f"container: {{{key}: {written}}}")
    (found,) = findings(repository, text)
    assert (found.code, text[found.start : found.end]) == ("missing-container-file", written)
    assert [edit.text for edit in found.fixes[0].edits] == [meant]


def test_each_refused_setting_is_a_finding(repository):
    found = findings(repository, with_keys("container: {devcontainer: gpu}"))
    assert [each.code for each in found] == [
        "container-reaches-host",
        "unsupported-container-setting",
    ]
    assert found[0].message.startswith("In `gpu/devcontainer.json`: `runArgs` ")


def test_a_pinned_pack_is_checked_against_its_commit_and_watches_the_working_tree(repository):
    (found,) = findings(repository, with_keys("baseCommit: base\ncontainer: {devcontainer: old}"))
    assert found.message.startswith("In `old/devcontainer.json` at `baseCommit`: `mounts` ")
    text = with_keys(f"baseCommit: base\ncontainer: {{devcontainer: {DEVCONTAINER}}}")
    checked = check_repository(analyse(text, NAME), repository / NAME)
    assert (checked.findings, repository in checked.watched) == ([], True)


def test_keys_and_likely_files_are_completed(repository):
    def offered(marked):
        return list(cursors.check(marked, around=Surroundings(repository / NAME)))

    assert {"image", "dockerfile", "devcontainer"} <= set(offered("container:\n  ‸"))
    pinned = "baseCommit: base\ncontainer:\n  "
    assert offered(f"{pinned}dockerfile: ‸")[:2] == [
        ".devcontainer/Dockerfile",
        "packs/Containerfile",
    ]
    assert offered(f"{pinned}devcontainer: ‸")[0] == DEVCONTAINER
    assert offered(f"{pinned}context: ‸") == [".devcontainer/", "gpu/", "old/", "packs/", "src/"]


def test_the_path_is_a_link_and_its_hover_says_what_would_run(repository):
    text = with_keys(f"baseCommit: base\ncontainer: {{devcontainer: {DEVCONTAINER}}}")
    around = Surroundings(repository / NAME)
    assert repository / DEVCONTAINER in [each.file for each in links(analyse(text, NAME), around)]
    hover = hover_at(text, text.index(DEVCONTAINER) + 3, NAME).markdown(around)
    assert "taken from the working tree" in hover and "make tools && make" in hover


def test_the_container_is_part_of_the_judging(repository):
    keys = ("", "container: {image: a}", "container: {image: b}")
    assert len({judging_fingerprint(pack_with(repository, each).pack) for each in keys}) == 3


def test_consent_covers_all_that_the_container_runs(repository):
    def lines():
        pack = pack_with(repository, f"container: {{devcontainer: {DEVCONTAINER}}}")
        return involved([pack], [], Options())

    built, *rest = before = lines()
    assert built.startswith("Container: built from .devcontainer/Dockerfile (") and "V=3" in built
    assert rest[:6] == [
        "Dockerfile: FROM base:1",
        "Dockerfile: RUN one && two",
        "Dockerfile: RUN three",
        "Container user: dev",
        "Container variable: CI=1",
        "postCreateCommand (tools): make tools && make",
    ]
    write(repository, {".devcontainer/Dockerfile": "FROM base:1\nRUN three\nRUN one && two\n"})
    assert set(lines()) != set(before)


def test_the_files_that_were_read_are_watched_even_if_they_are_refused(repository):
    write(repository, {".devcontainer/Dockerfile": "Not yet."})
    text = with_keys("container: {devcontainer: .devcontainer}")
    watched = check_repository(analyse(text, NAME), repository / NAME).watched
    assert {repository / DEVCONTAINER, repository / ".devcontainer/Dockerfile"} <= watched
