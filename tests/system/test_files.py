import os

from arena_ls.system.files import change_stamp, is_private_folder, remove_tree
from tests.support.launchers import wait_until
from tests.support.repositories import write


def test_removes_locked_entries_without_following_links(tmp_path):
    write(tmp_path, {"tree/a/b/file": "", "outside/kept": ""})
    (tmp_path / "tree/a/link").symlink_to(tmp_path / "outside")
    (tmp_path / "link").symlink_to(tmp_path / "outside")
    for name in ("tree/a/b/file", "tree/a/b", "tree/a", "tree"):
        (tmp_path / name).chmod(0)
    for name in ("tree", "link", "absent"):
        remove_tree(tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["outside", "kept"]


def test_removes_a_tree_deeper_than_any_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(1500):
        os.mkdir("deep")  # noqa: PTH102
        os.chdir("deep")
    os.chdir(tmp_path)
    remove_tree(tmp_path / "deep")
    assert not list(tmp_path.iterdir())


def test_an_edit_shows_although_size_and_time_are_put_back(tmp_path):
    path = write(tmp_path, {"file": "one"}) / "file"
    before = path.stat()

    def edit_shows():
        path.write_bytes(b"two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return change_stamp(path.stat()) != change_stamp(before)

    assert change_stamp(path.stat()) == change_stamp(before)
    wait_until(edit_shows, seconds=5)


def test_a_shared_or_linked_folder_is_not_private(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    assert is_private_folder(tmp_path)
    assert not is_private_folder(tmp_path / "link")
    tmp_path.chmod(0o777)
    assert not is_private_folder(tmp_path)
