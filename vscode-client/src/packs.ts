/** The packs of this window, as the server lists them. Finding one starts the server. */

import * as vscode from "vscode";
import type { PackInfo } from "./protocol";
import { type Connection, DOCUMENTS } from "./server/connection";
import { messageOf } from "./text";

const PACK_FILES = "**/*.taskpack.{yaml,yml,json}";
const TYPING_PAUSE_MS = 400;

export class Packs implements vscode.Disposable {
  private readonly known = new Map<string, PackInfo>();
  private readonly stale = new Set<string>();
  private timer?: NodeJS.Timeout;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly connection: Connection) {
    const watcher = vscode.workspace.createFileSystemWatcher(PACK_FILES);
    const fileChanged = (uri: vscode.Uri) => {
      if (!/\/(\.arena|node_modules|\.venv)\//.test(uri.path)) this.changed(uri);
    };
    this.subscriptions = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(fileChanged),
      watcher.onDidChange(fileChanged),
      watcher.onDidDelete(fileChanged),
      vscode.workspace.onDidOpenTextDocument((document) => this.consider(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.consider(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.consider(document)),
      vscode.workspace.onDidDeleteFiles(() => this.recheckKnown()),
      vscode.workspace.onDidRenameFiles(() => void this.discover()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => void this.discover()),
      connection.onDidChangeResults((uri) => this.changed(vscode.Uri.parse(uri))),
      connection.onDidChangeState((state) => state === "running" && this.discover()),
    );
    for (const document of vscode.workspace.textDocuments) this.consider(document);
    void this.discover();
  }

  get all(): PackInfo[] {
    return [...this.known.values()].sort((a, b) => a.uri.localeCompare(b.uri));
  }

  get(uri: string | vscode.Uri | undefined): PackInfo | undefined {
    return uri ? this.known.get(canonical(uri)) : undefined;
  }

  /** Every pack, or just the one at `uri`, as it is now. */
  async refresh(uri?: string): Promise<void> {
    const { packs } = await this.connection.request("arena.listPacks", { uri });
    if (uri) this.known.delete(canonical(uri));
    else this.known.clear();
    for (const pack of packs)
      this.known.set(canonical(pack.uri), { ...pack, uri: canonical(pack.uri) });
    const uris = this.all.map((pack) => vscode.Uri.parse(pack.uri));
    const paths = uris.flatMap((each) => [each.fsPath, each.path]);
    void vscode.commands.executeCommand("setContext", "arena.packPaths", paths);
    void vscode.commands.executeCommand("setContext", "arena.hasPacks", uris.length > 0);
    this.changes.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async discover(): Promise<void> {
    if (this.connection.state === "running") return this.refreshQuietly();
    const found = await vscode.workspace.findFiles(PACK_FILES, "**/{node_modules,.venv}/**", 1);
    if (found.length || (await hasStoredRuns())) this.connection.startOnce();
  }

  private consider(document: vscode.TextDocument): void {
    if (!vscode.languages.match(DOCUMENTS, document)) return;
    if (this.get(document.uri) || mayConcernArena(document)) this.changed(document.uri);
  }

  private recheckKnown(): void {
    for (const uri of this.known.keys()) this.changed(vscode.Uri.parse(uri));
  }

  private changed(uri: vscode.Uri): void {
    this.connection.startOnce();
    if (uri.scheme !== "file") return;
    this.stale.add(uri.toString());
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      for (const each of this.stale) void this.refreshQuietly(each);
      this.stale.clear();
    }, TYPING_PAUSE_MS);
  }

  async refreshQuietly(uri?: string): Promise<void> {
    if (this.connection.state !== "running") return;
    await this.refresh(uri).catch((error) => this.connection.log.warn(messageOf(error)));
  }
}

/** The server and the editor escape different characters. */
export function canonical(uri: string | vscode.Uri): string {
  return (typeof uri === "string" ? vscode.Uri.parse(uri) : uri).toString();
}

async function hasStoredRuns(): Promise<boolean> {
  const looks = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
    vscode.workspace.fs.stat(vscode.Uri.joinPath(uri, ".arena", "runs")),
  );
  return (await Promise.allSettled(looks)).some(({ status }) => status === "fulfilled");
}

/** A rough test of whether the server is worth starting. The server decides what a pack is. */
function mayConcernArena(document: vscode.TextDocument): boolean {
  if (/(\.taskpack\.(ya?ml|json)|\/arena\.toml)$/i.test(document.uri.path)) return true;
  const text = document.getText(new vscode.Range(0, 0, 2000, 0));
  const hasKey = (key: string) =>
    new RegExp(`^["']?${key}["']?\\s*:|"${key}"\\s*:`, "m").test(text);
  return text.includes("agentarena.taskpack/") || (hasKey("prompt") && hasKey("judges"));
}
