"""Every format shows the view's decision, its variants in its order, and its figures."""

import html
import io
import re

import pytest
from rich.console import Console

from arena_ls.reports.exports.junit import junit
from arena_ls.reports.exports.markdown import markdown
from arena_ls.reports.html.run_page import run_page
from arena_ls.reports.terminal.run import print_run
from arena_ls.reports.view.run import RunView
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN
from arena_ls.results.records.evidence import SuspiciousLine
from arena_ls.results.records.variants import EquipmentRecord
from tests.support.samples import report_runs
from tests.support.samples.runs import repeats, run, store, trial, variant


def terminal(stored, detail="compact"):
    file = io.StringIO()
    print_run(Console(file=file, width=100), stored.load(), stored, detail)
    return file.getvalue()


def in_full(stored):
    return terminal(stored, "full")


def page(stored):
    return html.unescape(re.sub(r"<[^>]*>", " ", run_page(stored).partition("<main")[2]))


def last_is_best(folder, **fields):
    trials = [*repeats("shaky", 1, 8, usd=0.25), *repeats("steady", 8, 8, usd=1.5)]
    return store(folder, run(*trials, **fields))


def unknown_design(folder):
    return last_is_best(folder, design=FIRST_RELEASE_DESIGN.model_copy(update={"plan": "later"}))


RUNS = [last_is_best, unknown_design, report_runs.mixed, report_runs.suite]


def assert_in_order(text, parts):
    text, place = " ".join(text.replace("\\", "").split()), 0
    for part in parts:
        place = text.find(part, place)
        assert place >= 0, part
        place += len(part)


@pytest.mark.parametrize("make", RUNS)
@pytest.mark.parametrize("layout", [terminal, page, markdown])
def test_a_report_opens_with_the_decision_once_then_the_variants_plot_and_grid(
    tmp_path, make, layout
):
    stored = make(tmp_path)
    view, text = RunView(stored.load()), layout(stored)
    parts = [view.conclusion.sentence]
    for row in view.rows:
        parts += [row.agent, row.successes, row.interval, row.cost_per_success, row.time]
        parts.append(row.failures)
    parts += [view.plot.title, *(row.name for row in view.grid.rows[:5] if view.is_suite)]
    assert_in_order(text, parts)
    assert " ".join(text.split()).count(view.conclusion.sentence) == 1
    assert not re.search("run-local|cost-unavailable|capped-failed|solved at least", text)


def test_the_editors_lines_and_junit_agree_with_the_reports(tmp_path):
    stored = last_is_best(tmp_path)
    view = RunView(stored.load())
    headline = view.conclusion.headline
    assert view.brief == f"{headline} · steady succeeded 8 of 8 · shaky succeeded 1 of 8"
    assert view.rows[1].line == (
        "1 of 8 succeeded (2-47%) · $2.00 a success · 10s · fixed nothing (7)"
    )
    [task] = view.tasks
    places = [part for row in task.rows for part in (row.agent, row.result, row.score.middle)]
    assert_in_order(task.ranking_line, [*places, headline])
    assert view.notice in html.unescape(junit(stored))


@pytest.mark.parametrize("layout", [in_full, page, markdown])
def test_a_disputed_verdict_a_suspicious_line_and_what_a_variant_brings_show(tmp_path, layout):
    line = SuspiciousLine(path="app.py", line=2, kind="special-case", text="", reason="It is odd.")
    equipped = variant().model_copy(update={"equipment": EquipmentRecord(skills=["review"])})
    trials = trial(), trial(suspicious_lines=[line], mark="wrong")
    stored = store(tmp_path, run(*trials, variants=[equipped]), patches={"a": report_runs.PATCH})
    parts = ["skills: review", "1 verdict disputed", "1 suspicious patch"]
    assert_in_order(layout(stored), [*parts, "passed, but marked wrong", "app.py:2. It is odd."])
    assert re.findall(r'class="suspect">.*', run_page(stored))[0].count("<mark>+</mark>") == 1


def test_a_rate_just_short_of_all_is_never_shown_as_all():
    trials = [*repeats("a", 100, 101, task="one"), *repeats("a", 1, 1, task="two")]
    view = RunView(run(*trials))
    assert view.rows[0].rate == "99%"


def test_a_run_of_unknown_design_can_only_be_judged_again(tmp_path):
    assert RunView(unknown_design(tmp_path).load()).actions == ["rejudge"]
