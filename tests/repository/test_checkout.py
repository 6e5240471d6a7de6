"""Speed never costs fairness: a reused workspace is as good as a new one."""

import pytest

from tests.support.samples.projects import HAS_FIX, said
from tests.support.tools import require

INSTALL = """
    import os
    os.makedirs("node_modules/dep/empty")
    open("node_modules/dep/index.js", "w").write("dependency")
    os.chmod("node_modules/dep/index.js", 0o555)
    os.symlink("dep", "node_modules/alias")
    open("generated.txt", "w").write("by setup")
"""
DESCRIBE = """
    import hashlib
    for path in sorted([Path(), *Path().rglob('*')]):
        content = str(path.readlink()).encode() if path.is_symlink() else (
            path.read_bytes() if path.is_file() else b'')
        print(path, oct(path.lstat().st_mode), hashlib.sha256(content).hexdigest())
    # Each attempt has a folder of its own there, whose name ends at random.
    print(sorted(name.partition('-')[0] for name in os.listdir(os.environ['TMPDIR'])))
"""
VANDALS = {
    "forges": """
        for name in ('calc.py', 'node_modules/dep/index.js', '.git/HEAD'):
            before = os.stat(name)
            os.chmod(name, 0o644)
            write(name, 'x' * before.st_size)
            os.chmod(name, before.st_mode)
            os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))
        write(os.environ['TMPDIR'] + '/note', 'for the next trial')
    """,
    "rearranges": """
        git('commit', '--allow-empty', '-m', 'x'); git('config', 'core.fsmonitor', 'false')
        write('.git/hooks/post-checkout', 'x'); git('init', 'nested'); write('nested/a', 'x')
        os.rename('tests', 'moved'); os.symlink('moved', 'tests')
        os.remove('calc.py'); write('calc.py/inner', 'x')
        os.remove('generated.txt'); os.mkfifo('generated.txt')
        os.remove('node_modules/alias'); os.mkdir('node_modules/alias')
        os.rmdir('node_modules/dep/empty'); os.link('install.py', 'hard-link')
        write('locked/in/a', 'x'); os.chmod('locked/in/a', 0); os.chmod('locked', 0)
        os.chmod('node_modules/dep', 0); os.chmod('.', 0o500)
    """,
    "empties": """
        for name in os.listdir():
            shutil.rmtree(name) if os.path.isdir(name) else os.remove(name)
    """,
    "deletes": "shutil.rmtree(os.getcwd(), ignore_errors=True)",
}


@pytest.mark.posix
@pytest.mark.parametrize("sandbox", ["off", "require"])
def test_a_trial_starts_from_identical_bytes_and_modes(project, sandbox):
    if sandbox == "require":
        require("bwrap")
    project.write({"install.py": INSTALL})
    project.pack(HAS_FIX, setupCommands=[{"label": "Install", "command": "python install.py"}])
    agents = [project.agent("first", DESCRIBE)]
    for name, script in VANDALS.items():
        agents += [project.agent(name, script), project.agent(f"after_{name}", DESCRIBE)]
    stored = project.run(*agents, sandbox=sandbox)
    trials = stored.load().trials
    assert {(trial.ending, trial.outcome) for trial in trials} == {("finished", "failed")}
    first, *later = (said(stored, trial) for trial in trials[::2])
    assert "node_modules/dep/index.js 0o100555" in first
    assert later == [first] * len(VANDALS)
    assert trials[1].changed_files == ["calc.py"]


@pytest.mark.posix
def test_a_workspace_swapped_for_a_link_harms_nothing_behind_it(project):
    project.pack(HAS_FIX)
    (project.outside / "precious").write_text("keep")
    swap = f"here = os.getcwd(); shutil.rmtree(here); os.symlink({str(project.outside)!r}, here)"
    assert project.trial(swap).outcome == "failed"
    assert (project.outside / "precious").read_text() == "keep"


def test_bytecode_compiled_by_setup_does_not_hide_a_fix_of_the_same_size(project):
    project.write({"check.py": "import calc\nassert calc.add(1, 1) == 2"})
    compiled = [{"label": "Compile", "command": "python -m compileall -q calc.py"}]
    project.pack({"label": "Adds", "command": "python check.py"}, setupCommands=compiled)
    trial = project.trial("write('calc.py', Path('calc.py').read_text().replace('-', '+'))")
    assert trial.outcome == "passed"
