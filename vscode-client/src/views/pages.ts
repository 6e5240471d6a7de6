/** The server's report and history pages, each in a webview. */

import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

type Render = (nonce: string) => Promise<{ html: string }>;

export class Pages implements vscode.Disposable {
  private readonly open = new Map<string, { panel: vscode.WebviewPanel; render: Render }>();

  constructor(private readonly icon: vscode.Uri) {}

  async show(key: string, title: string, render: Render): Promise<void> {
    const html = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: `Opening ${title}` },
      () => guardedPage(render),
    );
    const panel = this.open.get(key)?.panel ?? this.createPanel(key, title);
    this.open.set(key, { panel, render });
    panel.webview.html = html;
    panel.reveal();
  }

  async refresh(key: string): Promise<void> {
    const page = this.open.get(key);
    const html = page && (await guardedPage(page.render));
    if (html && this.open.has(key)) page.panel.webview.html = html;
  }

  dispose(): void {
    for (const { panel } of this.open.values()) panel.dispose();
  }

  private createPanel(key: string, title: string): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("arena.page", title, vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      retainContextWhenHidden: true,
      localResourceRoots: [],
    });
    panel.iconPath = this.icon;
    panel.onDidDispose(() => this.open.delete(key));
    return panel;
  }
}

/** Pages quote what agents wrote, so the policy is set here, whatever the page itself declares. */
async function guardedPage(render: Render): Promise<string> {
  const nonce = randomBytes(16).toString("hex");
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  const { html } = await render(nonce);
  return html.includes("<head>") ? html.replace("<head>", `<head>${meta}`) : meta + html;
}
