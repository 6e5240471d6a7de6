/** Running things: a comparison, a proof, or judges against the working tree. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import { canonical, type Packs } from "../packs";
import type { Connection } from "../server/connection";
import { inform, requireTrust, warn } from "../server/messages";
import { counted, label } from "../text";
import type { Runs } from "../views/runs/tree";
import { pickAgents } from "./agents";
import { pickPack, pickPacks } from "./pickers";
import { pickRepeat } from "./repeats";
import { announceRun } from "./reports";

interface Choice {
  uris: string[];
  agents: string[];
  repeat: number;
  repo?: string;
}

const TITLE = "Run Comparison";
const LAST_CHOICE = "lastChoice";

export class Comparisons {
  constructor(
    private readonly memory: vscode.Memento,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    private readonly packs: Packs,
    private readonly runs: Runs,
  ) {}

  async compare(given?: string[], repo?: string): Promise<void> {
    requireTrust();
    const last = this.memory.get<Choice>(LAST_CHOICE);
    const uris = given?.map(canonical) ?? (await pickPacks(this.packs, TITLE, last?.uris ?? []));
    // The server would refuse too, but only after the other questions.
    for (const uri of uris) {
      await this.packs.refresh(uri);
      const pack = this.packs.get(uri);
      if (pack?.problem) throw new Error(`"${pack.title}" cannot run. ${pack.problem}`);
    }
    const agents = await pickAgents(this.connection, uris[0] ?? "", TITLE, last?.agents ?? []);
    const repeat = await pickRepeat(TITLE, last?.repeat ?? 1, (repeat) =>
      this.connection.request("arena.forecast", { uris, agents, repeat, repo }),
    );
    await this.run({ uris, agents, repeat, repo });
  }

  async again(): Promise<void> {
    const last = this.memory.get<Choice>(LAST_CHOICE);
    for (const uri of last?.uris ?? []) await this.packs.refresh(uri);
    // After a pack was renamed or deleted, there is no same choice to make.
    await (last?.uris.every((uri) => this.packs.get(uri)) ? this.run(last) : this.compare());
  }

  async run(choice: Choice): Promise<void> {
    await this.memory.update(LAST_CHOICE, choice);
    const cluster =
      vscode.workspace.getConfiguration("arena").get("cluster", "").trim() || undefined;
    await announceRun(this.runs, await this.jobs.execute("arena.run", { ...choice, cluster }));
  }

  async prove(given?: { uri: string }): Promise<void> {
    requireTrust();
    const argument = given ?? { uri: await pickPack(this.packs, "Prove Pack") };
    const { task, proven, problems } = await this.jobs.execute("arena.prove", argument);
    if (proven) inform(`${task} is proven.`);
    else warn(`${task} is not proven. ${problems.join(" ")}`);
  }

  async judge(argument: { uri: string; id?: string }): Promise<void> {
    const { judges } = await this.jobs.execute("arena.judge", argument);
    const [only] = judges;
    const passed = judges.filter(({ verdict }) => verdict === "passed").length;
    const summary =
      only && judges.length === 1
        ? `${only.label}: ${only.verdict}`
        : `${passed} of ${counted(judges.length, "judge")} passed`;
    vscode.window.setStatusBarMessage(label(`${summary} on the working tree`), 8000);
  }
}
