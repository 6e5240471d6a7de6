/** The rows of the Runs view above a trial: run, conclusion, caveats, pack, agent. */

import * as vscode from "vscode";
import type {
  AgentResult,
  CaveatSummary,
  DamagedRunHeading,
  LiveFigure,
  Run,
  RunHeading,
  TaskRecord,
  Trial,
} from "../../protocol";
import { ACTION_MEANINGS, ACTION_TITLES, actionsOf, commandFor } from "../../runActions";
import { counted, moment, standingsTooltip, tooltip } from "../../text";
import { type TrialName, trialName } from "../../trials";
import { groupIcon, INFO_ICON, RUN_ICONS, SPINNER, WARNING_ICON } from "./icons";
import { FEW_TRIALS, Node, noteRow, TrialNode } from "./trialRows";

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** A run as it stands, with the trials that are at work. */
interface Shown {
  heading: RunHeading;
  run: Run;
  working: TrialName[];
}

export class RunNode extends Node {
  constructor(
    readonly heading: RunHeading | DamagedRunHeading,
    expanded: boolean,
    load: () => Promise<Run>,
    underWay: () => TrialName[],
  ) {
    super(heading.title, heading.problem ? None : expanded ? Expanded : Collapsed);
    // An id that changes with `expanded` folds the former newest run when another starts.
    this.id = `${heading.uri} ${expanded}`;
    if (heading.problem !== null) {
      this.iconPath = WARNING_ICON;
      this.description = "unreadable";
      this.tooltip = heading.problem;
      return;
    }
    const state = heading.state === "complete" ? "" : `${heading.state.replace("-", " ")} · `;
    // The time goes first, since a long title would leave the runs of one pack all alike.
    this.label = moment(heading.createdAt);
    this.description = state + heading.title;
    this.iconPath = RUN_ICONS[heading.state];
    this.tooltip = standingsTooltip(heading.title, heading, `Run ${heading.runId}`);
    this.contextValue = ["run", ...actionsOf(heading)].join(" ");
    this.children = async () => runRows({ heading, run: await load(), working: underWay() });
  }
}

/** The rows grow with the packs or the agents, and never with their product. */
function runRows(shown: Shown): Node[] {
  const { heading, run } = shown;
  const isSuite = run.tasks.length > 1;
  const rows = run.tasks.flatMap((task) =>
    isSuite ? taskRow(shown, task) : agentRows(shown, task),
  );
  if (run.state === "running") return [...heading.liveFigures.map(figureRow), ...rows];
  const { extension } = heading;
  const canResume = run.state !== "complete" && heading.actions.includes("resume");
  return [
    conclusionRow(heading),
    ...(canResume ? [actionRow(heading, "resume", heading.progress)] : []),
    ...(extension?.isAdvised
      ? [actionRow(heading, "extend", `to ${extension.repeat} repeats`)]
      : []),
    ...(heading.caveats.length ? [caveatsRow(heading.caveats)] : []),
    ...(isSuite ? heading.standings.map(standingRow) : []),
    ...rows,
  ];
}

function taskRow(shown: Shown, task: TaskRecord): Node {
  const { heading, run, working } = shown;
  const isOwn = (trial: TrialName) => trial.task === task.task;
  const glance = heading.tasks[task.task];
  const row = new Node(task.task, heading.plannedTrials <= FEW_TRIALS ? Expanded : Collapsed);
  row.id = JSON.stringify([heading.uri, task.task]);
  row.description = glance?.brief;
  row.tooltip = glance && standingsTooltip(task.title, glance);
  row.iconPath = working.some(isOwn) ? SPINNER : new vscode.ThemeIcon("checklist");
  row.children = () => agentRows(shown, task);
  if (!run.trials.some(isOwn) && !working.some(isOwn)) row.collapsibleState = None;
  return row;
}

/** With repeats, an agent's trials are folded under their count. */
function agentRows({ heading, run, working }: Shown, task: TaskRecord): Node[] {
  const isRepeated = run.settings.repeat > 1;
  const agents = heading.tasks[task.task]?.agents ?? [];
  return agents.flatMap((agent) => {
    const isOwn = (trial: TrialName) => trial.task === task.task && trial.agent === agent;
    const atWork = working.filter(isOwn);
    const isAtWork = (trial: Trial) => atWork.some(({ repeat }) => repeat === trial.repeat);
    const ended = run.trials.filter((trial) => isOwn(trial) && !isAtWork(trial));
    const rows = [
      ...ended.map((trial) => new TrialNode({ heading, run, trial })),
      ...atWork.map((trial) => workingRow(trialName(trial, isRepeated))),
    ];
    if (!isRepeated || !rows.length) return rows;
    const standing = heading.tasks[task.task]?.standings.find((each) => each.agent === agent);
    const isWinner = run.state !== "running" && task.winner === agent;
    const row = new Node(agent, Collapsed);
    row.id = JSON.stringify([heading.uri, task.task, agent]);
    row.description = [
      isWinner && "winner",
      ended.length && standing?.result,
      atWork.length && "working",
    ]
      .filter(Boolean)
      .join(" · ");
    row.tooltip = tooltip(agent, row.description);
    row.iconPath = atWork.length ? SPINNER : groupIcon(ended.map(({ outcome }) => outcome));
    row.children = () => rows;
    return [row];
  });
}

function standingRow({ agent, result }: AgentResult): Node {
  const row = noteRow(agent, new vscode.ThemeIcon("hubot"));
  row.description = result;
  row.tooltip = tooltip(agent, result);
  return row;
}

function actionRow({ uri }: RunHeading, action: "resume" | "extend", description: string): Node {
  const title = ACTION_TITLES[action];
  const row = noteRow(title, new vscode.ThemeIcon(action === "resume" ? "debug-continue" : "add"));
  row.description = description;
  row.tooltip = ACTION_MEANINGS[action];
  row.command = { command: commandFor(action), title, arguments: [uri] };
  return row;
}

/** A narrow side bar would cut the whole sentence off. */
function conclusionRow({ uri, headline, conclusion }: RunHeading): Node {
  const row = noteRow(headline, new vscode.ThemeIcon("law"));
  row.tooltip = tooltip(headline, conclusion ?? "");
  row.command = { command: "arena-ls.showReport", title: "Show Report", arguments: [uri] };
  return row;
}

function figureRow({ label, sentence }: LiveFigure): Node {
  const row = noteRow(label, new vscode.ThemeIcon("pulse"));
  row.tooltip = tooltip(label, sentence);
  return row;
}

function workingRow(name: string): Node {
  const row = new Node(name);
  row.iconPath = SPINNER;
  row.description = "working";
  row.command = { command: "arena-ls.showActivity", title: "Show Agent Activity" };
  return row;
}

function caveatsRow(caveats: CaveatSummary[]): Node {
  const important = caveats.filter(({ routine }) => !routine).map(({ title }) => title);
  const row = new Node(counted(caveats.length, "caveat"), Collapsed);
  row.iconPath = important.length ? WARNING_ICON : INFO_ICON;
  row.description = important.join(", ");
  row.children = () =>
    caveats.map(({ title, routine, messages }) => {
      const note = noteRow(title, routine ? INFO_ICON : WARNING_ICON);
      note.description = messages.join(" ");
      note.tooltip = tooltip(title, messages.join("\n"));
      return note;
    });
  return row;
}
