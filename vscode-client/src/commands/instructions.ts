/** Comparing an edited AGENTS.md or CLAUDE.md with the committed one. */

import * as vscode from "vscode";
import { type Connection, INSTRUCTION_FILES } from "../server/connection";
import { warn } from "../server/messages";
import { counted, label } from "../text";
import { pickAgent } from "./agents";

/** An instruction file, and the agent that tries both of its versions. */
export interface InstructionEdit {
  uri: string;
  agent?: string;
}

export function instructionFile(clicked?: unknown): string {
  if (clicked instanceof vscode.Uri) return String(clicked);
  const active = vscode.window.activeTextEditor?.document;
  if (active && vscode.languages.match(INSTRUCTION_FILES, active)) return String(active.uri);
  throw new Error("Open the AGENTS.md or CLAUDE.md that you have edited first.");
}

/** The packs and the two variants, for the file as it is now. The baseline comes first. */
export async function planInstructions(connection: Connection, { uri, agent }: InstructionEdit) {
  const plan = await connection.request("arena.planInstructions", { uri });
  if (plan.brokenPacks.length) warn(`Left out for their errors: ${plan.brokenPacks.join(", ")}.`);
  const rival = plan.isNew ? "no such file" : "the committed one";
  const subject = `${plan.path} against ${rival}, on ${counted(plan.uris.length, "pack")}`;
  const edit = {
    uri,
    agent: agent ?? (await pickAgent(connection, uri, plan.readers, label(subject))),
  };
  const { uris, variants } = await connection.request("arena.planInstructions", edit);
  return { question: `Try ${subject}?`, uris, agents: variants, edit };
}
