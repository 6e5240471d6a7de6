/** Show Report, Compare with Another Run, and the notice of a run that has ended. */

import * as vscode from "vscode";
import type { Run } from "../protocol";
import { latestLike, runIdOf } from "../runLists";
import { unlinked } from "../text";
import type { Pages } from "../views/pages";
import type { Runs } from "../views/runs/tree";
import { pickRun } from "./pickers";

/** `given` is a run's folder, as a URI or a path. */
export async function showReport(runs: Runs, pages: Pages, given?: string): Promise<void> {
  const headings = await runs.refresh();
  const only = headings.length === 1 ? headings[0]?.uri : undefined;
  const run =
    given ?? only ?? (await pickRun(headings, "Show Report", "There is no run to report on yet."));
  const known = runs.find(run);
  const follows = known !== undefined && latestLike(known, headings) === known;
  await pages.show({ kind: "report", run, follows });
}

/** The earlier of the two is the one that the other is measured from. */
export async function compareRuns(runs: Runs, pages: Pages, given?: string): Promise<void> {
  const headings = await runs.refresh();
  const [title, ifNone] = ["Compare Runs", "Comparing takes two runs."];
  const one = given ?? (await pickRun(headings.length > 1 ? headings : [], title, ifNone));
  const others = headings.filter((heading) => heading !== runs.find(one));
  const other = await pickRun(others, title, ifNone, "With which run?");
  // A run's id starts with its time.
  const [before, after] = runIdOf(one) < runIdOf(other) ? [one, other] : [other, one];
  await pages.show({ kind: "comparison", before, after });
}

export async function announceRun(runs: Runs, { runId, state }: Run): Promise<void> {
  await runs.refresh();
  const heading = runs.find(runId);
  // The user knows of their own Cancel, and an interruption has a notice of its own.
  if (!heading || state === "cancelled") return;
  const { stops } = heading;
  if (state === "interrupted" && heading.actions.includes("resume") && !stops.length) return;
  const conclusion = state === "complete" ? heading.conclusion : null;
  const message = unlinked(
    [...stops, conclusion ?? `${heading.title}: ${heading.brief}.`].join(" "),
  );
  const commands: Record<string, string> = {
    "Show Report": "arena-ls.showReport",
    "Show Runs": "arena.runs.focus",
    ...(heading.extension?.isAdvised && { Extend: "arena-ls.extendRun" }),
    ...(heading.actions.includes("resume") && { Resume: "arena-ls.resumeRun" }),
  };
  const { showWarningMessage, showInformationMessage } = vscode.window;
  const show = stops.length ? showWarningMessage : showInformationMessage;
  void show(message, ...Object.keys(commands)).then(
    (answer) => answer && vscode.commands.executeCommand(commands[answer] ?? "", { heading }),
  );
}
