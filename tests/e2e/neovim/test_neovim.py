import json
import re
import subprocess
from pathlib import Path

from tests.support.repositories import PROJECT, arena_environment, write
from tests.support.samples.greeter import PACK, greeter
from tests.support.tools import require

JUDGE = '  - {label: "Tésts 😀", type: test-result, critical: true, command: python -m pytest}'
TEST = """\
    def test_greeting():
        with open("greeting.txt") as file:
            assert "world" in file.read(), "é😀"
"""


def test_a_pack_is_fixed_run_and_followed_to_the_failing_line(tmp_path):
    nvim = require("nvim", "editors/bin")
    manual = (PROJECT / "docs/reference/editors/protocol.md").read_text(encoding="utf-8")
    write(tmp_path, {"init.lua": re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1]})
    pack = greeter(tmp_path / "my répo", f"{PACK}{JUDGE}\n", {"test_greeting.py": TEST})
    home = {
        f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")
    }
    journey = [Path(__file__).with_name("journey.lua"), pack, tmp_path / "seen.json"]

    ended = subprocess.run(
        [nvim, "--headless", "-n", "-i", "NONE", "-u", tmp_path / "init.lua", "-l", *journey],
        cwd=tmp_path,
        env=arena_environment(**home),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )

    assert ended.returncode == 0, ended.stderr
    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert (seen["encoding"], seen["typo"], seen["fixed"]) == ("utf-8", "test-rsult", JUDGE)
    assert "python -m pytest" in seen["questions"][-1]
    assert seen["lenses"].count("✗ demo-fast · ✓ demo-thorough") == 3
    assert seen["failure"].startswith("demo-fast failed: ")
    assert seen["cited"] == 'assert "world" in file.read(), "é😀"'
    assert "Undecided: demo-thorough succeeded" in ended.stdout + ended.stderr
    for log in (tmp_path / "STATE").rglob("lsp.log"):
        assert "Traceback" not in log.read_text(encoding="utf-8")
