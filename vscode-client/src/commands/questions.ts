/** Asking the user. Dismissing a question abandons the command. */

import * as vscode from "vscode";

/** A webview takes the focus back a moment after the palette closes, which would dismiss ours. */
const STAY_OPEN = { ignoreFocusOut: true };

export async function answered<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export function askOne<T extends vscode.QuickPickItem>(
  items: T[],
  options: vscode.QuickPickOptions,
): Promise<T> {
  return answered(vscode.window.showQuickPick(items, { ...options, ...STAY_OPEN }));
}

export async function askText(options: vscode.InputBoxOptions): Promise<string> {
  return (await answered(vscode.window.showInputBox({ ...options, ...STAY_OPEN }))).trim();
}

/** One of the usual numbers, or any other. */
export async function askCount(
  items: (vscode.QuickPickItem & { count: number })[],
  options: { title: string; placeHolder: string },
): Promise<number> {
  const other = { count: 0, label: "Another number...", alwaysShow: true };
  const { count } = await askOne([...items, other], options);
  if (count) return count;
  const typed = await askText({
    ...options,
    validateInput: (text) =>
      /^\s*[1-9]\d*\s*$/.test(text) ? undefined : "Give a whole number from 1.",
  });
  return Number(typed);
}

/** Enter with nothing ticked takes the highlighted row, rather than doing nothing. */
export function askMany<T extends vscode.QuickPickItem>(
  picker: vscode.QuickPick<T>,
  items: T[],
  title: string,
  placeholder: string,
): Promise<readonly T[]> {
  Object.assign(picker, STAY_OPEN, {
    title,
    placeholder,
    canSelectMany: true,
    matchOnDescription: true,
  });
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
