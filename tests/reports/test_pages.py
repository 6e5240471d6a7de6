import re
from html.parser import HTMLParser

import pytest

from arena_ls.reports.html.history_page import history_page
from arena_ls.reports.html.run_page import run_page
from tests.support.samples import report_runs
from tests.support.samples.runs import judge, run, store, task, trial


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(html)
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self.pieces.append(data)

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def test_the_score_comes_after_everything_that_explains_it(tmp_path):
    text = Page(run_page(report_runs.mixed(tmp_path))).text
    landmarks = [
        "Cost per success",
        "was interrupted",
        "2 != 4",
        "return a + b",
        "case_0",
        "Mean score",
    ]
    places = [text.index(landmark) for landmark in landmarks]
    assert places == sorted(places)


def test_an_interrupted_run_says_so_and_unscored_trials_are_no_failures(tmp_path):
    page = Page(run_page(report_runs.mixed(tmp_path)))
    assert "Interrupted: 6 of 9 trials" in page.text
    assert "2 of 2 succeeded, 1 unscored" in page.text
    assert "careful (trial 3 of 3) hit a rate limit unscored: neither" in page.text
    assert page.values("aria-label").count("Did not run") == 3
    assert "$0.00" not in page.text


@pytest.mark.parametrize("shape", [report_runs.mixed, report_runs.suite, report_runs.hostile])
def test_every_caveat_is_there_and_every_link_leads_somewhere(tmp_path, shape):
    stored = shape(tmp_path)
    page = Page(run_page(stored))
    codes = {caveat.code for caveat in stored.load().caveats} - {"inconclusive"}
    assert set(page.values("data-code")) == codes
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert set(page.values("href")) <= {"data:,", *(f"#{name}" for name in ids)}
    assert page.values("src") == page.values("style") == []


def test_the_folders_of_the_machine_stay_off_the_page(tmp_path):
    html = run_page(report_runs.mixed(tmp_path))
    assert "fix-it.taskpack.yaml:7" in html
    assert "/home/someone" not in html
    assert str(tmp_path) not in html


def test_what_packs_and_agents_wrote_stays_text(tmp_path):
    stored = report_runs.hostile(tmp_path)
    for html in (run_page(stored), history_page(tmp_path)):
        page = Page(html)
        tags = [tag for tag, _ in page.tags]
        assert (tags.count("script"), tags.count("img")) == (1, 0)
        assert page.values("onclick") == []
        assert "<script>document.title='ran'</script>" in page.text
        assert not re.search("[\x00\x1b\u202e\ufffe]", html)


def test_a_score_opens_into_its_parts(tmp_path):
    text = Page(run_page(report_runs.mixed(tmp_path))).text
    assert re.search(r"band 70.80.*= 70 \+ 10 W, where W = 0\.\d{3}.*critical judges", text)


def test_a_task_that_passes_untouched_has_no_winner(tmp_path):
    record = run(trial("a"), trial("b", "failed"), tasks=[task(baseline=[judge()])])
    page = Page(run_page(store(tmp_path, record)))
    assert "card verdict passes-untouched" in page.values("class")
    assert "does not separate the variants (passes untouched)" in page.text


def test_a_run_with_no_trial_yet_has_a_page(tmp_path):
    record = run(trial(), state="interrupted").model_copy(update={"trials": []})
    text = Page(run_page(store(tmp_path, record))).text
    assert "Interrupted: 0 of 1 trial" in text
    assert "No trial was scored." in text


def test_a_cleaned_patch_is_not_taken_for_no_change(tmp_path):
    assert "no longer stored. It changed app.py" in run_page(store(tmp_path, run(trial())))


def test_huge_work_is_cut_and_the_page_says_where_the_rest_is(tmp_path):
    html = run_page(report_runs.huge(tmp_path))
    assert len(html) < 1_500_000
    text = Page(html).text
    assert "+100000" in text
    assert "return a + b" in text
    assert "trials/fix-it/a/1/patch.diff" in text
    assert re.search(r"case_0 .* steps left out.*case_3999", text)


def test_a_large_suite_opens_every_trial_and_one_trace_of_each_kind(tmp_path):
    page = Page(run_page(report_runs.suite(tmp_path, tasks=10, repeat=10)))
    assert len({link for link in page.values("href") if link.startswith("#trial-")}) == 200
    assert "first trial with each outcome" in page.text
    assert page.values("class").count("trace") == 29


def test_history_has_a_row_and_a_trend_for_each_experiment(tmp_path):
    page = Page(history_page(report_runs.history(tmp_path)))
    assert "Changed: model (old to new)" in page.text
    trends = [label for label in page.values("aria-label") if "each run" in label]
    assert [trend.partition(": ")[2] for trend in trends] == [
        "4 of 4, 4 of 4",
        ", ".join(["2 of 4"] * 6),
        "0 of 4, 1 of 4, 1 of 4, 3 of 4",
    ]
    assert not [link for link in page.values("href") if link.startswith("/")]


def test_an_empty_history_says_how_to_start(tmp_path):
    assert "no trials yet" in history_page(tmp_path / "none")


def test_a_cancelled_trial_is_not_counted_as_done(tmp_path):
    record = run(trial(), trial("b", ending="cancelled"), state="cancelled", settings={"repeat": 2})
    assert "Cancelled: 1 of 4 trials done" in Page(run_page(store(tmp_path, record))).text


def test_history_adds_no_success_on_a_task_that_passes_untouched_to_a_runs_total(tmp_path):
    trials = trial(task="green"), trial(verdict="failed", usd=1), trial(verdict="failed")
    store(tmp_path, run(*trials, tasks=[task("green", baseline=[judge()]), task()]))
    text = Page(history_page(tmp_path)).text
    assert "a 0/2 Left out for passing untouched: green" in text
    assert "$1.00 1 of 2 trials" in text


def test_a_suite_counts_retries(tmp_path):
    trials = trial(retries=1), trial("b"), trial(task="hard"), trial("b", "failed", task="hard")
    page = Page(run_page(store(tmp_path, run(*trials, settings={"retries": 1}))))
    assert "a1 success on a retry" in page.text
