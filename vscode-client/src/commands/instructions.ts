/** Comparing an edited AGENTS.md or CLAUDE.md with the committed one. */

import * as vscode from "vscode";
import { type Connection, INSTRUCTION_FILES } from "../server/connection";
import { requireTrust, warn } from "../server/messages";
import { counted, label } from "../text";
import { pickAgent } from "./agents";
import type { Comparisons } from "./comparisons";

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
  const title = label(`${plan.path} against ${rival}, on ${counted(plan.uris.length, "pack")}`);
  const agent = await pickAgent(connection, uri, plan.readers, title);
  const { uris, variants } = await connection.request("arena.planInstructions", { uri, agent });
  await comparisons.run({
    uris,
    agents: variants,
    repeat: MOST_REPEATS,
  });
}
