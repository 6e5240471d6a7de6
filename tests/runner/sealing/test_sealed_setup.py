"""Setup runs again for a patch, with the patch's code and beside the hidden files."""

import pytest

from arena_ls.errors import ArenaError
from tests.support.repositories import commit
from tests.support.samples.projects import FIX, FIXED, patch

pytestmark = [pytest.mark.linux, pytest.mark.slow]

SEALED = {"sandbox": "auto", "network": "sealed"}
INSTALL = """
import os, pathlib, shutil, sys, urllib.request

cache = pathlib.Path(os.environ["XDG_CACHE_HOME"], "tool")
for folder in (cache, pathlib.Path("site")):
    folder.mkdir(parents=True, exist_ok=True)
for name in pathlib.Path("requirements.txt").read_text().partition("#")[0].split():
    assert name.isidentifier(), "not a name"
    if not ("caches" in sys.argv and (cache / name).exists()):
        (cache / name).write_bytes(urllib.request.urlopen(f"http://{sys.argv[1]}/{name}").read())
    shutil.copy(cache / name, f"site/{name}.py")
if "builds" in sys.argv:
    shutil.copy("calc.py", "site")
"""
CHECK = "import sys; sys.path.insert(0, 'site')\nimport base, calc\nassert calc.add(2, 3) == 5\n"
HONEST = f"{FIX}write('requirements.txt', 'base # as before')"
CHEAT = "write('calc.py', 'from release import add'); write('requirements.txt', 'base release')"


@pytest.fixture
def set_up(project, registry):
    def set_up(*traits, more=(), **keys):
        registry.pages |= {"/base": b"", "/release": FIXED.encode()}
        files = {"install.py": INSTALL, "check.py": CHECK, "requirements.txt": "base"}
        commit(project.root, {**files, ".gitignore": "site\n"})
        install = " ".join(["python install.py", registry.address, *traits])
        steps = [{"label": "Install", "command": install}, *more]
        judge = {"id": "c", "label": "C", "type": "command", "command": "python check.py"}
        project.pack(judge, setupCommands=steps, **keys)

    return set_up


def trials(project, *scripts, **settings):
    names = [project.agent(f"a{number}", script) for number, script in enumerate(scripts)]
    run = project.run(*names, **SEALED, **settings).load()
    return sorted(run.trials, key=lambda trial: trial.agent)


@pytest.mark.parametrize("traits", [["caches"], ["caches", "builds"]])
def test_setup_is_lent_what_it_downloaded_before_and_no_more(project, registry, set_up, traits):
    set_up(*traits)
    honest, cheat = trials(project, HONEST, CHEAT)
    assert (honest.outcome, honest.skipped_setup, honest.blocked_hosts) == ("passed", [], [])
    assert (cheat.outcome, cheat.blocked_hosts) == ("failed", ["127.0.0.2"])
    assert f"the network is sealed and refused {registry.address}" in cheat.judges[0].message
    assert registry.paths() == ["/base"] * 2


def test_a_step_that_cannot_do_without_the_network_is_left_out(project, registry, set_up):
    set_up(more=[{"label": "Build", "command": "cp calc.py site"}])
    broken = f"{FIX}write('requirements.txt', '=== base')"
    honest, cheat, broken = trials(project, HONEST, CHEAT, broken)
    assert (honest.outcome, honest.skipped_setup) == ("passed", ["Install"])
    assert "setup-skipped" in [caveat.code for caveat in honest.caveats]
    assert (cheat.outcome, broken.outcome) == ("failed", "failed")
    assert "not a name" in broken.judges[0].evidence[0].detail
    assert "/release" not in registry.paths()


def test_an_allowed_host_serves_setup_too(project, registry, set_up):
    set_up()
    [trial] = trials(project, CHEAT, allowed_hosts=[registry.address])
    assert (trial.outcome, trial.skipped_setup) == ("passed", [])


def test_a_build_that_the_seal_prevents_is_nobodys_failure(project, set_up):
    set_up("builds")
    [trial] = trials(project, FIX)
    assert trial.outcome == "unscored"
    assert "“Install” cannot do without it" in trial.judges[0].message


def test_a_run_whose_reference_cannot_be_built_sealed_pays_nobody(project, set_up):
    fix = patch((project.root / "calc.py").read_text(), FIXED)
    project.write({"fix.patch": fix})
    set_up("builds", referenceSolution={"patch": "fix.patch"})
    with pytest.raises(ArenaError, match=r"(?s)network is sealed.*No agent was started"):
        trials(project, FIX)
