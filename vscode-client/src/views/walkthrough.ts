/** Get Started. */

import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";

let isKnown = false;

/** VS Code reads extensions' walkthroughs when first asked for one, and meanwhile shows its own. */
export async function openWalkthrough(id: string): Promise<void> {
  const open = () => vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  const { tabGroups } = vscode.window;
  const before = tabGroups.activeTabGroup.activeTab;
  await open();
  if (isKnown) return;
  // The command does not wait for its page, and only the tab's label says which one came.
  await pause(1500);
  const tab = tabGroups.activeTabGroup.activeTab;
  if (tab && tab !== before) {
    if (tab.input) return;
    if (tab.label.includes("VS Code")) await tabGroups.close(tab);
    isKnown = true;
  }
  await open();
}
