import io
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.console import Console

from arena_ls.reports.terminal.history import print_history
from arena_ls.reports.terminal.progress import live_progress
from arena_ls.reports.terminal.run import print_judgement, print_proof, print_run
from arena_ls.repository.snapshots.exports import is_export
from arena_ls.results.history.summary import load_history
from arena_ls.results.records.evidence import Evidence, Judgement
from arena_ls.results.records.proofs import Hunk, JudgeProof, Proof, WrongSolutionProof
from arena_ls.results.usage import TraceEvent
from arena_ls.runner import events
from tests.support.samples import report_runs
from tests.support.samples.runs import START, judge, repeats, run, store, task, trial, variant

PATCH = "diff --git a/app.py b/app.py\n--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-old\n+new\n"
TRACE = [TraceEvent(kind="tool-call", tool="Bash", arguments={"command": "pytest -q"})]
HOSTILE = "[bold red]x[/] :smile: \x1b]0;title\x07\x1b[2J\r\x9b\u202e"
PACK_FILE = SimpleNamespace(
    path=Path("fix-it.taskpack.yaml"),
    pack=SimpleNamespace(id="fix-it", title="Fix it"),
    text="wrongSolutions: [{patch: lazy.patch}]",
    judge_lines={"check": 7},
)


def shown(printer, *arguments, terminal=False, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding, newline="")
    console = Console(file=file, width=80, force_terminal=terminal, _environ={"TERM": "xterm"})
    printer(console, *arguments, **options)
    file.seek(0)
    return file.read()


def failure(message="Expected 4, found 3.", **evidence):
    found = {"kind": "test", "message": "test_sum", "path": "tests/test_sum.py", "line": 12}
    return judge("check", "failed", message=message, evidence=[Evidence(**found | evidence)])


@pytest.fixture
def stored(tmp_path):
    record = run(trial("good"), trial("bad", judges=[failure()]))
    return store(tmp_path, record, patches={"bad": PATCH}, traces={"bad": TRACE})


def test_the_score_comes_after_everything_that_explains_it(stored):
    text = shown(print_run, stored.load(), stored, "full")
    order = ["cost/success", "had one scored trial", "fix-it.taskpack.yaml:7"]
    order += ["Expected 4", "tests/test_sum.py:12", "+new", "pytest -q", "100.0", "10 + 30 C"]
    places = [text.index(words) for words in order]
    assert places == sorted(places)


def test_the_compact_form_fits_and_points_to_the_rest(stored):
    *lines, extend, hint = shown(print_run, stored.load(), stored).splitlines()
    more = stored.load().decision.repeats_to_decide
    assert extend.endswith(f"--extend {stored.folder} --repeat {more} --until-decided")
    text = "\n".join(lines)
    assert re.search(r"good +1 of 1 +100% +21-100% +unknown +10s\n.*bad +0 of 1", text)
    assert "+new" not in text
    assert "pytest -q" not in text
    assert all(len(line) <= 80 and line == line.rstrip() for line in lines)
    assert f"arena show {stored.folder}" in hint


def test_the_same_failure_is_shown_once():
    same = [trial(judges=[failure(f"Failed after {n}.2s in <temp>/{n}.")]) for n in range(3)]
    other = trial(judges=[failure("No report.")])
    text = shown(print_run, run(*same, other, trial("b", judges=same[0].judges)))
    assert text.count("Failed after") == 1
    assert "check failed for a (3 of 4 trials) and b" in text
    assert "check failed for a (trial 4 of 4)" in text


def test_a_suite_says_a_shared_caveat_once_and_adds_no_scores():
    tasks = [task(name, basic_checks=True) for name in ("one", "two")]
    trials = [trial(agent, task=each.task) for each in tasks for agent in "ab"]
    text = shown(print_run, run(*trials, tasks=tasks))
    assert text.count("General build, test and lint") == 1
    assert "All 2 tasks: " in text
    assert "100.0" not in text


def test_fifty_tasks_and_their_progress_fit_a_screen(tmp_path):
    stored = report_runs.team(tmp_path, repeat=1, agents=("large", "small"))
    record = stored.load()

    def run_them(console):
        with live_progress(console, brief=True) as tell:
            for each in record.tasks:
                tell(events.Stage(f"Taking a snapshot for {each.task}"))
            tell(events.RunStarted(stored, len(record.trials)))
            for one in record.trials:
                tell(events.TrialStarted(one.task, one.agent, one.repeat))
                tell(events.TrialEnded(one))
        print_run(console, record, stored)

    text = shown(run_them)
    assert len(text.splitlines()) <= 45
    assert "[100/100] " in text
    assert is_export(text.encode())
    whole = shown(print_run, record, stored, "full")
    assert all(each.task in whole for each in record.tasks)
    assert len(whole.splitlines()) < 100


def test_an_agent_that_never_ran_shows_why_and_gets_no_rate():
    absent = trial(ending="preflight", judges=[], duration_ms=None, message="Install it.")
    text = shown(print_run, run(absent))
    assert "a did not pass preflight\n    Install it." in text
    assert re.search(r"a +not scored\n", text)


def test_repeats_show_intervals_and_the_test(tmp_path):
    record = run(*repeats("a", 5, 5), *repeats("b", 0, 5))
    text = shown(print_run, record, store(tmp_path, record), "full")
    assert re.search(r"a +5 of 5 +57-100%", text)
    assert "pass^k" in text
    assert "a and b: told apart (p = 0.008)" in text


def test_long_work_is_cut_unless_everything_is_asked_for(tmp_path):
    patch = PATCH.replace("+1 @@", "+1,501 @@") + "".join(f"+line {n}\n" for n in range(500))
    trace = [TraceEvent(kind="message", text=f"step {n}.") for n in range(100)]
    record = run(trial(judges=[failure(detail="\n".join(f"frame {n}." for n in range(50)))]))
    stored = store(tmp_path, record, patches={"a": patch}, traces={"a": trace})
    full, everything = (shown(print_run, record, stored, d) for d in ("full", "everything"))
    for middle in ("line 250", "step 50.", "frame 25."):
        assert middle not in full
        assert middle in everything
    assert "step 99." in full
    assert "frame 49." in full
    assert "frame 49." not in shown(print_run, record, stored)


def assert_stays_text(text):
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    assert "[bold red]x[/] :smile:" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("detail", ["full", "everything"])
def test_what_a_pack_or_an_agent_wrote_stays_text(tmp_path, detail):
    bad = failure(HOSTILE, path=HOSTILE, detail=HOSTILE).model_copy(update={"label": HOSTILE})
    facts = {"message": HOSTILE, "protected_edits": [HOSTILE], "teardown_failures": [HOSTILE]}
    record = run(
        trial(HOSTILE, judges=[bad], ending="crashed", **facts), tasks=[task(title=HOSTILE)]
    )
    trace = [TraceEvent(kind=kind, tool=HOSTILE, text=HOSTILE) for kind in ("tool-call", "error")]
    stored = store(tmp_path, record, patches={HOSTILE: PATCH + HOSTILE}, traces={HOSTILE: trace})
    assert_stays_text(shown(print_run, record, stored, detail, terminal=True))
    assert_stays_text(shown(print_history, load_history(tmp_path), terminal=True))


def test_a_terminal_without_unicode_gets_ascii(stored):
    assert "x check failed for bad" in shown(
        print_run, stored.load(), stored, "full", encoding="ascii"
    )


def test_a_proof_shows_what_is_wrong_with_the_pack():
    proof = Proof(
        task="fix-it",
        created_at=START,
        proven=False,
        problems=["The reference solution fails."],
        judges=[JudgeProof(id="check", before="failed", after="failed", flaky_tests=["test_x"])],
        wrong_solutions=[WrongSolutionProof(name="lazy.patch", rejected_by=[])],
        ablation=[Hunk(path="app.py", line=3, text="+guard()", missed_by=[])],
        reference=[failure()],
        exam="",
        key="",
    )
    text = shown(print_proof, proof, PACK_FILE)
    for words in ("Not proven.", "The reference solution fails.", "test_x", "yaml:7", "+guard()"):
        assert words in text
    assert "lazy.patch is rejected by no critical judge" in text


def test_a_judgement_shows_every_verdict_and_what_was_left_out():
    judges = [failure(), judge("style"), judge("budget", "skipped")]
    text = shown(print_judgement, Judgement(judges=judges, protected_edits=["t.py"]), PACK_FILE)
    for words in ("budget was skipped", "judged as before: t.py", "yaml:7", "Expected 4"):
        assert words in text
    assert re.search("style +passed", text)


def test_history_says_what_changed(tmp_path):
    store(tmp_path, run(trial(), variants=[variant(model="old")], run_id="1"))
    later = START.replace(day=2)
    store(tmp_path, run(trial(), variants=[variant(model="new")], run_id="2", created_at=later))
    text = shown(print_history, load_history(tmp_path))
    assert "a #2: a new row, for a change in model (old to new)." in text


def follow(console, stored, said="Looking."):
    started = events.TrialStarted("fix-it", "good", 1)
    with live_progress(console) as tell:
        tell(events.Stage("Judging the baseline"))
        tell(events.RunStarted(stored, 2))
        tell(started)
        tell(events.AgentActed(started, TraceEvent(kind="message", text=said)))
        tell(events.Notice("Mind the gap."))
        tell(events.TrialEnded(stored.load().trials[0]))


def test_progress_is_plain_lines_away_from_a_terminal(stored):
    assert shown(follow, stored).splitlines() == [
        "Judging the baseline",
        "Running good",
        "! Mind the gap.",
        "[1/2] ✓ good: passed (10s)",
    ]


@pytest.mark.parametrize(
    ("state", "command"),
    [("cancelled", "--resume {}`"), ("complete", "--extend {} --repeat 7 --until-decided")],
)
def test_the_command_to_go_on_finds_a_run_that_is_stored_elsewhere(tmp_path, state, command):
    stored = store(tmp_path, run(trial("a"), trial("b", "failed"), state=state))
    text = "".join(shown(print_run, stored.load(), stored).split())
    assert "".join(command.format(stored.folder).split()) in text


def test_a_decision_that_waits_for_unscored_trials_gives_the_command(tmp_path):
    stored = store(tmp_path, run(trial("a"), trial("b", ending="outage", judges=[])))
    assert f"--resume {stored.folder} --redo-unscored\n" in shown(print_run, stored.load(), stored)


def test_warnings_that_recur_with_every_pack_are_counted(stored):
    def prepare(console):
        with live_progress(console, brief=True) as tell:
            for number in range(50):
                tell(events.Notice("A judge runs check.py."))
                tell(events.Notice(f"t{number} is unfair.", code="unstated-expectation"))
            tell(events.Notice("This plan can decide nothing."))
            tell(events.RunStarted(stored, 2))

    assert shown(prepare).splitlines() == [
        "! A judge runs check.py.",
        "! t0 is unfair.",
        "! This plan can decide nothing.",
        "! Left to the report: tests need what the prompt lacks (49 more).",
    ]


def test_progress_on_a_terminal_gives_the_cursor_back_and_keeps_agents_off_it(stored):
    text = shown(follow, stored, HOSTILE, terminal=True)
    assert "good: passed" in text
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l")
    assert "\x1b[2J" not in text
    assert "\x07" not in text


def test_a_diff_says_which_of_its_edits_were_not_judged(tmp_path):
    stored = store(tmp_path, run(trial(protected_edits=["app.py"])), patches={"a": PATCH})
    text = shown(print_run, stored.load(), stored, "full")
    assert "Left out of judging: app.py." in text.partition("Diffs")[2]


def test_history_says_what_a_win_is_and_how_many_trials_a_cost_covers(tmp_path):
    store(tmp_path, run(trial(usd=0.5), trial(), trial(), trial("b", usd=1)))
    text = " ".join(shown(print_history, load_history(tmp_path)).split())
    assert re.findall(r"(\w+): the cost is that of (\d of \d)", text) == [("a", "1 of 3")]
    assert "weaker than a run's winner" in text


def test_a_long_name_does_not_push_the_figures_off_the_screen(tmp_path):
    name = "in-house-agent-with-a-very-long-name-high-reasoning-2026-12"
    store(tmp_path, run(*repeats(name, 1, 2), *repeats("b", 2, 2)))
    lines = shown(print_history, load_history(tmp_path)).splitlines()
    assert max(map(len, lines)) <= 80
    place = lines.index(f"  {name}")
    assert lines[place + 1].index("1/2") == lines[place - 1].index("2/2")
