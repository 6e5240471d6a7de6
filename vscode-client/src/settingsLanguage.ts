/** arena.toml has a language of its own only where no TOML extension is installed. */

import * as vscode from "vscode";

/** A language that names the file would win over one that names its suffix, so ours gives way. */
export function preferTomlLanguage(): vscode.Disposable {
  // Changing a document's language opens it again, and the user may have chosen ours.
  const handled = new WeakSet<vscode.TextDocument>();
  const giveWay = async (document: vscode.TextDocument) => {
    if (document.languageId !== "arena-toml" || handled.has(document)) return;
    handled.add(document);
    if (!(await vscode.languages.getLanguages()).includes("toml") || document.isClosed) return;
    await vscode.languages.setTextDocumentLanguage(document, "toml");
  };
  vscode.workspace.textDocuments.forEach(giveWay);
  return vscode.workspace.onDidOpenTextDocument(giveWay);
}
