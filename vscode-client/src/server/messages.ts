/** How the server's messages, questions and refusals reach the user. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { messageOf, unlinked } from "../text";

/** A notification would fold and cut the list of commands that the user is asked to approve. */
export async function askInDialog(
  question: lsp.ShowMessageRequestParams,
): Promise<lsp.MessageActionItem | null> {
  const [message = "", ...lines] = question.message.replace("? ", "?\n").split("\n");
  const answers = (question.actions ?? []).map((action) => ({
    action,
    title: action.title,
    isCloseAffordance: action.title === "Cancel",
  }));
  const options = { modal: true, detail: lines.join("\n") };
  const answer = await showerOf(question.type)(message, options, ...answers);
  return answer?.action ?? null;
}

export function showMessage({ type, message }: lsp.ShowMessageParams): void {
  void showerOf(type)(unlinked(message), ...unfolding(message));
}

export function inform(message: string): void {
  showMessage({ type: lsp.MessageType.Info, message });
}

export function warn(message: string): void {
  showMessage({ type: lsp.MessageType.Warning, message });
}

/** A notification with no button is cut off after one line. */
function unfolding(message: string): string[] {
  return message.length > 55 ? ["Dismiss"] : [];
}

function showerOf(type: lsp.MessageType) {
  if (type === lsp.MessageType.Error) return vscode.window.showErrorMessage;
  if (type === lsp.MessageType.Warning) return vscode.window.showWarningMessage;
  return vscode.window.showInformationMessage;
}

/** Whether the user needs no word of this error, having caused it or been told already. */
export function isSilent(error: unknown): boolean {
  if (!(error instanceof lsp.ResponseError)) return error instanceof vscode.CancellationError;
  return (
    error.code === lsp.LSPErrorCodes.RequestCancelled ||
    error.code === lsp.ErrorCodes.PendingResponseRejected ||
    error.data?.reason === "declined"
  );
}

/** Wraps a command, so that its failure is a message and never a stack trace. */
export function reported<A extends unknown[]>(action: (...args: A) => unknown) {
  return async (...args: A): Promise<unknown> => {
    try {
      return await action(...args);
    } catch (error) {
      if (!isSilent(error)) void showFailure(error);
      return undefined;
    }
  };
}

async function showFailure(error: unknown): Promise<void> {
  const message = messageOf(error);
  const [summary = "", ...details] = message.trim().split("\n");
  const actions = details.length || message.length > 900 ? ["Show Details"] : unfolding(message);
  const shown = details.length <= 2 ? message : summary;
  if ((await vscode.window.showErrorMessage(unlinked(shown), ...actions)) === "Show Details") {
    await vscode.window.showErrorMessage(summary, { modal: true, detail: details.join("\n") });
  }
}

/** The server refuses too. Checking first spares the user a row of pickers. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  void vscode.window
    .showWarningMessage("Arena runs nothing in Restricted Mode.", "Manage Workspace Trust")
    .then((answer) => answer && vscode.commands.executeCommand("workbench.trust.manage"));
  throw new vscode.CancellationError();
}
