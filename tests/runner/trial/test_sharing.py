"""Packs share installations, caches and snapshots, and trials share nothing."""

import sys

import pytest
import yaml

from arena_ls.ecosystems.toolchain import Downloads, Toolchain
from arena_ls.execution import caches, package_caches
from arena_ls.execution.package_caches import package_cache
from arena_ls.pack.load import load_pack
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.request import Comparison
from arena_ls.runner.stored.cleaning import clean
from arena_ls.runner.trial import installation
from arena_ls.system.files import records_reads
from arena_ls.system.folders import packages_folder
from tests.support.launchers import isolating_backend
from tests.support.repositories import commit, write
from tests.support.samples.projects import BUGGY, FIX, HAS_FIX, said

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The steps are shell scripts.")
SETUP = [{"label": "Install", "command": "sh setup.sh"}]


def packs_on(project, commits, *judges, folder=None, **keys):
    packs = []
    for number, base in enumerate(commits):
        path = (folder or project.outside) / f"{number}.taskpack.yaml"
        pack = {"id": f"t{number}", "title": "Add", "prompt": "Fix add.", "baseCommit": base}
        pack |= {"setupCommands": SETUP, "judges": [HAS_FIX, *judges], **keys}
        write(path.parent, {path.name: yaml.safe_dump(pack)})
        packs.append(load_pack(path))
    return packs


def run(project, packs, script, sandbox="off", **settings):
    """What the agent printed in each trial, how often setup ran, and the run."""
    events = []
    agents = [project.agent("agent", script)]
    request = Comparison(packs, agents, project.options(sandbox), **settings)
    stored = compare(request, Observer(events.append))
    printed = [said(stored, trial).strip() for trial in stored.load().trials]
    return printed, events.count(Stage("Setup: Install")), stored


def with_setup(project, script):
    return commit(project.root, {"setup.sh": script, ".gitignore": "deps/\n"})


@pytest.fixture
def traced_reads(tmp_path):
    if not records_reads(tmp_path / "probe"):
        pytest.skip("This file system keeps no trace of reads.")


@pytest.fixture
def toolchain(monkeypatch):
    def declare(**fields):
        for module in (caches, package_caches, installation):
            monkeypatch.setattr(module, "TOOLCHAINS", (Toolchain(**fields),))

    return declare


@pytest.mark.posix
def test_packs_on_one_snapshot_share_its_setup_and_its_storage(project):
    base = with_setup(project, "mkdir deps; cp calc.py deps/copy")
    script = "print(os.listdir('deps'), open('deps/copy').read()[:3])\n"
    script += f"write('deps/copy', 'bad'); write('deps/new', '')\n{FIX}"
    write(project.outside, {"hidden/copy.py": BUGGY})
    packs = packs_on(project, [base] * 3)
    packs[:1] = packs_on(project, [base], hiddenFiles=[{"directory": "hidden"}])
    printed, setups, first = run(project, packs, script)
    assert (printed, setups) == (["['copy'] def"] * 3, 1)
    assert {trial.outcome for trial in first.load().trials} == {"passed"}

    *_, second = run(project, packs_on(project, [base], id="other"), "")
    stored = [file for each in (first, second) for file in each.folder.rglob("*.pack")]
    assert (len(stored), len({file.stat().st_ino for file in stored})) == (5, 2)


@pytest.mark.posix
def test_other_snapshots_share_an_installation_that_read_none_of_their_changes(
    project, traced_reads
):
    old = with_setup(project, "mkdir deps; cp setup.sh deps/; echo made > made.txt")
    new = commit(project.root, {"calc.py": "later", "tests/test_later.py": ""})
    script = """
        print(git('show', 'HEAD:calc.py')[:3], open('calc.py').read()[:3], len(os.listdir('tests')))
        print(open('made.txt').read() + git('status', '-s') + git('fsck', '--unreachable'))
        shutil.rmtree('.git'); write('calc.py', 'bad')
    """
    printed, setups, _ = run(project, packs_on(project, [old, new]), script, repeat=2)
    assert (printed, setups) == (["def def 1\nmade"] * 2 + ["lat lat 2\nmade"] * 2, 1)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("step", "change"),
    [
        ("cp calc.py deps/out", {"calc.py": "later"}),
        ("ln calc.py deps/out", {"calc.py": "later"}),
        ("git show HEAD:calc.py > deps/out", {"calc.py": "later"}),
        ("ls tests > deps/out", {"tests/test_later.py": ""}),
        ("test -e tests/.later && echo later > deps/out", {"tests/.later": ""}),
        ("test -e later.c && echo later > deps/out", {"later.c": ""}),
    ],
)
def test_a_setup_that_depends_on_what_differs_runs_again(project, step, change):
    old = with_setup(project, f"mkdir deps; {step}; touch deps/out")
    packs = packs_on(project, [old, commit(project.root, change)])
    printed, setups, _ = run(project, packs, "print('later' in open('deps/out').read())")
    assert (printed, setups) == (["False", "True"], 2)


@pytest.mark.posix
def test_only_first_setups_of_the_same_packs_see_the_package_cache(project, toolchain):
    isolating_backend()
    toolchain(package_caches=("tool",))
    script = """mkdir -p deps "$XDG_CACHE_HOME/tool"; cd "$XDG_CACHE_HOME/tool"
        echo setup >> log; cp log "$OLDPWD/deps/"
    """
    base = with_setup(project, script)
    agent = f"""
        cache = Path(os.environ['XDG_CACHE_HOME'], 'tool')
        kept = Path({str(packages_folder())!r})
        print(open('deps/log').read().split(), cache.exists(), kept.exists())
        write(cache / 'log', 'agent\\n'); write('requirements.txt', 'six')
    """
    own, strangers = (packs_on(project, [base], folder=project.outside / name) for name in "ab")
    printed = [run(project, packs, agent, "require")[0][0] for packs in (own, own, strangers)]
    once, twice = "['setup'] False False", "['setup', 'setup'] False False"
    assert printed == [once, twice, once]


@pytest.mark.posix
def test_each_trial_finds_what_was_compiled_from_its_own_snapshot(project, toolchain):
    isolating_backend()
    compile_all = (
        'mkdir -p "$XDG_CACHE_HOME/out"; cat *.py >> "$XDG_CACHE_HOME/out/all"; : > litter'
    )
    toolchain(build_caches=("out",), warm_up=lambda argv, folder: [["sh", "-c", compile_all]])
    old = commit(project.root, {"setup.sh": "", "calc.py": "old"})
    new = commit(project.root, {"calc.py": "new"})
    write(project.outside, {"hidden/secret.py": "secret"})
    write(project.outside, {"hidden/check.sh": compile_all})
    judge = {"id": "check", "label": "Check", "type": "command", "command": "sh check.sh"}
    packs = packs_on(project, [old, new], judge, hiddenFiles=[{"directory": "hidden"}])
    agent = """
        out = Path(os.environ['XDG_CACHE_HOME'], 'out')
        print(os.listdir(out), (out / 'all').read_text(), os.path.exists('litter'))
        write(out / 'all', 'agent'); write(out / 'more', '')
    """
    printed, *_ = run(project, packs, agent, "require", repeat=2)
    assert printed == ["['all'] old False"] * 2 + ["['all'] new False"] * 2


@pytest.mark.posix
def test_what_is_compiled_into_the_workspace_never_serves_another_snapshot(project, toolchain):
    toolchain(warm_up=lambda argv, folder: [["sh", "-c", "mkdir -p deps; cat calc.py >> deps/all"]])
    old = commit(project.root, {"setup.sh": "", ".gitignore": "deps/", "calc.py": "old"})
    new = commit(project.root, {"calc.py": "new"})
    judge = {"id": "check", "label": "Check", "type": "command", "command": "sh setup.sh"}
    agent = "print(open('deps/all').read()); write('deps/all', 'agent')"
    printed, *_ = run(project, packs_on(project, [old, new], judge), agent, repeat=2)
    assert printed == ["old", "old", "new", "new"]


def test_a_cache_has_one_user_and_lends_only_the_wanted_downloads(tmp_path, monkeypatch):
    downloads = Downloads("store", lambda root: lambda path: path in root.name)
    monkeypatch.setattr(package_caches, "TOOLCHAINS", (Toolchain(downloads=(downloads,)),))

    def lent(name, *fetched, killed=False):
        store = tmp_path / name / caches.INSTALLED / "store"
        with package_cache("scope", tmp_path / name, tmp_path / "temp") as cache:
            cache.lend_downloads()
            found = sorted(path.name for path in store.glob("*"))
            write(store, dict.fromkeys(fetched, ""))
            cache.may_be_damaged = killed
            cache.keep_downloads()
        return found

    assert lent("a+b", "a", "b", "c") == []
    assert lent("a+c") == ["a"]
    with package_cache("scope", tmp_path, tmp_path / "temp"):
        assert lent("a-at-once") == []
        clean(tmp_path / "runs", keep=0, dry_run=False)
    assert lent("b", killed=True) == ["b"]
    assert lent("b-later", "b") == []
    clean(tmp_path / "runs", keep=0, dry_run=False)
    assert lent("b-last") == []
