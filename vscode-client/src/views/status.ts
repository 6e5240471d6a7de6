/** The status bar item: the job under way, else the server's trouble, else the last run. */

import * as vscode from "vscode";
import type { Job, Jobs } from "../jobs";
import type { Packs } from "../packs";
import type { RunHeading } from "../protocol";
import { ACTION_TITLES, actionsOf, commandFor } from "../runActions";
import type { Connection } from "../server/connection";
import { label, moment, standingsTooltip, tooltip } from "../text";
import type { Runs } from "./runs/tree";

export function createStatusItem(
  connection: Connection,
  jobs: Jobs,
  packs: Packs,
  runs: Runs,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("arena.status", vscode.StatusBarAlignment.Left);
  item.name = "Arena";

  const show = (
    text: string,
    hint: vscode.MarkdownString | string,
    command: string | vscode.Command,
  ) => {
    item.text = text;
    item.tooltip = hint;
    item.command = command;
    item.show();
  };
  const update = () => {
    const job = jobs.active.at(-1);
    const last = runs.listed[0];
    const failed = connection.state === "failed";
    item.backgroundColor = failed
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    if (job) {
      const figures = (job.runFolder && runs.find(job.runFolder)?.liveFigures) || [];
      const text = [progressOf(job), ...figures.map((figure) => figure.label)].join(" · ");
      const sentences = figures.map((figure) => figure.sentence).join("\n");
      const hint = tooltip(job.title, sentences).appendMarkdown(
        "\n\n[Cancel](command:arena-ls.cancel)",
      );
      hint.isTrusted = { enabledCommands: ["arena-ls.cancel"] };
      show(`$(loading~spin) Arena: ${label(text)}`, hint, "arena-ls.showActivity");
    } else if (failed) {
      show(
        "$(debug-disconnect) Arena",
        "The server is not running. Click to start it.",
        "arena-ls.restartServer",
      );
    } else if (connection.state === "starting") {
      show("$(loading~spin) Arena", "The server is starting.", "arena-ls.showServerLog");
    } else if (last && last.problem === null) {
      show(`$(beaker) Arena: ${label(last.brief)}`, lastRunHint(last), lastRunCommand(last));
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

function lastRunHint(last: RunHeading): vscode.MarkdownString {
  const hint = standingsTooltip(
    last.conclusion ?? last.title,
    last,
    `${last.title}, ${moment(last.createdAt)}`,
  );
  // A link ends at the first bracket, which `encodeURIComponent` leaves alone.
  const argument = encodeURIComponent(JSON.stringify([last.uri]))
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
  const links = actionsOf(last).map(
    (action) => `[${ACTION_TITLES[action]}](command:${commandFor(action)}?${argument})`,
  );
  hint.isTrusted = { enabledCommands: actionsOf(last).map(commandFor) };
  return hint.appendMarkdown(`\n\n${links.join(" · ")}`);
}

/** An unfinished run waits for a decision. A finished one is there to be read. */
function lastRunCommand(last: RunHeading): string | vscode.Command {
  if (last.state === "complete" || last.state === "running") return "arena.runs.focus";
  return {
    command: "arena-ls.pickRunAction",
    title: "Resume, Rerun or Rejudge",
    arguments: [last],
  };
}

function progressOf(job: Job): string {
  if (job.cancelling) return "cancelling";
  if (!job.writesRun) return job.title;
  if (!job.plannedTrials) return "preparing";
  const agents = [...new Set(job.underWay.map((trial) => trial.agent))].join(", ");
  return `${job.endedTrials}/${job.plannedTrials}${agents ? ` · ${agents}` : ""}`;
}
