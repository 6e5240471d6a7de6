"""Agents in a container: the image's own, or this machine's mounted read-only."""

import json
import os
import subprocess

import pytest

from arena_ls.agents.protocol import Assignment, Script
from arena_ls.agents.registry import resolve
from tests.support.agents.lab import in_lab, mock_variant
from tests.support.containers import IMAGE, WITH_USER
from tests.support.launchers import script
from tests.support.repositories import BIN, write
from tests.support.tools import require

NODE_AGENT = """\
#!/usr/bin/env node
const fs = require("fs");
let wrote = true;
try { fs.writeFileSync(__dirname + "/left", ""); } catch { wrote = false; }
console.log(require("helper"), wrote, process.env.TEAM);
"""


def agent_of(project, command, adapter="command"):
    settings = f'[agents.mine]\nadapter = "{adapter}"\ncommand = {json.dumps(command)}\n'
    project.config.write_text(settings)
    return resolve(["mine"], project.options().settings(project.root))[0]


def output_of(agent, testbed):
    preflight = agent.preflight(testbed.agent_launcher).preflight
    assert preflight.state == "ready", preflight
    script = Script(None, (), lambda patch: None)
    attempt = agent.attempt(Assignment("", testbed.agent_launcher, 600_000, script))
    assert attempt.ending == "finished", attempt
    return attempt.stdout


def test_the_images_program_comes_before_the_hosts(project, prepare, monkeypatch):
    script(project.outside / "bin" / "team-tool", "#!/bin/sh\necho host\n")
    monkeypatch.setenv("PATH", f"{project.outside / 'bin'}:{os.environ['PATH']}")
    testbed = prepare()
    assert output_of(agent_of(project, ["team-tool"]), testbed) == "team blue\n"
    assert output_of(agent_of(project, ["/opt/team/bin/team-tool"]), testbed) == "team blue\n"


def test_the_hosts_package_comes_read_only_with_its_interpreter(project, prepare, monkeypatch):
    require("node")
    packages = project.outside / "lib" / "node_modules"
    script(packages / "mine" / "cli.js", NODE_AGENT)
    write(packages, {"helper/index.js": "module.exports = 'helped';"})
    (project.outside / "bin").mkdir()
    (project.outside / "bin" / "mine").symlink_to("../lib/node_modules/mine/cli.js")
    monkeypatch.setenv("PATH", f"{project.outside / 'bin'}:{os.environ['PATH']}")
    assert output_of(agent_of(project, ["mine"]), prepare(WITH_USER)) == "helped false blue\n"


def test_a_checkout_beside_an_agents_script_stays_hidden(project, prepare):
    text = f'#!/bin/sh\ncd "$(dirname "$0")"; cat notes.txt; ls "{project.root}"\n'
    file = script(project.root.parent / "agent.sh", text)
    write(project.root.parent, {"notes.txt": "beside\n"})
    assert output_of(agent_of(project, [str(file)]), prepare()) == "beside\n"


def test_where_neither_can_run_preflight_says_what_to_add(project, prepare):
    launcher = prepare().agent_launcher
    file = script(project.outside / "agent", "#!/usr/bin/env no-such-language\n")
    absent = agent_of(project, ["no-such-cli"], "codex").preflight(launcher).preflight
    assert (absent.state, absent.message) == (
        "missing",
        f"`no-such-cli` is neither in the image {IMAGE}, nor on this machine.",
    )
    assert absent.next_step.startswith("Add no-such-cli to the image")
    unable = agent_of(project, [str(file)]).preflight(launcher).preflight
    assert unable.state == "missing"
    assert unable.message.endswith(f"the image {IMAGE}: it needs no-such-language.")


@pytest.mark.parametrize(
    ("adapter", "image", "network"),
    [("codex", WITH_USER, "sealed"), ("claude-code", IMAGE, "open")],
)
def test_a_real_cli_of_the_hosts_works_in_the_image(project, podman, adapter, image, network):
    judge = {"id": "hello", "label": "Hello", "type": "file-contains", "path": "hello.txt"}
    project.pack({**judge, "pattern": "hello"}, container={"image": image})
    project.config.write_text(mock_variant("mine", adapter))
    flags = ["--repo", project.root, "--config", project.config, "--network", network, "--json"]
    command = [BIN / "arena", "run", "--task", project.pack_path, "--agents", "mine", *flags]
    argv = in_lab(command, project.outside / "home", env=podman.variables)
    result = subprocess.run(argv, capture_output=True, text=True, timeout=900)
    assert result.stdout, result.stderr
    [trial] = json.loads(result.stdout)["trials"]
    assert (trial["ending"], trial["outcome"]) == ("finished", "passed"), trial["message"]
