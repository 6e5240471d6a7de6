/** The packs' last runs in the Testing view and the gutter, whoever started them and whenever. */

import * as vscode from "vscode";
import type { Jobs } from "../../jobs";
import { canonical, type Packs } from "../../packs";
import type { LastResults } from "../../protocol";
import type { Connection } from "../../server/connection";
import { messageOf, moment, withoutControls } from "../../text";
import { childrenOf, type TestItems } from "./testItems";

const GATHERING_MS = 500;
const FIRST_RENDER_MS = 1000;

export class StoredResults implements vscode.Disposable {
  private readonly shown = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private redrawTimer?: NodeJS.Timeout;
  private packUris = "";
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly items: TestItems,
    private readonly connection: Connection,
    private readonly packs: Packs,
    private readonly jobs: Jobs,
  ) {
    this.subscriptions = vscode.Disposable.from(
      connection.onDidChangeResults(() => this.catchUpSoon()),
      vscode.window.onDidChangeVisibleTextEditors((editors) => {
        if (!editors.some(({ document }) => packs.get(document.uri)?.lastRun)) return;
        clearTimeout(this.redrawTimer);
        this.redrawTimer = setTimeout(redrawInlineFailures, FIRST_RENDER_MS);
      }),
      packs.onDidChange(() => {
        const uris = packs.all.map((pack) => `${pack.uri} ${pack.lastRun}`).join();
        if (uris !== this.packUris) this.catchUpSoon();
        this.packUris = uris;
      }),
    );
    this.catchUpSoon();
  }

  async read(uris: string[]): Promise<LastResults[]> {
    if (this.connection.state !== "running") return [];
    try {
      return (await this.connection.request("arena.lastResults", { uris })).packs;
    } catch (error) {
      this.connection.log.warn(messageOf(error));
      return [];
    }
  }

  /** Returns the judges that it gave a state. */
  record(run: vscode.TestRun, results: LastResults): vscode.TestItem[] {
    const pack = this.items.pack(results.uri);
    if (!pack) return [];
    this.shown.set(canonical(results.uri), revisionOf(results));
    if (results.failures.length) run.failed(pack, messageAt(pack, results.failures.join("\n")));
    const judges = childrenOf(pack.children);
    for (const item of judges) {
      const judge = results.judges.find(({ id }) => id === item.id);
      if (judge?.state === "passed") run.passed(item);
      else if (judge?.state === "failed") run.failed(item, messageAt(item, judge.message));
      else if (judge?.state === "error") run.errored(item, messageAt(item, judge.message));
      else run.skipped(item);
    }
    this.items.follow(judges, "run");
    return judges;
  }

  catchUpSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.catchUp();
    }, GATHERING_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
    clearTimeout(this.redrawTimer);
    this.subscriptions.dispose();
  }

  /** One test run for all packs, since the editor shows only the newest one's failures inline. */
  private async catchUp(): Promise<void> {
    // A job of this window records its own results.
    const isIdle = (uri: string) =>
      !this.jobs.active.some((job) => job.uris.map(canonical).includes(uri));
    const all = await this.read(this.packs.all.map(({ uri }) => uri).filter(isIdle));
    const news = all.filter(
      (each) =>
        each.state !== "running" &&
        isIdle(each.uri) &&
        this.shown.get(each.uri) !== revisionOf(each),
    );
    const newest = news
      .map(({ createdAt }) => createdAt)
      .sort()
      .at(-1);
    if (!newest) return;
    const packs = news.flatMap(({ uri }) => this.items.pack(uri) ?? []);
    const title = `Comparison, ${moment(newest)}`;
    const run = this.controller.createTestRun(new vscode.TestRunRequest(packs), title, false);
    for (const results of news) this.record(run, results);
    run.end();
    // The stale results are dimmed once the packs are listed again.
    for (const { uri } of news) void this.packs.refreshQuietly(uri);
  }
}

/**
 * The first editor of a group draws no failure that is older than itself, until something about the
 * results changes. Switching this option there and back is the one change that leaves no trace.
 */
function redrawInlineFailures(): void {
  const toggle = () => vscode.commands.executeCommand("testing.toggleInlineTestOutput");
  void Promise.allSettled([toggle(), toggle()]);
}

function revisionOf({ runId, state, endedTrials }: LastResults): string {
  return [runId, state, endedTrials].join();
}

export function messageAt(item: vscode.TestItem, text: string): vscode.TestMessage {
  const message = new vscode.TestMessage(withoutControls(text));
  if (item.uri && item.range) message.location = new vscode.Location(item.uri, item.range.start);
  return message;
}
