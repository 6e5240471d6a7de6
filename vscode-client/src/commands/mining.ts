/** Mine History: many packs from the best commits. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { Packs } from "../packs";
import type { MineArguments, MinedPacks } from "../protocol";
import type { Connection } from "../server/connection";
import { reported, requireTrust } from "../server/messages";
import { counted, unlinked } from "../text";
import type { Comparisons } from "./comparisons";
import { devcontainerStep } from "./devcontainers";
import type { Improvements } from "./improvements";
import { pickFolder } from "./pickers";
import { askCount, askOne } from "./questions";

const TITLE = "Mine History";
const COUNTS = [
  { count: 5, description: "a first look" },
  { count: 20, description: "about the fewest for a decision" },
  { count: 50, description: "" },
];

export class Mining {
  constructor(
    private readonly connection: Connection,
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
    const step = await devcontainerStep(this.connection, uri);
    const place =
      step && (await askOne(step.items, { title: TITLE, placeHolder: step.placeholder }));
    await this.mine({ uri, build, devcontainer: place?.value || undefined });
  }

  private async mine(request: MineArguments): Promise<void> {
    const mined = await this.jobs.execute("arena.mine", request);
    void reported(() => this.offerNextStep(mined, request))();
  }

  private async offerNextStep(mined: MinedPacks, request: MineArguments): Promise<void> {
    const missing = request.build - mined.packs.length;
    const goOn = (retry: boolean) => this.mine({ ...request, build: missing, retry });
    const uris = mined.packs.map((pack) => pack.uri);
    const offers: Record<string, () => unknown> = {};
    if (uris.length) offers["Run Comparison"] = () => this.comparisons.compare(uris);
    if (uris.length)
      offers["Improve Packs"] = () => this.improvements.start(uris.map((uri) => ({ uri })));
    if (mined.ending === "cancelled") offers.Continue = () => goOn(false);
    else if (missing && mined.skipped.some(({ reason }) => reason === "refused-earlier")) {
      offers["Retry Refused"] = () => goOn(true);
    }
    offers["Show Details"] = () => vscode.commands.executeCommand("arena-ls.showActivity");
    const review = uris.length ? " Review the prompts, which are drafts." : "";
    const message = unlinked(mined.summary + review);
    const answer = await vscode.window.showInformationMessage(message, ...Object.keys(offers));
    await offers[answer ?? ""]?.();
  }
}
