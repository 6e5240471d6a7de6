"""Whole runs of a pack that has a container."""

from tests.support.containers import IMAGE
from tests.support.repositories import commit
from tests.support.samples.projects import BUGGY, FIXED, PYTEST, said, verdicts

CONTAINER = {"image": IMAGE}
SETUP_PY = """
from setuptools import setup
setup(name="calc", version="1", py_modules=["calc"], package_dir={"": "src"})
"""


def test_what_setup_installs_lasts_and_what_a_trial_writes_does_not(project, podman):
    """The package is installed as a copy, so the judges see the fix only if it is made again."""
    commit(
        project.root,
        {
            "calc.py": None,
            "src/calc.py": BUGGY,
            "setup.py": SETUP_PY,
            ".gitignore": "build/\n*.egg-info/\n",
        },
    )
    install = "python -m pip install --quiet --no-index --no-build-isolation ."
    project.write({"clean.sh": "test ! -e /usr/left && test ! -e ~/left\n"})
    clean = {"id": "clean", "label": "Clean", "type": "command", "command": "sh clean.sh"}
    project.pack(
        PYTEST, clean, container=CONTAINER, setupCommands=[{"label": "Install", "command": install}]
    )
    script = f"""
        print(Path('/usr/left').exists(), prompt.count('Fix add.'), flush=True)
        subprocess.run(['python', '-c', 'import calc; print(calc.add(5, 3))'])
        write('/usr/left', ''); write(Path.home() / 'left', '')
        write('src/calc.py', {FIXED!r})
    """
    stored = project.run(project.agent("agent", script), repeat=2)
    run = stored.load()
    assert verdicts(run.tasks[0].model_copy(update={"judges": run.tasks[0].baseline})) == {
        "tests": "failed",
        "clean": "passed",
    }
    for trial in run.trials:
        assert verdicts(trial) == {"tests": "passed", "clean": "passed"}, trial
        assert said(stored, trial) == "False 1\n2\n"
    assert run.settings.sandboxed
