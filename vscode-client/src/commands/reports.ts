/** Show Report and Show History. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { RunHeading } from "../protocol";
import type { Connection } from "../server/connection";
import { reported } from "../server/messages";
import { label, moment } from "../text";
import { RUN_ICONS } from "../views/icons";
import type { Pages } from "../views/pages";
import type { Runs } from "../views/runs";
import { askOne } from "./questions";

const HISTORY = "history";

export class Reports {
  constructor(
    private readonly connection: Connection,
    private readonly runs: Runs,
    private readonly pages: Pages,
    jobs: Jobs,
  ) {
    jobs.onEvent(({ job, event }) => {
      if (event.kind !== "settled" || !job.runFolder || connection.state !== "running") return;
      for (const key of [HISTORY, runId(job.runFolder)]) void reported(() => pages.refresh(key))();
    });
  }

  /** `run` is a run's folder, as a URI or a path. */
  async showReport(run?: string): Promise<void> {
    const headings = (await this.runs.refresh()).filter((heading) => !heading.problem);
    const chosen = run ?? (await pickRun(headings));
    const known = headings.find((heading) => heading.runId === runId(chosen));
    const title = known ? `Report, ${moment(known.createdAt)}` : "Report";
    await this.pages.show(runId(chosen), title, (nonce) =>
      this.connection.request("arena.reportPage", { run: chosen, nonce }),
    );
  }

  async showHistory(uri?: string): Promise<void> {
    await this.pages.show(HISTORY, "Arena History", (nonce) =>
      this.connection.request("arena.historyPage", { uri, nonce }),
    );
  }
}

function runId(folder: string): string {
  return folder.split(/[\\/]/).at(-1) ?? folder;
}

async function pickRun(headings: RunHeading[]): Promise<string> {
  const [newest] = headings;
  if (!newest) {
    void vscode.window
      .showInformationMessage("There is no run to report on yet.", "Run Comparison")
      .then((answer) => answer && vscode.commands.executeCommand("arena-ls.runComparison"));
    throw new vscode.CancellationError();
  }
  if (headings.length === 1) return newest.uri;
  const items = headings.map(({ uri, title, createdAt, summary, state }) => ({
    uri,
    label: label(title),
    iconPath: RUN_ICONS[state],
    description: label(`${moment(createdAt)} · ${summary}`),
  }));
  const options = { title: "Show Report", placeHolder: "Which run?", matchOnDescription: true };
  return (await askOne(items, options)).uri;
}
