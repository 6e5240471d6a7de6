/** From a row of the Runs view to the failing line, the diff, or the patch applied. */

import { posix } from "node:path";
import * as vscode from "vscode";
import { canonical } from "../packs";
import type { FileVersions } from "../protocol";
import type { Connection } from "../server/connection";
import { inform, requireTrust, warn } from "../server/messages";
import { counted, label, unlinked } from "../text";
import { fromServer, plainVersion, textUri } from "../versions";
import {
  type EvidenceNode,
  type FileNode,
  type JudgeNode,
  nameOf,
  type TrialNode,
  type TrialPlace,
  trialKey,
} from "../views/runNodes";
import { PreviewConfirmation } from "./previewConfirmation";
import { askOne } from "./questions";

const NOT_KEPT = "too large for the run to keep, or removed by `arena clean`";

export class Changes {
  readonly confirmation = new PreviewConfirmation();

  constructor(private readonly connection: Connection) {}

  async openEvidence({ place, evidence }: EvidenceNode): Promise<void> {
    const { kind, path, line, column, message, detail } = evidence;
    const file = path && kind !== "diff" ? await this.file(place, path) : undefined;
    if (!file?.judged) {
      const name = `${nameOf(place)}/${kind === "diff" ? "changes.diff" : "output.txt"}`;
      await vscode.window.showTextDocument(textUri(name, detail || message));
      return;
    }
    await showLine(fromServer(file.judged), line, column);
  }

  async goToJudge({ place, judge }: JudgeNode): Promise<void> {
    const { run, task } = trialKey(place);
    const wanted = { run, task, id: judge.id };
    const { uri, range } = await this.connection.request("arena.findJudge", wanted);
    const start = new vscode.Position(range.start.line, range.start.character);
    const selection = new vscode.Range(start, start);
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
  }

  async openDiff({ place, path }: FileNode): Promise<void> {
    const { before, after } = await this.changedFile(place, path);
    await diff(path, ["snapshot", before], [nameOf(place), after]);
  }

  async compareWithAgent({ place, path }: FileNode): Promise<void> {
    const rivals = place.run.trials
      .filter((trial) => trial.task === place.trial.task && trial !== place.trial)
      .map((trial) => ({ ...place, trial }))
      .map((rival) => ({ rival, label: label(nameOf(rival)), description: rival.trial.outcome }));
    if (rivals.length === 0) throw new Error("This run has no other trial to compare with.");
    const placeHolder = `Compare ${nameOf(place)}'s ${posix.basename(path)} with whose?`;
    const only = rivals.length === 1 ? rivals[0] : undefined;
    const { rival } = only ?? (await askOne(rivals, { placeHolder }));
    const own = await this.changedFile(place, path);
    // A rival that left the file alone has the snapshot's version.
    const touched = rival.trial.changedFiles.includes(path);
    const theirs = touched ? (await this.changedFile(rival, path)).after : own.before;
    await diff(path, [nameOf(rival), theirs], [nameOf(place), own.after]);
  }

  async showAll({ place }: TrialNode): Promise<void> {
    const { files } = await this.connection.request("arena.trialFiles", trialKey(place));
    const lost = files.filter((file) => !file.kept).length;
    if (lost) warn(`${counted(lost, "file")} left out: ${NOT_KEPT}.`);
    await diffAll(
      `${nameOf(place)} on ${place.trial.task}`,
      files.filter((file) => file.kept),
    );
  }

  /** The preview is of the working tree as it is now, which may have moved on since the run. */
  async applyPatch({ place }: TrialNode): Promise<void> {
    requireTrust();
    await this.confirmation.answer(false);
    const key = trialKey(place);
    const { files, digest } = await this.connection.request("arena.previewPatch", key);
    refuseUnsaved(files);
    const title = `Preview of ${nameOf(place)}'s patch`;
    await diffAll(title, files);
    const { outcome, protectedEdits } = place.trial;
    const unjudged = protectedEdits.length
      ? ` Its edits to ${protectedEdits.join(", ")} were not judged.`
      : "";
    const question =
      `Apply ${nameOf(place)}'s patch (${outcome}) to ` +
      `${counted(files.length, "file")} in your working tree?${unjudged}`;
    if (!(await this.confirmation.ask(title, unlinked(question)))) return;
    refuseUnsaved(files);
    await this.connection.request("arena.applyPatch", { ...key, digest });
    inform(`Changed ${counted(files.length, "file")}.`);
  }

  private async file(place: TrialPlace, path: string) {
    const argument = { ...trialKey(place), paths: [path] };
    return (await this.connection.request("arena.trialFiles", argument)).files[0];
  }

  private async changedFile(place: TrialPlace, path: string): Promise<FileVersions> {
    const file = await this.file(place, path);
    if (!file?.kept) throw new Error(`${path} cannot be shown: it was ${NOT_KEPT}.`);
    return file;
  }
}

type Side = [name: string, stored: string | null];

async function diff(path: string, left: Side, right: Side): Promise<void> {
  const uris = [left, right].map(([name, stored]) =>
    stored ? fromServer(stored) : plainVersion(`${name}/${path}`, null),
  );
  const title = `${posix.basename(path)} (${left[0]} ↔ ${right[0]})`;
  await vscode.commands.executeCommand("vscode.diff", ...uris, title);
}

/** Both sides share a path, or the editor would show every file as renamed. */
async function diffAll(title: string, files: FileVersions[]): Promise<void> {
  const rows = files.map(({ path, before, after }) => [
    plainVersion(path, after),
    ...[before, after].map((stored) => (stored ? plainVersion(path, stored) : undefined)),
  ]);
  await vscode.commands.executeCommand("vscode.changes", title, rows);
}

function refuseUnsaved(files: FileVersions[]): void {
  const dirty = vscode.workspace.textDocuments.filter((each) => each.isDirty);
  const file = files.find(
    ({ before }) => before && dirty.some(({ uri }) => canonical(uri) === canonical(before)),
  );
  if (file) throw new Error(`${file.path} has unsaved changes. Save or revert them first.`);
}

/** Lines and columns count from 1, as in run records. */
async function showLine(uri: vscode.Uri, line: number | null, column: number | null) {
  const start = new vscode.Position(Math.max(line ?? 1, 1) - 1, 0);
  // `showTextDocument` would keep the file open, and in the list of problems, after its tab closes.
  await vscode.commands.executeCommand("vscode.open", uri, {
    selection: new vscode.Range(start, start),
  });
  if (!line) return;
  await diagnosed(uri);
  const editor = vscode.window.activeTextEditor;
  if (
    !editor ||
    String(editor.document.uri) !== String(uri) ||
    !editor.selection.active.isEqual(start)
  )
    return;
  const indent = editor.document.lineAt(start).firstNonWhitespaceCharacterIndex;
  const at = start.translate(0, column ? column - 1 : indent);
  editor.selection = new vscode.Selection(at, at);
  await vscode.commands.executeCommand("editor.action.showHover");
}

/** The server marks the line once it hears that the file is open. This waits for that. */
async function diagnosed(uri: vscode.Uri): Promise<void> {
  const marked = () =>
    vscode.languages
      .getDiagnostics(uri)
      .some((each) => each.severity < vscode.DiagnosticSeverity.Hint);
  for (let tries = 0; tries < 100; tries++) {
    const ready = marked();
    // Diagnostics reach the window a little after they reach the extension.
    await new Promise((resolve) => setTimeout(resolve, 100));
    if (ready) return;
  }
}
