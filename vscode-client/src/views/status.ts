/** The status bar item: the job under way, else the server's trouble, else the last run. */

import * as vscode from "vscode";
import type { Job, Jobs } from "../jobs";
import type { Packs } from "../packs";
import type { Connection } from "../server/connection";
import { label, moment, tooltip } from "../text";
import type { Runs } from "./runs";

export function createStatusItem(
  connection: Connection,
  jobs: Jobs,
  packs: Packs,
  runs: Runs,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("arena.status", vscode.StatusBarAlignment.Left);
  item.name = "Arena";

  const show = (text: string, hint: vscode.MarkdownString | string, command: string) => {
    item.text = text;
    item.tooltip = hint;
    item.command = command;
    item.show();
  };
  const update = () => {
    const job = jobs.active.at(-1);
    const last = runs.headings[0];
    const failed = connection.state === "failed";
    item.backgroundColor = failed
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    if (job) {
      const hint = tooltip(job.title).appendMarkdown("\n\n[Cancel](command:arena-ls.cancel)");
      hint.isTrusted = { enabledCommands: ["arena-ls.cancel"] };
      show(`$(loading~spin) Arena: ${label(progressOf(job))}`, hint, "arena-ls.showActivity");
    } else if (failed) {
      show(
        "$(debug-disconnect) Arena",
        "The server is not running. Click to start it.",
        "arena-ls.restartServer",
      );
    } else if (connection.state === "starting") {
      show("$(loading~spin) Arena", "The server is starting.", "arena-ls.showServerLog");
    } else if (last && !last.problem) {
      const hint = tooltip(last.title, `Last run, ${moment(last.createdAt)}`);
      show(`$(beaker) Arena: ${label(last.summary)}`, hint, "arena.runs.focus");
    } else if (packs.all.length) {
      show("$(beaker) Arena", "Run Comparison", "arena-ls.runComparison");
    } else {
      item.hide();
    }
  };

  const events = [
    connection.onDidChangeState,
    jobs.onDidChange,
    packs.onDidChange,
    runs.onDidChangeTreeData,
  ];
  update();
  return vscode.Disposable.from(item, ...events.map((event) => event(update)));
}

function progressOf(job: Job): string {
  if (job.cancelling) return "cancelling";
  if (job.command !== "arena.run") return job.title;
  if (!job.plannedTrials) return "preparing";
  const agents = [...new Set(job.underWay.map((trial) => trial.agent))].join(", ");
  return `${job.endedTrials}/${job.plannedTrials}${agents ? ` · ${agents}` : ""}`;
}
