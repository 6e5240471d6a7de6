/** Which pack or repository a command is about. */

import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Packs } from "../packs";
import type { PackInfo, RunHeading } from "../protocol";
import { counted, label, moment } from "../text";
import { RUN_ICONS } from "../views/runs/icons";
import { askMany, askOne } from "./questions";

export function activePack(packs: Packs): PackInfo | undefined {
  return packs.get(vscode.window.activeTextEditor?.document.uri);
}

export async function pickPack(packs: Packs, title: string): Promise<string> {
  const all = await existingPacks(packs);
  const obvious = activePack(packs) ?? (all.length === 1 ? all[0] : undefined);
  if (obvious) return obvious.uri;
  const options = { title, placeHolder: "Which pack?", matchOnDescription: true };
  return (await askOne(all.map(packItem), options)).uri;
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
  const chosen = await askMany(picker, items, title, "Which packs?");
  return chosen.map((item) => item.uri);
}

export async function pickRun(
  headings: RunHeading[],
  title: string,
  ifNone: string,
  placeHolder = "Which run?",
): Promise<string> {
  if (headings.length === 0) {
    void vscode.window
      .showInformationMessage(ifNone, "Run Comparison")
      .then((answer) => answer && vscode.commands.executeCommand("arena-ls.runComparison"));
    throw new vscode.CancellationError();
  }
  const options = { title, placeHolder, matchOnDescription: true };
  return (await askOne(headings.map(runItem), options)).uri;
}

export function runItem(heading: RunHeading) {
  return {
    uri: heading.uri,
    label: label(heading.title),
    iconPath: RUN_ICONS[heading.state],
    description: label(`${moment(heading.createdAt)} · ${heading.brief}`),
  };
}

export async function pickFolder(): Promise<string> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window
      .showInformationMessage("Open your repository first.", "Open Folder")
      .then((answer) => answer && vscode.commands.executeCommand("vscode.openFolder"));
    throw new vscode.CancellationError();
  }
  // VS Code's own folder picker closes when it loses the focus, whatever it is told.
  const items = folders.map(({ uri, name }) => ({
    uri: uri.toString(),
    label: label(name),
    description: label(dirname(uri.fsPath)),
  }));
  const only = items.length === 1 ? items[0] : undefined;
  return (only ?? (await askOne(items, { placeHolder: "Which repository?" }))).uri;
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
    "Mine History": "arena-ls.mineHistory",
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
