/** Mine History: many packs from the best commits. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { Packs } from "../packs";
import type { MinedPacks } from "../protocol";
import { reported, requireTrust } from "../server/messages";
import { counted, unlinked } from "../text";
import type { Comparisons } from "./comparisons";
import type { Improvements } from "./improvements";
import { pickFolder } from "./pickers";
import { askCount } from "./questions";

const TITLE = "Mine History";
const COUNTS = [
  { count: 5, description: "a first look" },
  { count: 20, description: "about the fewest for a decision" },
  { count: 50, description: "" },
];

export class Mining {
  constructor(
    private readonly jobs: Jobs,
    packs: Packs,
    private readonly comparisons: Comparisons,
    private readonly improvements: Improvements,
  ) {
    // The file watcher may be switched off, or at its limit.
    jobs.onEvent(({ event }) => {
      if (event.kind === "commitTried" && event.pack) void packs.refreshQuietly(event.pack);
    });
  }

  async start(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    const items = COUNTS.map((item) => ({ ...item, label: counted(item.count, "pack") }));
    const build = await askCount(items, { title: TITLE, placeHolder: "How many new packs?" });
    await this.mine(uri, build, false);
  }

  private async mine(uri: string, build: number, retry: boolean): Promise<void> {
    const mined = await this.jobs.execute("arena.mine", { uri, build, retry });
    void reported(() => this.offerNextStep(mined, uri, build - mined.packs.length))();
  }

  private async offerNextStep(mined: MinedPacks, uri: string, missing: number): Promise<void> {
    const uris = mined.packs.map((pack) => pack.uri);
    const offers: Record<string, () => unknown> = {};
    if (uris.length) offers["Run Comparison"] = () => this.comparisons.compare(uris);
    if (uris.length)
      offers["Improve Packs"] = () => this.improvements.start(uris.map((uri) => ({ uri })));
    if (mined.ending === "cancelled") offers.Continue = () => this.mine(uri, missing, false);
    else if (missing && mined.skipped.some(({ reason }) => reason === "refused-earlier")) {
      offers["Retry Refused"] = () => this.mine(uri, missing, true);
    }
    offers["Show Details"] = () => vscode.commands.executeCommand("arena-ls.showActivity");
    const review = uris.length ? " Review the prompts, which are drafts." : "";
    const message = unlinked(mined.summary + review);
    const answer = await vscode.window.showInformationMessage(message, ...Object.keys(offers));
    await offers[answer ?? ""]?.();
  }
}
