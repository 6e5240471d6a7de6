/** A person says that a trial's answer is right or wrong, and its patch joins the pack. */

import * as vscode from "vscode";
import type { MarkTrialArguments } from "../protocol";
import type { Connection } from "../server/connection";
import { requireTrust } from "../server/messages";
import { unlinked } from "../text";
import { type TrialNode, trialKey } from "../views/runs/trialRows";

const PROVE = "Prove the Pack";

export async function markTrial(
  connection: Connection,
  { place }: TrialNode,
  mark: MarkTrialArguments["mark"],
): Promise<void> {
  requireTrust();
  // The server edits the file on disk, which unsaved changes would later overwrite.
  const pack = vscode.Uri.parse(place.heading.packs[place.trial.task] ?? "untitled:").fsPath;
  await vscode.workspace.textDocuments.find((each) => each.uri.fsPath === pack)?.save();
  const { uri, message } = await connection.request("arena.markTrial", {
    ...trialKey(place),
    mark,
  });
  void vscode.window.showInformationMessage(unlinked(message), PROVE).then((answer) => {
    if (answer === PROVE)
      void vscode.commands.executeCommand("arena-ls.provePack", vscode.Uri.parse(uri));
  });
}
