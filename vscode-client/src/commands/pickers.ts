/** Small pickers that several commands share. Dismissing one abandons the command. */

import * as vscode from "vscode";
import type { Packs } from "../packs";
import type { PackInfo } from "../protocol";
import { counted, label } from "../text";

export async function answered<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export function activePack(packs: Packs): PackInfo | undefined {
  return packs.get(vscode.window.activeTextEditor?.document.uri);
}

export async function pickPack(packs: Packs, title: string): Promise<string> {
  const all = await existingPacks(packs);
  const obvious = activePack(packs) ?? (all.length === 1 ? all[0] : undefined);
  if (obvious) return obvious.uri;
  const options = { title, placeHolder: "Which pack?", matchOnDescription: true };
  return (await answered(vscode.window.showQuickPick(all.map(packItem), options))).uri;
}

/** The pack in view is ticked, or else those of the last run. */
export async function pickPacks(packs: Packs, title: string, last: string[]): Promise<string[]> {
  const all = await existingPacks(packs);
  if (all.length === 1) return all.map((pack) => pack.uri);
  const active = activePack(packs)?.uri;
  const ticked = active && !last.includes(active) ? [active] : last;
  const items = all
    .map((pack) => ({ ...packItem(pack), picked: ticked.includes(pack.uri) }))
    .sort((a, b) => Number(b.picked) - Number(a.picked));
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  const chosen = await pickMany(picker, items, title, "Which packs?");
  return chosen.map((item) => item.uri);
}

/** Enter with nothing ticked takes the highlighted row, rather than doing nothing. */
export function pickMany<T extends vscode.QuickPickItem>(
  picker: vscode.QuickPick<T>,
  items: T[],
  title: string,
  placeholder: string,
): Promise<readonly T[]> {
  Object.assign(picker, { title, placeholder, canSelectMany: true, matchOnDescription: true });
  picker.items = items;
  picker.selectedItems = items.filter((item) => item.picked);
  return new Promise((resolve, reject) => {
    picker.onDidAccept(() => {
      const chosen = picker.selectedItems.length ? picker.selectedItems : picker.activeItems;
      if (chosen.length === 0) return;
      resolve(chosen);
      picker.hide();
    });
    picker.onDidHide(() => {
      reject(new vscode.CancellationError());
      picker.dispose();
    });
    picker.show();
  });
}

export async function pickFolder(): Promise<string> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window
      .showInformationMessage("Open your repository first.", "Open Folder")
      .then((answer) => answer && vscode.commands.executeCommand("vscode.openFolder"));
    throw new vscode.CancellationError();
  }
  const placeHolder = "Which repository?";
  const only = folders.length === 1 ? folders[0] : undefined;
  const folder = only ?? (await answered(vscode.window.showWorkspaceFolderPick({ placeHolder })));
  return folder.uri.toString();
}

/** Something inside the repository that the user means, or nothing in an empty window. */
export async function pickPlace(packs: Packs): Promise<string | undefined> {
  const active = activePack(packs);
  if (active) return active.uri;
  return vscode.workspace.workspaceFolders?.length ? pickFolder() : packs.all[0]?.uri;
}

async function existingPacks(packs: Packs): Promise<PackInfo[]> {
  await packs.refresh();
  if (packs.all.length) return packs.all;
  const ways: Record<string, string> = {
    "New Pack from Commit": "arena-ls.newPackFromCommit",
    "Open the Demo": "arena-ls.openDemo",
  };
  void vscode.window
    .showInformationMessage("There is no task pack in this window yet.", ...Object.keys(ways))
    .then((answer) => answer && vscode.commands.executeCommand(ways[answer] ?? ""));
  throw new vscode.CancellationError();
}

function packItem(pack: PackInfo) {
  const facts = pack.problem ? "$(error) has errors" : counted(pack.judges.length, "judge");
  const path = vscode.workspace.asRelativePath(vscode.Uri.parse(pack.uri));
  return { uri: pack.uri, label: label(pack.title), description: `${label(path)} · ${facts}` };
}
