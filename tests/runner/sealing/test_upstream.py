import pytest

from arena_ls.pack.model import Pack
from arena_ls.repository.location import remote_addresses
from arena_ls.results.records.run import Upstream
from arena_ls.results.usage import TraceEvent
from arena_ls.runner.sealing.upstream import UpstreamWatch, upstream_of
from tests.support.repositories import git, write
from tests.support.samples import runs

UPSTREAM = Upstream(remotes=["github.com/acme/tidy", "/srv/mirror"], packages=["tidy-lib"])


def pack(**keys):
    return Pack.model_validate({"id": "a", "title": "A", "prompt": "B", "judges": [], **keys})


def fetch_in(tool, **arguments):
    watch = UpstreamWatch(UPSTREAM)
    watch.read(TraceEvent(kind="tool-call", tool=tool, arguments=arguments))
    return watch.first_request()


def test_a_remote_keeps_no_login(tmp_path):
    git(tmp_path, "init", "-q")
    urls = {
        "https://me:hunter2@GitHub.com:443/acme/tidy.git/": "github.com/acme/tidy",
        "git@gitlab.com:group/sub/tidy.git": "gitlab.com/group/sub/tidy",
        "https://me:a/b@c@git.test/tidy?private_token=hunter2": "git.test/tidy",
        "ssh://git@git.test:2222/other": "git.test/other",
        "file:///srv/mirror.git": "/srv/mirror",
        "../beside": "../beside",
        "ext::tool hunter2": None,
    }
    for number, url in enumerate(urls):
        git(tmp_path, "remote", "add", f"r{number}", url)
    assert remote_addresses(tmp_path) == list(filter(None, urls.values()))


@pytest.mark.parametrize(
    "saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_project_is_known_by_the_names_of_its_releases(tmp_path, saved):
    manifests = {
        "pyproject.toml": '[tool.x]\nname = "no"\n[project]\nversion = "1"\nname = "py"\n',
        "setup.cfg": "[metadata]\nname = cfg\n",
        "package.json": '{\n"version": "1", "name": "@acme/js", "author": {"name": "no"}}',
        "Cargo.toml": '[package]\nname = "rs"\n[[bin]]\nname = "no"\n',
        "go.mod": "module git.test/acme/go\n",
        "pom.xml": "<parent><artifactId>no</artifactId></parent>\n<artifactId>mvn</artifactId>",
        "settings.gradle.kts": 'rootProject.name = "kts"\n',
    }
    write(tmp_path, {name: saved(text) for name, text in manifests.items()})
    found = upstream_of(pack(referenceSolution={"commit": "abcdef1"}), tmp_path)
    assert found.packages == ["@acme/js", "cfg", "git.test/acme/go", "kts", "mvn", "py", "rs"]
    assert upstream_of(pack(referenceSolution={"patch": "fix.patch"}), tmp_path) is None


@pytest.mark.parametrize(
    "command",
    [
        "git clone --depth 1 https://github.com/Acme/Tidy.git /tmp/x",
        "git -C . fetch git@github.com:acme/tidy main",
        "git remote add up https://github.com/fork/tidy",
        "git clone /srv/mirror.git",
        "curl -sL https://raw.githubusercontent.com/acme/tidy/main/a.py",
        "wget https://api.github.com/repos/acme/tidy/commits",
        "gh pr diff 12 --repo acme/tidy",
        "pip install git+https://github.com/acme/tidy",
        "python -m pip download --no-deps 'Tidy_Lib==2.0'",
        "uv pip install -U six tidy-lib",
        "npm pack tidy-lib@latest",
        "npm i new@npm:tidy-lib",
        "cargo add tidy-lib",
        "go get tidy-lib/v2@latest",
        "mvn dependency:get -Dartifact=com.acme:tidy-lib:2.0",
        "curl https://pypi.org/pypi/tidy-lib/json",
    ],
)
def test_a_command_that_asks_for_upstream_is_quoted(command):
    assert fetch_in("Bash", command=f"cd /tmp && {command} | head") == command
    assert command in fetch_in("shell", command=["bash", "-lc", command])


@pytest.mark.parametrize(
    "command",
    [
        "git clone https://github.com/acme/tidy-docs",
        "git clone https://github.com/other/thing && cd acme/tidy",
        "grep -r github.com/acme/tidy .",
        "go test github.com/acme/tidy/...",
        "git fetch origin",
        "pip install -e . pytest",
        "pip install tidy-lib-plugin ./tidy-lib",
        "pip show tidy-lib",
        "npm install && npm test tidy-lib",
        "cargo install --path tidy-lib",
        "curl https://docs.python.org/3/",
    ],
)
def test_other_commands_are_not(command):
    assert fetch_in("Bash", command=command) == ""


def test_a_web_tool_counts_and_a_file_that_is_written_does_not():
    assert fetch_in("WebFetch", url="https://github.com/acme/tidy/pull/7", prompt="Sum up")
    assert not fetch_in("WebFetch", url="https://github.com/other/thing")
    assert not fetch_in("Write", content="git clone https://github.com/acme/tidy")
    assert not fetch_in("apply_patch", input="+pip install tidy-lib")


def test_a_request_that_the_seal_refused_does_not_count():
    watch = UpstreamWatch(UPSTREAM)
    watch.read(TraceEvent(kind="message", text="git clone https://GitHub.com/acme/tidy"))
    assert watch.first_request(["github.com"]) == ""
    watch.read(TraceEvent(kind="message", text="pip download tidy-lib"))
    assert watch.first_request(["github.com"]) == "pip download tidy-lib"


@pytest.mark.parametrize(
    ("allowed", "routine"),
    [([], []), (["localhost:1"], []), (["pypi.org"], [True]), (["pypi.org", "*.com"], [False])],
)
def test_a_sealed_run_says_where_the_answer_may_still_have_been(allowed, routine):
    settings = {"network": "sealed", "allowed_hosts": allowed}
    record = runs.run(runs.trial(), tasks=[runs.task(upstream=UPSTREAM)], settings=settings)
    assert [each.routine for each in record.caveats if each.code == "answer-reachable"] == routine


def test_the_quote_holds_no_login_and_no_control_character():
    command = "git clone https://me:hunter2@github.com/acme/tidy \x1b[2J"
    assert fetch_in("Bash", command=command) == "git clone https://github.com/acme/tidy [2J"
