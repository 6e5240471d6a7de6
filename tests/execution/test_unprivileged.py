import os

import pytest

from tests.support.launchers import make_launcher, shell

pytestmark = pytest.mark.linux


@pytest.mark.parametrize("mode", ["off", "sandboxed"])
def test_an_unprivileged_command_is_not_root_and_can_still_write(tmp_path, mode):
    launcher = make_launcher(tmp_path, mode)
    launcher.root.chmod(0o700)
    done = launcher.run(shell("test -w . && touch made && id -u", unprivileged=True))
    assert int(done.stdout) == (os.geteuid() or 65534), done.stderr
    assert (launcher.root / "made").exists()
