import errno
import ntpath
import os
from types import SimpleNamespace

import pytest

from arena_ls.results.store.atomic import write_atomically
from arena_ls.system import files
from arena_ls.system.files import change_stamp, is_private_folder, remove_tree
from tests.support.launchers import wait_until
from tests.support.repositories import write


@pytest.mark.posix
def test_removes_locked_entries_without_following_links(tmp_path):
    write(tmp_path, {"tree/a/b/file": "", "outside/kept": ""})
    (tmp_path / "tree/a/link").symlink_to(tmp_path / "outside")
    (tmp_path / "link").symlink_to(tmp_path / "outside")
    for name in ("tree/a/b/file", "tree/a/b", "tree/a", "tree"):
        (tmp_path / name).chmod(0)
    for name in ("tree", "link", "absent"):
        remove_tree(tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["outside", "kept"]


@pytest.mark.posix
def test_removes_a_tree_deeper_than_any_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(1500):
        os.mkdir("deep")  # noqa: PTH102
        os.chdir("deep")
    os.chdir(tmp_path)
    remove_tree(tmp_path / "deep")
    assert not list(tmp_path.iterdir())


@pytest.mark.posix
def test_an_edit_shows_although_size_and_time_are_put_back(tmp_path):
    path = write(tmp_path, {"file": "one"}) / "file"
    before = path.stat()

    def edit_shows():
        path.write_bytes(b"two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return change_stamp(path.stat()) != change_stamp(before)

    assert change_stamp(path.stat()) == change_stamp(before)
    wait_until(edit_shows, seconds=5)


@pytest.mark.posix
def test_a_shared_or_linked_folder_is_not_private(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    assert is_private_folder(tmp_path)
    assert not is_private_folder(tmp_path / "link")
    tmp_path.chmod(0o777)
    assert not is_private_folder(tmp_path)


def refuse_at_first(monkeypatch, name, times):
    """As Windows does while another process has the file open."""
    real, refusals = getattr(os, name), iter(range(times))

    def change(*paths):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "in use")
        real(*paths)

    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(os, name, change)


@pytest.mark.parametrize("call", ["unlink", "rmdir"])
def test_on_windows_removing_waits_for_an_open_file(tmp_path, monkeypatch, call):
    write(tmp_path, {"tree/file": ""})
    refuse_at_first(monkeypatch, call, 3)
    remove_tree(tmp_path / "tree")
    assert not list(tmp_path.iterdir())


def test_on_windows_saving_waits_for_a_reader_but_not_for_ever(tmp_path, monkeypatch):
    refuse_at_first(monkeypatch, "replace", 7)
    with pytest.raises(PermissionError):
        write_atomically(tmp_path / "run.json", b"first")
    write_atomically(tmp_path / "run.json", b"second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"second"]


@pytest.mark.parametrize(
    ("path", "verbatim"),
    [
        (r"C:\work/a\..\nul", r"\\?\C:\work\nul"),
        (r"\\server\share\a", r"\\?\UNC\server\share\a"),
        (r"\\?\C:\a", r"\\?\C:\a"),
    ],
)
def test_on_windows_any_name_can_be_removed(monkeypatch, path, verbatim):
    monkeypatch.setattr(files, "os", SimpleNamespace(sep="\\", path=ntpath))
    assert files._verbatim(path) == verbatim
