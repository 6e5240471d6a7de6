/** Comparing an edited AGENTS.md or CLAUDE.md with the committed one. */

import * as vscode from "vscode";
import { type Connection, INSTRUCTION_FILES } from "../server/connection";
import { requireTrust, warn } from "../server/messages";
import { counted, label } from "../text";
import { pickAgent } from "./agents";
import type { Comparisons } from "./comparisons";
import { answered } from "./questions";

const MOST_REPEATS = 10;

export async function compareInstructions(
  connection: Connection,
  comparisons: Comparisons,
  clicked?: unknown,
): Promise<void> {
  requireTrust();
  const active = vscode.window.activeTextEditor?.document;
  const inView =
    active && vscode.languages.match(INSTRUCTION_FILES, active) ? active.uri : undefined;
  const file = clicked instanceof vscode.Uri ? clicked : inView;
  if (!file) throw new Error("Open the AGENTS.md or CLAUDE.md that you have edited first.");
  const uri = String(file);
  const plan = await connection.request("arena.planInstructions", { uri });
  if (plan.brokenPacks.length) warn(`Left out for their errors: ${plan.brokenPacks.join(", ")}.`);
  const rival = plan.isNew ? "no such file" : "the committed one";
  const subject = `${plan.path} against ${rival}, on ${counted(plan.uris.length, "pack")}`;
  const agent = await pickAgent(connection, uri, plan.readers, label(subject));
  const { uris, variants } = await connection.request("arena.planInstructions", { uri, agent });
  const choice = {
    uris,
    agents: variants,
    baseline: variants[0],
    untilDecided: true,
    repeat: MOST_REPEATS,
  };
  const { summary, warnings } = await connection.request("arena.forecast", choice);
  const detail = [summary, ...warnings].join("\n\n");
  const question = `Try ${subject} with ${agent}, until decided?`;
  await answered(vscode.window.showInformationMessage(question, { modal: true, detail }, "Start"));
  await comparisons.run(choice);
}
