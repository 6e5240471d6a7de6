/** The Runs view of the Arena side bar. */

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Jobs } from "../../jobs";
import type { Packs } from "../../packs";
import type { RunHeading, RunList } from "../../protocol";
import { runIdOf } from "../../runLists";
import type { Connection } from "../../server/connection";
import { messageOf } from "../../text";
import { RunNode } from "./groupRows";
import { WARNING_ICON } from "./icons";
import { Node, noteRow } from "./trialRows";

const PAGE = 20;
const WRITER_CHECK_MS = 3000;

export class Runs implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  listed: RunList["runs"] = [];
  private total = 0;
  private limit = PAGE;
  private timer?: NodeJS.Timeout;
  private writerCheck?: NodeJS.Timeout;
  private underWay = "";
  private packUris = "";
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly listings = new vscode.EventEmitter<void>();
  /** The server has answered, though perhaps with nothing new. */
  readonly onDidList = this.listings.event;
  private readonly view = vscode.window.createTreeView("arena.runs", { treeDataProvider: this });

  constructor(
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    packs: Packs,
  ) {
    jobs.onEvent(({ job, event }) => {
      if (job.writesRun && event.kind !== "agentActed") this.refreshSoon();
    });
    connection.onDidChangeState(() => this.refreshSoon());
    connection.onDidChangeResults(() => this.refreshSoon());
    // A pack from outside the workspace brings its repository's runs with it.
    packs.onDidChange(() => {
      const uris = packs.all.map((pack) => pack.uri).join();
      if (uris !== this.packUris) this.refreshSoon();
      this.packUris = uris;
    });
  }

  /** The listed runs that can be read. */
  get headings(): RunHeading[] {
    return this.listed.filter((each): each is RunHeading => each.problem === null);
  }

  async refresh(): Promise<RunHeading[]> {
    const listed = await this.connection.request("arena.listRuns", { limit: this.limit });
    for (const folder of listed.folders) this.watch(folder);
    this.show(listed.runs, listed.total);
    this.listings.fire();
    clearTimeout(this.writerCheck);
    // No file changes when a run's process dies.
    if (this.headings.some(({ state }) => state === "running")) {
      this.writerCheck = setTimeout(() => this.refreshSoon(), WRITER_CHECK_MS);
    }
    return this.headings;
  }

  /** A listed, readable run, by its folder or its id. */
  find(run: string): RunHeading | undefined {
    return this.headings.find(({ runId }) => runId === runIdOf(run));
  }

  /** As `find`, but also a run that is older than those listed, as a pack's lens may name. */
  async fetch(run: string): Promise<RunHeading | undefined> {
    while (!this.find(run) && this.limit < this.total) await this.showOlder();
    return this.find(run);
  }

  async reload(): Promise<void> {
    await this.refresh();
    this.changes.fire();
  }

  refreshSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.connection.state !== "running") return this.show([], 0);
      this.refresh().catch((error) => this.connection.log.warn(messageOf(error)));
    }, 200);
  }

  async showOlder(): Promise<void> {
    this.limit += PAGE;
    await this.refresh();
  }

  getTreeItem(node: Node): Node {
    return node;
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    try {
      return parent ? await parent.children() : this.roots();
    } catch (error) {
      return [noteRow(messageOf(error), WARNING_ICON)];
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    clearTimeout(this.writerCheck);
    vscode.Disposable.from(this.view, ...this.watchers.values()).dispose();
  }

  private roots(): Node[] {
    const rows: Node[] = this.listed.map((heading, index) => {
      const load = () => this.connection.request("arena.getRun", { run: heading.uri });
      const underWay = () =>
        this.jobs.active.find((job) => job.runFolder?.endsWith(heading.runId))?.underWay ?? [];
      return new RunNode(heading, index === 0, load, underWay);
    });
    if (this.total <= rows.length) return rows;
    const older = new Node("Show older runs");
    older.description = `${this.total - rows.length} more`;
    older.iconPath = new vscode.ThemeIcon("ellipsis");
    older.command = { command: "arena-ls.showOlderRuns", title: "Show Older Runs" };
    return [...rows, older];
  }

  private show(listed: RunList["runs"], total: number): void {
    const underWay = JSON.stringify(this.jobs.active.map((job) => job.underWay));
    const isSame = total === this.total && isDeepStrictEqual(listed, this.listed);
    // A click on a row is lost while the rows are redrawn.
    if (isSame && underWay === this.underWay) return;
    this.underWay = underWay;
    this.listed = listed;
    this.total = total;
    void vscode.commands.executeCommand("setContext", "arena.hasRuns", total > 0);
    this.changes.fire();
  }

  /** Runs from a terminal appear too. */
  private watch(runsFolder: string): void {
    if (this.watchers.has(runsFolder)) return;
    const base = vscode.Uri.parse(runsFolder);
    const pattern = new vscode.RelativePattern(base, "{*,*/run.json,*/trials/**/trial.json}");
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    watcher.onDidCreate(() => this.refreshSoon());
    watcher.onDidChange(() => this.refreshSoon());
    watcher.onDidDelete(() => this.refreshSoon());
    this.watchers.set(runsFolder, watcher);
  }
}
