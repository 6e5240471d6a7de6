"""Real VS Code (code-server in Chromium), with the extension installed from its .vsix.

The editor, the browser and the mock model share a network of only loopback. Playwright stays
outside, and reaches the browser through its pipes.

It is the least favourable machine that we support: Debian's own Python with no pytest, no `arena`,
and VS Code's default settings. The extension installs its server itself.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Error, expect, sync_playwright

from tests.support.agents.lab import AGENTS, in_lab
from tests.support.repositories import PROJECT, write
from tests.support.tools import TOOLS, missing, require
from tests.support.waiting import wait_for

VSIX = PROJECT / "vscode-client" / "arena-ls.vsix"
WHEELS = TOOLS / "wheels"
PATIENCE_MS = int(os.environ.get("ARENA_TEST_PATIENCE_MS", 120_000))
_TRY_MS = 8000
_PACE_SECONDS = 0.45
_ADDRESS = "127.0.0.1:8123"
_SETTINGS = {
    # The desktop's default, which differs from the browser's.
    "files.autoSave": "off",
    # Screenshots are taken in both themes.
    "window.autoDetectColorScheme": True,
}
# code-server's own launcher gives its child ten seconds to start, which a busy machine misses.
_SERVE = """\
const [code, ...flags] = process.argv.slice(2);
const cli = require(`${code}/cli`);
const given = cli.parse(flags);
cli.readConfigFile(given.config)
  .then((config) => cli.setDefaults(given, config))
  .then(require(`${code}/main`).runCodeServer);
"""
_SERVER_FLAGS = ("telemetry", "update-check", "proxy", "getting-started-override")
_BROWSER_FLAGS = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def running_vscode(folder, *, env=None, scale=1, **model_script):
    """A clean profile under `folder`. Of the agent CLIs, only the pinned Codex is on its PATH."""
    if not VSIX.exists():
        missing("vscode-client/arena-ls.vsix (make vsix)")
    if not (WHEELS / "installed").exists():
        missing("The server's dependencies (.ci/install-wheels)")
    server = require("code-server", "editors/bin")
    programs = folder / "bin"
    programs.mkdir(parents=True)
    (programs / "node").symlink_to(require("node", "editors/bin"))
    (programs / "codex").symlink_to(AGENTS / "codex")
    search = os.pathsep.join(map(str, [programs, "/usr/bin", "/bin"]))
    if found := [name for name in ("arena-ls", "pytest") if shutil.which(name, path=search)]:
        missing(f"A system PATH without {found[0]}")
    offline = {"EXTENSIONS_GALLERY": "{}", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": WHEELS}
    variables = {"PATH": search, **offline, **(env or {})}
    # The editor takes PATH from a login shell, and /etc/profile would bring back the machine's own.
    write(folder / "home", {".profile": f"export PATH={shlex.quote(search)}\n"})

    def in_the_lab(*command):
        return in_lab(command, folder / "home", env=variables, **model_script)

    profile = _profile(folder)
    install = f"--install-extension={VSIX}"
    subprocess.run(in_the_lab(server, *profile, install), check=True, capture_output=True)
    code = server.parent.parent / "share" / "code-server" / "out" / "node"
    serve = ["node", write(folder, {"serve.js": _SERVE}) / "serve.js", code, *profile]
    serve += [f"--disable-{flag}" for flag in _SERVER_FLAGS]

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=_browser_beside(serve, folder, in_the_lab),
            args=[f"--disable-{flag}" for flag in _BROWSER_FLAGS] + ["--no-proxy-server"],
            timeout=PATIENCE_MS,
        )
        try:
            page = browser.new_page(
                viewport={"width": 1360, "height": 800},
                color_scheme="dark",
                reduced_motion="reduce",
                device_scale_factor=scale,
            )
            page.set_default_timeout(PATIENCE_MS)
            yield Window(page, folder / "data")
        finally:
            browser.close()


def _profile(folder):
    (folder / "data" / "User").mkdir(parents=True)
    (folder / "data" / "User" / "settings.json").write_bytes(json.dumps(_SETTINGS).encode())
    (folder / "config.yaml").write_bytes(f"auth: none\nbind-addr: {_ADDRESS}\n".encode())
    places = {"config": "config.yaml", "user-data-dir": "data", "extensions-dir": "extensions"}
    return [f"--{flag}={folder / name}" for flag, name in places.items()]


def _browser_beside(serve, folder, in_the_lab):
    """A program that Playwright can start as its browser, which starts the editor too."""
    # Only stdin and stdout get into the lab, so Playwright's pipes 3 and 4 travel as those.
    inner = (
        f"exec 3<&0 4>&1 </dev/null >{shlex.quote(str(folder / 'editor.log'))} 2>&1\n"
        f"{shlex.join(map(str, serve))} 3<&- 4>&- &\n"
        f'exec {shlex.quote(str(require("chromium")))} "$@"'
    )
    # In a process namespace of their own, they all end with the browser.
    own_processes = (
        "--dev-bind",
        "/",
        "/",
        "--unshare-pid",
        "--proc",
        "/proc",
        "--die-with-parent",
    )
    command = in_the_lab(require("bwrap"), *own_processes, "sh", "-c", inner, "sh")
    launcher = folder / "browser"
    launcher.write_bytes(f'#!/bin/sh\nexec {shlex.join(command)} "$@" <&3 >&4\n'.encode())
    launcher.chmod(0o755)
    return launcher


def _keep_trying(action):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while time.monotonic() < deadline:
        with suppress(Error):
            return action()
        time.sleep(0.2)
    return action()


def repeat(action, *, until):
    _keep_trying(lambda: (action(), until.wait_for(timeout=_TRY_MS)))


def click_through(*targets):
    """Starts over if the page is drawn anew on the way."""
    _keep_trying(lambda: [target.click(timeout=_TRY_MS) for target in targets])


def spaced(text):
    """The editor draws a space as U+00A0."""
    return re.compile(r"\s+".join(re.escape(word).replace("/", r"\/") for word in text.split()))


class Window:
    """What a user does in VS Code, and where they look."""

    def __init__(self, page, data):
        self.page = page
        self._storage = data / "User" / "globalStorage" / "arena-ls.arena-ls"
        self.place = None
        self._seen = set()
        self._acted_at = 0.0
        self.picker = page.locator(".quick-input-widget")
        self.typed = self.picker.locator(".quick-input-box input")
        self.dialog = page.locator(".monaco-dialog-box")
        self.editor = page.locator(".editor-group-container.active")
        self.tab = self.editor.locator(".tab.active")
        self.status = page.locator('[id="arena-ls.arena-ls.arena.status"]')
        self.webview = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")

    def open(self, place=None, *, trust=True):
        """Opens a folder, a .code-workspace file, or an empty window."""
        if place:
            self.install_server()
        self.place = place
        kind = "folder" if place and place.is_dir() else "workspace"
        query = f"{kind}={quote(str(place))}" if place else "ew=true"
        _keep_trying(lambda: self.page.goto(f"http://{_ADDRESS}/?{query}"))
        expect(self.page.get_by_role("tab", name="Arena")).to_be_visible()
        if place and place not in self._seen:
            self._seen.add(place)
            answer = "Yes, I trust the authors" if trust else "No, I don't trust the authors"
            self.dialog.get_by_role("button", name=answer).click()
            self.command("View: Close All Editors")
            self._close_chat()

    def install_server(self):
        """As the first test does on its way to the demo. This is for a test that runs alone."""
        receipt = self._storage / "server" / "installed.json"
        if not receipt.exists():
            self.open()
            self.command("Arena: Restart Server")
            self.press("Install")
            wait_for(receipt.exists)

    def _close_chat(self):
        if self.page.locator(".part.auxiliarybar").is_visible():
            self.command("View: Toggle Secondary Side Bar Visibility")

    def trust(self):
        expect(self.page.locator('[id="status.workspaceTrust"]')).to_be_visible()
        self.command("Workspaces: Manage Workspace Trust")
        self.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
        expect(self.page.locator('[id="status.workspaceTrust"]')).to_be_hidden()
        self.page.locator(".monaco-modal-editor-block").get_by_role("button", name="Close").click()

    def tidy(self):
        """Whatever a test left, even half-way, the next one finds nothing open."""
        self.page.keyboard.press("Escape")
        self.command("Notifications: Clear All Notifications")
        if self.page.locator(".part.panel").is_visible():
            self.command("View: Toggle Panel Visibility")
        unsaved = self.page.locator(".tab.dirty").count()
        self.command("View: Close All Editors")
        if unsaved:
            self.press("Don't Save")
        expect(self.page.locator(".editor-group-container .tab")).to_have_count(0)

    def show(self, view):
        tab = self.page.locator(".activitybar").get_by_role("tab", name=view)
        if tab.get_attribute("aria-selected") != "true":
            tab.click()
        self._rest_mouse()

    def command(self, title):
        self._search(f">{title}", title)

    def open_file(self, name):
        self._search(name, name)
        expect(self.tab).to_contain_text(name)
        expect(self.editor.locator(f'.monaco-editor.focused[data-uri$="{name}"]')).to_be_visible()

    def choice(self, text):
        return self.picker.locator(".monaco-list-row", has_text=text).first

    def pick(self, text):
        self.choice(text).click()
        self._rest_mouse()

    def choose_agents(self, *names):
        expect(self.typed).to_have_attribute("placeholder", "Which agents?")
        # The rows are replaced once preflight has answered.
        expect(self.choice("claude-code")).to_contain_text("missing")
        count = self.picker.locator(".quick-input-count")
        for left in reversed(range(int(count.inner_text().split()[0]))):
            self.picker.locator(".monaco-list-row .monaco-checkbox.checked").first.click()
            expect(count).to_have_text(f"{left} Selected")
        for name in names:
            self.typed.fill(name)
            self.pick(name)
        expect(count).to_have_text(f"{len(names)} Selected")
        self.picker.get_by_role("button", name="OK").click()

    def start(self, size=None):
        """Agrees to the forecast, after choosing a size if one is asked for."""
        if size:
            self.pick(size)
        self.press("Start")

    def change_plan(self, part, value):
        self.press("Change Plan...")
        self.pick(part)
        self.answer(value, "Press 'Enter'")

    def quick_fix(self, title, effect):
        """At the cursor. The menu ignores the mouse until that has moved."""
        fix = self.page.locator(".action-widget").get_by_text(title).first
        repeat(lambda: self.page.keyboard.press("Control+."), until=fix)
        repeat(lambda: fix.click(force=True, timeout=2000), until=effect)

    def answer(self, text, question=None):
        if question:
            expect(self.picker).to_contain_text(question)
        self.typed.fill(text)
        self.page.keyboard.press("Enter")

    def go_back(self):
        self.picker.get_by_role("button", name="Back").click()
        self._rest_mouse()

    def press(self, button, where=None):
        with self._at_a_persons_pace():
            (where or self.dialog).get_by_role("button", name=button, exact=True).click()

    def toast(self, text):
        return self.page.locator(".notification-list-item", has_text=text)

    def hover(self, text):
        """In the editor, as a row of the side bar may show its tooltip at the same time."""
        return self.page.locator(".monaco-resizable-hover .monaco-hover:visible", has_text=text)

    def lens(self, text):
        return self.editor.locator(".codelens-decoration > *", has_text=spaced(text)).first

    def click_lens(self, text, effect):
        """A click is lost if the lens is redrawn under it, so this clicks until `effect` shows."""
        repeat(self.lens(text).click, until=effect)

    def line(self, text):
        return self.editor.locator(".view-line", has_text=spaced(text)).first

    def row(self, text):
        """In the side bar."""
        words = re.compile(r"\s*".join(map(re.escape, text.split())))
        return self.page.locator(".part.sidebar .monaco-list-row:visible", has_text=words).first

    def row_action(self, text, action):
        self.row(text).hover()
        self.press(action, self.row(text))

    def output(self, text):
        return self.page.locator(".part.panel .view-line", has_text=spaced(text)).last

    def problem(self, text):
        return self.page.locator(".markers-panel .monaco-list-row", has_text=text).first

    def photograph(self, name):
        """Saves the window in both themes, if ARENA_TEST_SCREENSHOTS names a folder."""
        folder = os.environ.get("ARENA_TEST_SCREENSHOTS")
        for scheme, theme in (("light", "vs"), ("dark", "vs-dark")) if folder else ():
            self.page.emulate_media(color_scheme=scheme)
            self.page.locator(f".monaco-workbench.{theme}").wait_for()
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=Path(folder) / f"{name}-{scheme}.png")

    def _search(self, query, wanted):
        """An open palette does not list what is registered later, and closes if a view that is
        still loading takes the focus. So it may take several looks."""
        found = self.picker.locator(".label-name").get_by_text(wanted, exact=True).first

        def look():
            if self.picker.is_visible():
                self.page.keyboard.press("Escape")
            self.page.keyboard.press("F1")
            self.typed.fill(query, timeout=_TRY_MS)
            found.click(timeout=_TRY_MS)

        with self._at_a_persons_pace():
            _keep_trying(look)
        self._rest_mouse()

    @contextmanager
    def _at_a_persons_pace(self):
        """VS Code shows at most three notifications in 0.8 seconds, and drops the next."""
        time.sleep(max(0, self._acted_at + _PACE_SECONDS - time.monotonic()))
        yield
        self._acted_at = time.monotonic()

    def _rest_mouse(self):
        """Left where a picker was, it would raise a tooltip over the next thing to click."""
        self.page.mouse.move(200, 10)
