/** Improve Pack: an agent drafts a prompt and hidden tests, and tries the task. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { Packs } from "../packs";
import type { ImproveArguments } from "../protocol";
import type { Connection } from "../server/connection";
import { inform, requireTrust, warn } from "../server/messages";
import { counted } from "../text";
import { pickAgent } from "./agents";
import { pickPack } from "./pickers";
import { askCostLimit } from "./plans";
import { answered } from "./questions";

const TITLE = "Improve Pack";
const START = "Start";
const LIMIT = "Set Cost Limit...";
const REWRITE = "Also Rewrite the Prompt";

export class Improvements {
  constructor(
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    private readonly packs: Packs,
  ) {}

  /** Several packs get one agent and one question. */
  async start(given?: ImproveArguments[]): Promise<void> {
    requireTrust();
    const packs = given ?? [{ uri: await pickPack(this.packs, TITLE) }];
    const [first] = packs;
    if (!first) return;
    // The server edits the pack on disk, so what is typed is saved first.
    for (const open of vscode.workspace.textDocuments) {
      if (open.isDirty && packs.some(({ uri }) => uri === String(open.uri))) await open.save();
    }
    const assist = await this.pickAssistant(first.uri);
    const { rewritePrompt, maxCostUsd } = await this.confirm({ ...first, assist }, packs.length);
    for (const pack of packs) {
      const wanted = { ...pack, assist, rewritePrompt, maxCostUsd };
      const { improvement, report } = await this.jobs.execute("arena.improve", wanted);
      const { task, summary, problems, attempt } = improvement;
      const outcome = attempt ? `The attempt from the prompt alone: ${attempt.reason}` : "";
      const isWell = improvement.proven && !problems.length && attempt?.solved !== false;
      (isWell ? inform : warn)([`${task}: ${summary}`, ...problems, outcome].join(" ").trim());
      if (report) await showDrafts(report);
      if (improvement.cancelled) return;
    }
  }

  private async pickAssistant(uri: string): Promise<string> {
    const { agents } = await this.connection.request("arena.listAgents", { uri });
    const able = agents.filter(({ tier }) => tier !== "scripted" && tier !== "blocked");
    const names = able.map(({ name }) => name);
    const question = "Which agent should draft? You pay for its work.";
    return pickAgent(this.connection, uri, names, TITLE, question);
  }

  /** Returns what the user agreed to. A cost limit holds for each pack. */
  private async confirm(wanted: ImproveArguments, count: number): Promise<ImproveArguments> {
    const { summary, notes } = await this.connection.request("arena.planImprovement", wanted);
    const question = `Improve ${count === 1 ? "this pack" : counted(count, "pack")}?`;
    const detail = [count === 1 ? summary : `For each: ${summary}`, ...notes].join("\n\n");
    const answers = notes.length ? [START, LIMIT, REWRITE] : [START, LIMIT];
    const dialog = { modal: true, detail };
    const answer = await answered(
      vscode.window.showInformationMessage(question, dialog, ...answers),
    );
    if (answer === REWRITE) return this.confirm({ ...wanted, rewritePrompt: true }, count);
    if (answer === START) return wanted;
    const limit = await askCostLimit(count === 1 ? TITLE : "For each pack", wanted.maxCostUsd);
    return this.confirm({ ...wanted, ...limit }, count);
  }
}

export async function showDrafts(report: string): Promise<void> {
  const place = { viewColumn: vscode.ViewColumn.Beside, preview: false };
  await vscode.window.showTextDocument(vscode.Uri.parse(report), place);
}
