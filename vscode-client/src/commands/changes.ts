/** From a row of the Runs view to the failing line, the diff, or the patch applied. */

import { createHash } from "node:crypto";
import { posix } from "node:path";
import * as vscode from "vscode";
import { canonical } from "../packs";
import type {
  AppliedPatch,
  PatchPreview,
  PreviewedFile,
  PreviewPatchArguments,
  TrialFile,
} from "../protocol";
import type { Connection } from "../server/connection";
import { inform, reported, requireTrust, warn } from "../server/messages";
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
} from "../views/runs/trialRows";
import { PreviewConfirmation } from "./previewConfirmation";
import { askOne } from "./questions";

type Include = NonNullable<PreviewPatchArguments["include"]>;

type FileSides = Pick<TrialFile, "path" | "before" | "after">;

const NOT_KEPT = "too large for the run to keep, or cleaned away";
const PARTS: Record<Include, string> = {
  judged: "patch",
  "new-tests": "new tests",
  all: "unjudged edits",
};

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

  async applyPatch({ place }: TrialNode): Promise<void> {
    await this.apply(place, "judged");
  }

  /** The preview is of the working tree as it is now, which may have moved on since the run. */
  private async apply(place: TrialPlace, include: Include): Promise<void> {
    requireTrust();
    await this.confirmation.withdraw();
    const key = { ...trialKey(place), include };
    const preview = await this.connection.request("arena.previewPatch", key);
    if (preview.files.length === 0) return this.report(place, preview);
    refuseUnsaved(preview);
    const title = `Preview of ${nameOf(place)}'s ${PARTS[include]}`;
    await diffAll(title, preview.files);
    const question = `Apply ${nameOf(place)}'s ${PARTS[include]}? ${preview.message}`;
    const again = reported(() => this.apply(place, include));
    if (!(await this.confirmation.ask(title, unlinked(question), again))) {
      return inform("Cancelled. Nothing was changed.");
    }
    refuseUnsaved(preview);
    const { digest } = preview;
    this.report(place, await this.connection.request("arena.applyPatch", { ...key, digest }));
  }

  /** Says what happened, and offers the edits that were left out. */
  private report(
    place: TrialPlace,
    { message, unjudged, newTests }: PatchPreview | AppliedPatch,
  ): void {
    const offers = new Map<string, Include>();
    if (newTests.length) offers.set("Preview New Tests", "new-tests");
    if (unjudged.length > newTests.length) offers.set("Preview Unjudged Edits", "all");
    void vscode.window
      .showInformationMessage(unlinked(message), ...offers.keys(), "Dismiss")
      .then((answer) => offers.get(answer ?? ""))
      .then((include) => include && reported(() => this.apply(place, include))());
  }

  private async file(place: TrialPlace, path: string) {
    const argument = { ...trialKey(place), paths: [path] };
    return (await this.connection.request("arena.trialFiles", argument)).files[0];
  }

  private async changedFile(place: TrialPlace, path: string): Promise<FileSides> {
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

type Shown = FileSides & Partial<Pick<PreviewedFile, "described">>;

/** Both sides share a path, or the editor would show every file as renamed. */
async function diffAll(title: string, files: Shown[]): Promise<void> {
  const row = async ({ path, before, after, described }: Shown) => {
    const side = (stored: string | null, words?: string) => {
      if (!stored) return undefined;
      return words === undefined ? viewable(path, stored) : textUri(path, words);
    };
    const sides = [side(before, described?.before), side(after, described?.after)];
    return [plainVersion(path, after), ...(await Promise.all(sides))];
  };
  await vscode.commands.executeCommand("vscode.changes", title, await Promise.all(files.map(row)));
}

/** The editor leaves a binary file out of a list of changes, so words stand in for it. */
async function viewable(path: string, stored: string): Promise<vscode.Uri> {
  const content = await vscode.workspace.fs.readFile(vscode.Uri.parse(stored));
  if (!content.includes(0)) return plainVersion(path, stored);
  const hash = createHash("sha256").update(content).digest("hex").slice(0, 7);
  return textUri(path, `A binary file of ${counted(content.length, "byte")} (${hash})\n`);
}

function refuseUnsaved({ files }: PatchPreview): void {
  const dirty = vscode.workspace.textDocuments.filter((each) => each.isDirty);
  const names = files
    .filter((file) => dirty.some(({ uri }) => canonical(uri) === canonical(file.uri)))
    .map(({ path }) => path);
  if (names.length === 0) return;
  throw new Error(
    `Nothing was changed: there are unsaved changes in ${names.join(", ")}. Save or revert them.`,
  );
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
