"""The pages in Chromium."""

from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

from arena_ls.reports.html.history_page import history_page
from arena_ls.reports.html.run_page import run_page
from arena_ls.reports.html.serving import ReportServer
from tests.support.repositories import arena
from tests.support.samples import report_runs
from tests.support.samples.runs import repeats, run, store
from tests.support.tools import require

expect.set_options(timeout=120_000)

LIGHT, DARK = "rgb(246, 247, 249)", "rgb(15, 18, 23)"
UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
FAINT_TEXT = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (layers) => {
    for (const colour of layers) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(value =>
      value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  return [...document.querySelectorAll("main *")].filter(element => {
    if (![...element.childNodes].some(node => node.data?.trim())) return false;
    const ratio = luminance([getComputedStyle(element).color]) / luminance(behind(element));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map(element => element.outerHTML.slice(0, 80));
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=chromium))
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens HTML as a file. The page must log no error and ask for nothing else."""
    pages, complaints = [], []

    def open_page(html, **options):
        file = tmp_path / f"page-{len(pages)}.html"
        file.write_bytes(html.encode())
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda asked: asked.url == file.as_uri() or complaints.append(asked))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_a_real_run_leads_from_the_verdict_to_the_evidence_and_the_diff(show, tmp_path):
    agents = "demo-fast,demo-thorough"
    arena("run", "--task", "core:failing-test-fix", "--agents", agents, cwd=tmp_path)
    page = show(arena("export", "--format", "html", cwd=tmp_path).stdout)
    expect(page.locator(".verdict h2")).to_contain_text("demo-thorough")
    page.locator(".grid").get_by_role("link", name="failed").click()
    expect(page.locator(".failure:target")).to_contain_text("tests/test_shares.py:")
    page.get_by_role("link", name="Trial 1: failed a critical judge").click()
    diff = page.locator(".work", has_text="demo-fast")
    old, new = (diff.locator(f"td.{side}:not(.n)").first for side in ("old", "new"))
    expect(new).to_be_in_viewport()
    assert old.bounding_box()["y"] == new.bounding_box()["y"]
    assert old.bounding_box()["x"] < new.bounding_box()["x"]


def test_the_keyboard_reaches_and_unfolds_everything(show, tmp_path):
    page = show(run_page(report_runs.suite(tmp_path)))
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the report")).to_be_focused()
    page.keyboard.press("Enter")
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="task-0")).to_be_focused()
    page.get_by_role("link", name="task-3").press("Enter")
    expect(page.locator("#task-4 > summary")).to_be_focused()
    expect(page.locator("#task-4 .grid")).to_be_in_viewport()
    page.keyboard.press("Space")
    expect(page.locator("#task-4 .grid")).to_be_hidden()
    page.locator(".tasks tr", has_text="task-5").get_by_role("link").last.press("Enter")
    expect(page.locator("#task-6 .work[open]", has_text="shaky (trial 3")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("scheme", "own", "other"), [("light", LIGHT, DARK), ("dark", DARK, LIGHT)]
)
def test_both_themes_are_readable_and_the_button_swaps_them(show, tmp_path, scheme, own, other):
    page = show(run_page(report_runs.mixed(tmp_path)), color_scheme=scheme)
    page.evaluate(UNFOLD)
    assert (background(page), page.evaluate(FAINT_TEXT)) == (own, [])
    page.locator("#theme").press("Enter")
    assert background(page) == other


def test_it_works_under_the_editors_policy_and_takes_its_theme(show, tmp_path):
    policy = "default-src 'none'; script-src 'nonce-n1'; style-src 'nonce-n1'; img-src data:"
    guard = f'<head><meta http-equiv="Content-Security-Policy" content="{policy}">'
    html = run_page(report_runs.suite(tmp_path), nonce="n1", editor_theme=True)
    page = show(html.replace("<head>", guard, 1), color_scheme="light")
    page.evaluate(
        """document.body.className = "vscode-dark";
        document.documentElement.style.setProperty("--vscode-editor-background", "#222233")"""
    )
    assert (background(page), page.evaluate(FAINT_TEXT)) == ("rgb(34, 34, 51)", [])
    page.get_by_role("link", name="task-3").click()
    expect(page.locator("#task-4 .grid")).to_be_visible()


@pytest.mark.parametrize("shape", ["mixed", "hostile", "suite", "huge"])
def test_no_run_runs_code_or_overflows_a_phone(show, tmp_path, shape):
    stored = getattr(report_runs, shape)(tmp_path / "runs")
    for html in (run_page(stored), history_page(tmp_path / "runs")):
        page = show(html, viewport={"width": 390, "height": 800})
        page.evaluate(UNFOLD)
        assert page.title().endswith("· arena")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_long_name_hides_no_rival_and_a_phone_no_interval(show, tmp_path):
    names = ("in-house-agent-with-a-very-long-name-high-reasoning-2026-12", *"bcde")
    record = run(*(one for name in names for one in repeats(name, 3, 3)))
    page = show(run_page(store(tmp_path / "runs", record)))
    overflow = "table => table.scrollWidth - table.clientWidth"
    assert page.locator(".grid").evaluate(overflow) == 0
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator(".verdict .scroll").evaluate(overflow) == 0
    page = show(run_page(report_runs.team(tmp_path / "suite", 4, names)))
    page.set_viewport_size({"width": 390, "height": 800})
    assert {table.evaluate(overflow) for table in page.locator("#verdict .scroll").all()} == {0}


def test_the_served_history_leads_to_a_run_and_back(browser, tmp_path):
    with ReportServer(report_runs.history(tmp_path)) as site, browser.new_page() as page:
        Thread(target=site.serve_forever, daemon=True).start()
        page.goto(site.address)
        expect(page.locator("svg.trend")).to_have_count(3)
        page.get_by_role("link", name="20260306-093000-a1b2").click()
        expect(page.locator(".verdict")).to_contain_text("4 of 4")
        page.get_by_role("link", name="All runs").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("History")
        site.shutdown()
