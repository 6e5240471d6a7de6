/** The server's report, comparison and history pages, each in a webview that keeps up with the runs. */

import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import type { RunHeading } from "../protocol";
import { ACTION_TITLES, actionsOf, commandFor } from "../runActions";
import { latestLike, runIdOf } from "../runLists";
import type { Connection } from "../server/connection";
import { isSilent } from "../server/messages";
import { messageOf, moment } from "../text";
import { inShell, messagePage, type PageSubject } from "./pageShell";
import type { Runs } from "./runs/tree";

const VIEW_TYPE = "arena.page";
const WEBVIEW: vscode.WebviewOptions = {
  enableScripts: true,
  enableForms: false,
  localResourceRoots: [],
};

interface Page {
  panel: vscode.WebviewPanel;
  subject: PageSubject;
  /** The headings that it was drawn from. Undefined if it has to be drawn. */
  drawn?: string;
  drawing?: boolean;
}

export class Pages implements vscode.Disposable {
  private readonly open = new Set<Page>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly icon: vscode.Uri,
    private readonly connection: Connection,
    private readonly runs: Runs,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel, state?: { subject?: PageSubject }) => {
          if (state?.subject) this.restore(panel, state.subject);
          else panel.dispose();
        },
      }),
      runs.onDidList(() => {
        for (const page of this.open) void this.redrawIfStale(page);
      }),
    );
  }

  async show(subject: PageSubject): Promise<void> {
    const title = this.titleOf(subject);
    const drawn = this.sourcesOf(subject);
    const html = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: `Opening ${title}` },
      () => this.render(subject),
    );
    const options = { ...WEBVIEW, enableFindWidget: true, retainContextWhenHidden: true };
    const page =
      this.pageOf(subject) ??
      this.adopt(
        vscode.window.createWebviewPanel(VIEW_TYPE, title, vscode.ViewColumn.Active, options),
        subject,
      );
    Object.assign(page, { subject, drawn });
    page.panel.webview.html = html;
    page.panel.reveal();
  }

  /** The tabs are left open, for the window to restore. */
  dispose(): void {
    this.subscriptions.dispose();
  }

  private restore(panel: vscode.WebviewPanel, subject: PageSubject): void {
    panel.webview.options = WEBVIEW;
    panel.webview.html = inShell(messagePage("Waiting for the Arena server..."), {
      nonce: newNonce(),
      subject,
      buttons: {},
    });
    this.adopt(panel, subject);
    this.connection.startOnce();
    this.runs.refreshSoon();
  }

  private adopt(panel: vscode.WebviewPanel, subject: PageSubject): Page {
    const page: Page = { panel, subject };
    this.open.add(page);
    panel.iconPath = this.icon;
    panel.onDidDispose(() => this.open.delete(page));
    panel.onDidChangeViewState(() => this.redrawIfStale(page));
    panel.webview.onDidReceiveMessage((clicked: unknown) => {
      const heading = this.headingOf(page.subject);
      const action = heading && actionsOf(heading).find((each) => each === clicked);
      if (action) void vscode.commands.executeCommand(commandFor(action), { heading });
    });
    return page;
  }

  private async redrawIfStale(page: Page): Promise<void> {
    if (page.drawing || !this.open.has(page) || this.connection.state !== "running") return;
    if (!page.panel.visible) return;
    const subject = this.followed(page.subject);
    const drawn = this.sourcesOf(subject);
    if (drawn === page.drawn) return;
    Object.assign(page, { subject, drawn, drawing: true });
    const html = await this.render(subject).catch((error) => {
      const shell = { nonce: newNonce(), subject, buttons: {} };
      return isSilent(error) ? undefined : inShell(messagePage(messageOf(error)), shell);
    });
    page.drawing = false;
    if (!html) page.drawn = undefined;
    if (!html || !this.open.has(page)) return;
    if (page.subject === subject) {
      page.panel.title = this.titleOf(subject);
      page.panel.webview.html = html;
    }
    await this.redrawIfStale(page);
  }

  /** A report that was opened on the latest run of its packs stays on the latest. */
  private followed(subject: PageSubject): PageSubject {
    const heading = this.headingOf(subject);
    if (subject.kind !== "report" || !subject.follows || !heading) return subject;
    const later = { ...subject, run: latestLike(heading, this.runs.headings).uri };
    return this.pageOf(later) ? subject : later;
  }

  private async render(subject: PageSubject): Promise<string> {
    const nonce = newNonce();
    const heading = this.headingOf(subject);
    const actions = heading ? actionsOf(heading) : [];
    const buttons = Object.fromEntries(actions.map((action) => [action, ACTION_TITLES[action]]));
    const { html } = await this.request(subject, nonce);
    return inShell(html, { nonce, subject, buttons });
  }

  private request(subject: PageSubject, nonce: string) {
    switch (subject.kind) {
      case "report":
        return this.connection.request("arena.reportPage", { run: subject.run, nonce });
      case "history":
        return this.connection.request("arena.historyPage", { uri: subject.uri, nonce });
      case "comparison": {
        const { before, after } = subject;
        return this.connection.request("arena.comparePage", { before, after, nonce });
      }
    }
  }

  private pageOf(subject: PageSubject): Page | undefined {
    const key = (of: PageSubject) => (of.kind === "report" ? runIdOf(of.run) : of.kind);
    return [...this.open].find((page) => key(page.subject) === key(subject));
  }

  private headingOf(subject: PageSubject): RunHeading | undefined {
    return subject.kind === "report" ? this.runs.find(subject.run) : undefined;
  }

  private sourcesOf(subject: PageSubject): string {
    const headings = subject.kind === "report" ? [this.headingOf(subject)] : this.runs.listed;
    return JSON.stringify(headings);
  }

  private titleOf(subject: PageSubject): string {
    if (subject.kind === "history") return "Arena History";
    if (subject.kind === "comparison") return "Two Runs Compared";
    const heading = this.headingOf(subject);
    return heading ? `Report, ${moment(heading.createdAt)}` : "Report";
  }
}

function newNonce(): string {
  return randomBytes(16).toString("hex");
}
