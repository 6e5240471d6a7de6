/** How the server's messages, questions and refusals reach the user. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { FailureData, OfferedRemedy } from "../protocol";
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
  const answer = await showFunctionFor(question.type)(message, options, ...answers);
  return answer?.action ?? null;
}

export function showMessage({ type, message }: lsp.ShowMessageParams): void {
  void showFunctionFor(type)(unlinked(message), ...dismissIfLong(message));
}

export function inform(message: string): void {
  showMessage({ type: lsp.MessageType.Info, message });
}

export function warn(message: string): void {
  showMessage({ type: lsp.MessageType.Warning, message });
}

/** A notification with no button is cut off after one line. */
function dismissIfLong(message: string): string[] {
  return message.length > 55 ? ["Dismiss"] : [];
}

function showFunctionFor(type: lsp.MessageType) {
  if (type === lsp.MessageType.Error) return vscode.window.showErrorMessage;
  if (type === lsp.MessageType.Warning) return vscode.window.showWarningMessage;
  return vscode.window.showInformationMessage;
}

/** Whether to show nothing, because the user caused this error or has been told already. */
export function isSilent(error: unknown): boolean {
  if (!(error instanceof lsp.ResponseError)) return error instanceof vscode.CancellationError;
  return (
    error.code === lsp.LSPErrorCodes.RequestCancelled ||
    error.code === lsp.ErrorCodes.PendingResponseRejected ||
    dataOf(error)?.reason === "declined"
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

export function remedyOf(error: unknown): OfferedRemedy | undefined {
  return error instanceof lsp.ResponseError ? (dataOf(error)?.remedy ?? undefined) : undefined;
}

function dataOf(error: lsp.ResponseError<FailureData>): FailureData | undefined {
  return error.data;
}

type Buttons = Record<string, () => unknown>;

function buttonFor({ action, subject }: OfferedRemedy): Buttons {
  const setting = (name: string) => ["Open Settings", "arena-ls.openSetting", name];
  const offers: Record<string, string[]> = {
    "allow-eval": setting("arena.allowEval"),
    "allow-program": setting("arena.allow"),
    "choose-repository": ["Open Folder", "vscode.openFolder"],
    "locate-pack": ["Run Comparison", "arena-ls.runComparison"],
    rejudge: ["Rejudge", "arena-ls.rejudgeRun"],
    "relax-sandbox": setting("arena.sandbox"),
    rerun: ["Rerun", "arena-ls.rerunRun", ...(subject ? [subject] : [])],
    resume: ["Resume", "arena-ls.resumeRun", subject],
    run: ["Run Comparison", "arena-ls.runComparison"],
  };
  const [title, command, ...args] = offers[action] ?? [];
  if (!title || !command) return {};
  return { [title]: () => vscode.commands.executeCommand(command, ...args) };
}

export async function showFailure(error: unknown, more: Buttons = {}): Promise<void> {
  const message = messageOf(error);
  const [summary = "", ...details] = message.trim().split("\n");
  const remedy = remedyOf(error);
  const buttons = { ...(remedy && buttonFor(remedy)), ...more };
  const offered = Object.keys(buttons);
  const titles = details.length || message.length > 900 ? [...offered, "Show Details"] : offered;
  const shown = unlinked(details.length <= 2 ? message : summary);
  let answer = await vscode.window.showErrorMessage(
    shown,
    ...(titles.length ? titles : dismissIfLong(message)),
  );
  if (answer === "Show Details") {
    const options = { modal: true, detail: details.join("\n") };
    answer = await vscode.window.showErrorMessage(summary, options, ...offered);
  }
  await buttons[answer ?? ""]?.();
}

/** The server refuses too. Checking first spares the user a row of pickers. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  void vscode.window
    .showWarningMessage("Arena runs nothing in Restricted Mode.", "Manage Workspace Trust")
    .then((answer) => answer && vscode.commands.executeCommand("workbench.trust.manage"));
  throw new vscode.CancellationError();
}
