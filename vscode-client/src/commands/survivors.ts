/** Proving with mutants, and what to do about those that survive. */

import { posix } from "node:path";
import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { Packs } from "../packs";
import type { SettleSurvivorArguments, ShowSurvivorsArguments } from "../protocol";
import type { Connection } from "../server/connection";
import { inform, reported, requireTrust, warn } from "../server/messages";
import { label, unlinked } from "../text";
import { textUri } from "../versions";
import { pickPack } from "./pickers";
import { askOne } from "./questions";

type Settling = "arena.saveSurvivor" | "arena.dismissSurvivor";

const SETTLINGS: Record<string, Settling> = {
  "Save as Wrong Solution": "arena.saveSurvivor",
  "Dismiss as Harmless": "arena.dismissSurvivor",
};

export class Survivors {
  constructor(
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    private readonly packs: Packs,
  ) {}

  async prove(given?: { uri: string; repo?: string }): Promise<void> {
    requireTrust();
    const pack = given ?? { uri: await pickPack(this.packs, "Prove Pack with Mutants") };
    const proof = await this.jobs.execute("arena.prove", { ...pack, mutate: true });
    const { proven, strength, summary } = proof;
    if (!proven || !strength?.mutants) return warn(summary);
    if (strength.survivors.length === 0) return inform(summary);
    void reported(async () => {
      if (await vscode.window.showWarningMessage(unlinked(summary), "Show Survivors")) {
        await this.show({ uri: pack.uri, repo: pack.repo });
      }
    })();
  }

  async show(wanted: ShowSurvivorsArguments): Promise<void> {
    const { survivors } = await this.connection.request("arena.showSurvivors", wanted);
    if (survivors.length === 0) return inform("No survivor is left.");
    const items = survivors.map((survivor) => ({
      survivor,
      label: label(survivor.change),
      description: label(`${survivor.path}:${survivor.line}`),
    }));
    const only = items.length === 1 ? items[0] : undefined;
    const { survivor } = only ?? (await askOne(items, { placeHolder: "Which survivor?" }));
    const { id, path, line, change, reference, mutant } = survivor;
    await vscode.commands.executeCommand(
      "vscode.diff",
      textUri(`reference/${path}`, reference),
      textUri(`mutant/${path}`, mutant),
      `${posix.basename(path)} ${sidesOf(id)}`,
      { selection: new vscode.Range(line - 1, 0, line - 1, 0) },
    );
    void reported(async () => {
      const message = unlinked(`Every judge passes when ${change}.`);
      const answer = await vscode.window.showInformationMessage(message, ...Object.keys(SETTLINGS));
      const command = SETTLINGS[answer ?? ""];
      if (command) await this.settle(command, { ...wanted, id });
    })();
  }

  /** The server edits the pack on disk, so what is typed is saved first. */
  async settle(command: Settling, survivor: SettleSurvivorArguments): Promise<void> {
    const open = vscode.workspace.textDocuments.find(({ uri }) => String(uri) === survivor.uri);
    if (open?.isDirty) await open.save();
    await this.connection.request(command, survivor);
    const { tabGroups } = vscode.window;
    const tabs = tabGroups.all.flatMap((group) => group.tabs);
    await tabGroups.close(tabs.filter((tab) => tab.label.endsWith(sidesOf(survivor.id))));
  }
}

function sidesOf(mutant: string): string {
  return `(reference ↔ mutant ${mutant})`;
}
