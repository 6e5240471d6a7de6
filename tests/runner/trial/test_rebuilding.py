"""What setup makes from the sources is made again from a patch's."""

import sys

import pytest

from tests.support.repositories import commit, write
from tests.support.samples.projects import verdicts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The steps are shell scripts.")


def judged(project, source, output, edit, *, steps=("true", "build"), hidden=False):
    """The build refuses a source that says `broken`, and skips an output that is there."""
    log = project.outside / "log"
    scripts = {
        "build": f"echo build >> {log}; ! grep broken {source} || exit 1\n"
        f'mkdir -p "$(dirname {output})"; test -e {output} || cp {source} {output}\n',
        "true": f"echo other >> {log}\n",
        "check": f"grep new {output}\n",
    }
    commit(project.root, {source: "old\n", **{f"{k}.sh": text for k, text in scripts.items()}})
    keys = {"setupCommands": [{"label": name, "command": f"sh {name}.sh"} for name in steps]}
    if hidden:
        write(project.outside, {f"hidden/{source}": "new\n"})
        project.pack_path = project.outside / "task.taskpack.yaml"
        keys["hiddenFiles"] = [{"directory": "hidden"}]
    project.pack({"id": "c", "label": "C", "type": "command", "command": "sh check.sh"}, **keys)
    return verdicts(project.trial(edit))["c"], log.read_text().split()


@pytest.mark.posix
@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("src/limits.h", "fast.cpython-311-x86_64-linux-gnu.so"),
        ("src/part.ts", "dist/bundle.js"),
        ("src/pkg/core.py", ".venv/lib/site-packages/pkg/core.py"),
    ],
)
def test_the_last_step_builds_the_patched_source(project, source, output):
    edit = f"write({source!r}, 'new')"
    assert judged(project, source, output, edit) == ("passed", ["other", "build", "build"])


@pytest.mark.posix
def test_setup_starts_afresh_if_an_earlier_step_builds(project):
    edit = "write('api.proto', 'new')"
    assert judged(project, "api.proto", "api_pb2.py", edit, steps=("build", "true"))[0] == "passed"


@pytest.mark.posix
def test_a_patch_that_does_not_compile_fails_whatever_it_built(project):
    edit = "write('addon.cc', 'broken'); write('addon.node', 'new')"
    assert judged(project, "addon.cc", "addon.node", edit)[0] == "failed"


@pytest.mark.posix
def test_hidden_files_are_compiled(project):
    edit = "write('notes.txt', 'x')"
    assert judged(project, "tests/a.test.ts", "out/a.test.js", edit, hidden=True)[0] == "passed"


@pytest.mark.posix
def test_a_patch_to_other_files_builds_nothing(project):
    edit = "write('calc.py', 'new')"
    assert judged(project, "fast.c", "fast.so", edit) == ("failed", ["other", "build"])
