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
  return count || askNumber(options, wholeFrom(1));
}

/** `check` says what is wrong. It gets NaN for anything but a plain number, so "1,5" is refused. */
export async function askNumber(
  options: vscode.InputBoxOptions,
  check: (given: number, text: string) => string | undefined,
): Promise<number> {
  const numberIn = (text: string) => Number(/^\$?(\d+\.?\d*|\.\d+)%?$/.exec(text)?.[1]);
  const validateInput = (text: string) => check(numberIn(text.trim()), text.trim());
  return numberIn(await askText({ ...options, validateInput }));
}

export function wholeFrom(least: number) {
  return (given: number) =>
    Number.isSafeInteger(given) && given >= least
      ? undefined
      : `Give a whole number from ${least}.`;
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
