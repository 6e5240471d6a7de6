/** Export: one run in any format, or several as CSV. */

import * as vscode from "vscode";
import type { Commands } from "../protocol";
import type { Connection } from "../server/connection";
import { counted, unlinked } from "../text";
import type { Runs } from "../views/runs/tree";
import { pickRun, runItem } from "./pickers";
import { answered, askMany, askOne } from "./questions";

type Format = Commands["arena.export"]["arguments"]["format"];

const TITLE = "Export";
const FORMATS: (vscode.QuickPickItem & { format: Format; isMany?: boolean })[] = [
  { label: "HTML", description: "The whole report as one page", format: "html" },
  { label: "Markdown", description: "A comment for a pull request", format: "markdown" },
  { label: "CSV", description: "One row for each trial", format: "csv" },
  { label: "CSV of several runs", format: "csv", isMany: true },
  { label: "JUnit XML", description: "For a CI system", format: "junit" },
  { label: "ATIF", description: "Each trial's trace", format: "atif" },
];
const CONTENTS = [
  {
    label: "For sharing",
    description: "Without hidden tests, judges' output, diffs and traces",
    redact: true,
  },
  { label: "Everything", description: "It gives the tasks' answers away", redact: false },
];

/** `given` is a run's folder, as a URI or a path. */
export async function exportRuns(connection: Connection, runs: Runs, given?: string) {
  const headings = await runs.refresh();
  const run = given ?? (await pickRun(headings, TITLE, "There is no run to export yet."));
  const { format, isMany } = await askOne(FORMATS, { title: TITLE, placeHolder: "As what?" });
  const chosen = isMany ? await pickSeveral(connection, run) : [run];
  const { redact } = await askOne(CONTENTS, { title: TITLE, placeHolder: "With what?" });
  const { name, text } = await connection.request("arena.export", { runs: chosen, format, redact });
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const defaultUri = folder && vscode.Uri.joinPath(folder, name);
  const file = await answered(vscode.window.showSaveDialog({ title: TITLE, defaultUri }));
  await vscode.workspace.fs.writeFile(file, new TextEncoder().encode(text));
  const where = vscode.workspace.asRelativePath(file);
  void vscode.window.showInformationMessage(
    unlinked(`Exported ${counted(chosen.length, "run")} to ${where}.`),
  );
}

/** From every stored run, since the side bar lists only the newest. Oldest first. */
async function pickSeveral(connection: Connection, ticked: string): Promise<string[]> {
  const { total } = await connection.request("arena.listRuns", { limit: 1 });
  const { runs } = await connection.request("arena.listRuns", { limit: Math.max(1, total) });
  const items = runs.flatMap((heading) =>
    heading.problem === null ? { ...runItem(heading), picked: heading.uri === ticked } : [],
  );
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  const chosen = await askMany(picker, items, TITLE, "Which runs?");
  return items
    .filter((item) => chosen.includes(item))
    .map(({ uri }) => uri)
    .reverse();
}
