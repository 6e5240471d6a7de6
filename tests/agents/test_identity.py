"""Two different agents never pass for one."""

import json
import os
import sys

import pytest

from arena_ls.agents.protocol import Assignment
from arena_ls.results.history.summary import load_history
from arena_ls.results.records.variants import lock_changes
from tests.support.agents.stand_ins import NO_SOLUTIONS
from tests.support.repositories import write
from tests.support.samples.projects import FIX, HAS_FIX

TOOLS = {
    "agent.py": "import json\nfrom steps import plan\n",
    "steps/__init__.py": "",
    "steps/__main__.py": "from . import plan\n",
    "steps/plan.py": "from .deep import say\nsay()\n",
    "steps/deep.py": "def say(): print('first')\n",
    "starts.py": "import subprocess, sys\nsubprocess.run([sys.executable, '@/agent.py'])\n",
    "reads.py": "from pathlib import Path\n(Path(__file__).parent / 'prompt.md').read_text()\n",
    "prompt.md": "Be careful.\n",
    "installed.py": "import client.models\n",
    "venv/pyvenv.cfg": "",
    "venv/bin/python": "",
    "venv/lib/python3.12/site-packages/client/models.py": "",
    "venv/lib/python3.12/site-packages/editable.pth": "@\n",
    "venv/bin/console": "#!@/venv/bin/python\nimport steps.plan\n",
    "agent.sh": """\
        #!/bin/sh
        # Don't stop at this quote.
        HERE="$(cd "$(dirname "$0")" && pwd)"
        export HERE
        say() { echo "a # b" >&2; }
        case "$1" in
          fast|slow) say ;;
        esac
        cat > notes <<'END'
        it's no command
        END
        if [ -f x ]; then . "$HERE/lib.sh"; fi
        """,
    "lib.sh": "python3 @/agent.py 2>&1 | tee log\n",
    "agent.mjs": "import fs from 'fs';\nimport {\n  a,\n} from './lib/a.js';\n",
    "lib/a.ts": "const b = require('./b');\nimport '@acme/sdk/chat';\n",
    "lib/b.js": "",
    "node_modules/@acme/sdk/chat.js": "",
    "computed.py": "import importlib, sys\nimportlib.import_module(sys.argv[1])\n",
    "bin/compiled": "\x7fELF",
    "unused.py": "",
}
DEEP = "steps/deep.py"


@pytest.fixture
def tools(desk, monkeypatch):
    folder = desk.folder / "tools"
    write(
        folder,
        {
            name: text.replace("@/", f"{folder}/").replace("@\n", f"{folder}\n")
            for name, text in TOOLS.items()
        },
    )
    for name in ("agent.sh", "venv/bin/python", "venv/bin/console", "bin/compiled"):
        (folder / name).chmod(0o755)
    for name in ("uv", "npx", "node"):
        (folder / "bin" / name).touch(0o755)
    (folder / "bin" / "python").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder / "bin"), os.environ["PATH"]]))
    return folder


def agent_of(desk, tools, command, more=""):
    argv = json.dumps(command).replace("@/", f"{tools}/")
    return desk.agent(f'[agents.mine]\nadapter = "command"\ncommand = {argv}\n{more}')


def edit(file):
    file.write_text(file.read_text().replace("first", "second") + "\n")


def attempt_as(desk, agent, record):
    return agent.attempt(Assignment("", desk.launcher, 60_000, NO_SOLUTIONS, lock=record.lock))


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "edited"),
    [
        (["python", "../tools/agent.py"], DEEP),
        (["sh", "-c", "python @/agent.py"], DEEP),
        (["bash", "-lc", "cd @/ && exec timeout 60 python -u agent.py"], "agent.py"),
        (["env", "PYTHONPATH=@/", "python", "-m", "steps"], DEEP),
        (["uv", "run", "--python", "3.12", "@/agent.py"], DEEP),
        (["python", "@/starts.py"], DEEP),
        (["python", "@/reads.py"], "prompt.md"),
        (["python", "@/agent.py", "--rules=@/prompt.md"], "prompt.md"),
        (
            ["@/venv/bin/python", "@/installed.py"],
            "venv/lib/python3.12/site-packages/client/models.py",
        ),
        (["@/venv/bin/console"], DEEP),
        (["@/agent.sh"], "lib.sh"),
        (["sh", "-c", '"$0"', "@/agent.sh"], DEEP),
        (["node", "@/agent.mjs"], "lib/b.js"),
        (["npx", "-y", "tsx", "@/agent.mjs"], "node_modules/@acme/sdk/chat.js"),
    ],
)
def test_an_edit_to_what_the_command_runs_changes_the_lock(desk, tools, command, edited):
    agent = agent_of(desk, tools, command)
    before = agent.preflight(desk.launcher)
    assert before.lock.unpinned == []
    edit(tools / "unused.py")
    assert agent.preflight(desk.launcher).lock == before.lock
    edit(tools / edited)
    assert list(lock_changes(before, agent.preflight(desk.launcher)))


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "unpinned"),
    [
        (["sh", "-c", "sed -i s/a/b/ calc.py; python tools/in_the_snapshot.py"], []),
        (["npx", "some-agent@1.2.3"], []),
        (["npx", "some-agent@latest"], ["npx some-agent@latest"]),
        (["sh", "-c", 'compiled run "$(cat)"'], ["compiled"]),
        (["@/bin/compiled", "@/agent.lua"], ["compiled"]),
        (["bash", "-lc", "from-the-profile"], ["from-the-profile"]),
        (["sh", "-c", '"$(cat which)"'], ["what the command loads or starts"]),
        (["sh", "-c", "cat | sh"], ["sh"]),
        (["python", "-m", "nowhere"], ["the module nowhere"]),
        (["python", "@/computed.py"], ["what computed.py loads or starts"]),
    ],
)
def test_what_cannot_be_pinned_is_named_unless_a_version_is_declared(
    desk, tools, command, unpinned
):
    assert agent_of(desk, tools, command).preflight(desk.launcher).lock.unpinned == unpinned
    lock = agent_of(desk, tools, command, 'version = "7"').preflight(desk.launcher).lock
    assert (lock.version, lock.unpinned) == ("7", [])


@pytest.mark.posix
def test_a_declared_version_does_not_hide_an_edit(desk, tools):
    agent = agent_of(desk, tools, ["python", "@/agent.py"], 'version = "7"')
    before = agent.preflight(desk.launcher)
    edit(tools / "agent.py")
    [change] = lock_changes(before, agent.preflight(desk.launcher))
    assert change.endswith("tools/agent.py")


@pytest.mark.posix
def test_a_script_and_its_modules_run_as_they_were_when_the_run_began(desk, tools):
    agent = agent_of(desk, tools, ["python", "@/agent.py"])
    record = agent.preflight(desk.launcher)
    edit(tools / DEEP)
    (tools / "agent.py").unlink()
    attempt = attempt_as(desk, agent, record)
    assert (attempt.ending, attempt.stdout) == ("finished", "first\n")


@pytest.mark.posix
def test_a_script_that_uses_a_library_runs_where_it_is(desk, tools):
    library = {"finder.py": "import sys\nprint(sys.argv)\n"}
    write(desk.folder / "library", library)
    write(tools, {"uses.py": "import finder\n"})
    more = f"env = {{ PYTHONPATH = '{desk.folder / 'library'}' }}"
    agent = agent_of(desk, tools, ["python", "@/uses.py"], more)
    attempt = attempt_as(desk, agent, agent.preflight(desk.launcher))
    assert attempt.stdout == f"{[str(tools / 'uses.py')]}\n"


@pytest.mark.posix
def test_the_copy_runs_in_the_sandbox(sandboxed):
    write(sandboxed.checkout, {"agent.sh": "#!/bin/sh\necho first\n"})
    (sandboxed.checkout / "agent.sh").chmod(0o755)
    agent = agent_of(sandboxed, "", ["./agent.sh"])
    record = agent.preflight(sandboxed.launcher)
    edit(sandboxed.checkout / "agent.sh")
    assert attempt_as(sandboxed, agent, record).stdout == "first\n"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "edited"),
    [(["sh", "-c", "python @/agent.py"], DEEP), (["python", "@/reads.py"], "reads.py")],
)
def test_an_agent_that_cannot_be_copied_does_not_start_once_it_has_changed(
    desk, tools, command, edited
):
    agent = agent_of(desk, tools, command)
    record = agent.preflight(desk.launcher)
    assert attempt_as(desk, agent, record).ending == "finished"
    edit(tools / edited)
    attempt = attempt_as(desk, agent, record)
    assert (attempt.ending, attempt.stdout) == ("agent-changed", "")
    assert edited in attempt.message


@pytest.mark.posix
def test_a_cli_that_was_upgraded_does_not_start(desk):
    write(desk.folder, {"version": "1.2.3", "cli": f"#!/bin/sh\ncat {desk.folder}/version\n"})
    (desk.folder / "cli").chmod(0o755)
    agent = desk.agent('[agents.mine]\nadapter = "augment"\ncommand = ["../cli"]\nversion = "b"')
    record = agent.preflight(desk.launcher)
    assert attempt_as(desk, agent, record).ending != "agent-changed"
    write(desk.folder, {"version": "1.3.0"})
    attempt = attempt_as(desk, agent, record)
    assert attempt.ending == "agent-changed"
    assert "1.2.3 (b), now 1.3.0 (b)" in attempt.message


def test_trials_during_and_after_an_edit_are_summed_nowhere(project):
    project.pack(HAS_FIX)
    ran = str(project.outside / "ran")
    second_trial = f"if os.path.exists({ran!r}): open(__file__, 'a').write('#')\n"
    agent = project.agent("mine", f"{FIX}{second_trial}write({ran!r}, '')\n")
    stored = project.run(agent, repeat=3)
    run = stored.load()
    assert [trial.ending for trial in run.trials] == ["finished", *["agent-changed"] * 2]
    assert [bool(stored.patch(trial)) for trial in run.trials] == [True, True, False]
    assert "agent-changed" in [caveat.code for caveat in run.caveats]
    [row] = load_history(stored.folder.parent).rows
    assert (row.sample_size, row.unscored) == (1, 2)
