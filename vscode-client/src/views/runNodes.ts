/** The rows of the Runs view: run, pack, trial, failed judge, evidence, changed file, caveat. */

import { posix } from "node:path";
import * as vscode from "vscode";
import type { RunHeading, TrialKey, TrialName } from "../protocol";
import {
  type Caveat,
  type Evidence,
  isFailure,
  type JudgeResult,
  type Run,
  type Task,
  type Trial,
  trialName,
} from "../records";
import { counted, moment, tooltip } from "../text";
import {
  failedJudgeIcon,
  INFO_ICON,
  OUTCOME_ICONS,
  RUN_ICONS,
  SPINNER,
  WARNING_ICON,
} from "./icons";

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** A trial, with what commands need to ask the server about it. */
export interface TrialPlace {
  heading: RunHeading;
  run: Run;
  trial: Trial;
}

export function trialKey({ heading, trial }: TrialPlace): TrialKey {
  return { run: heading.uri, task: trial.task, agent: trial.agent, repeat: trial.repeat };
}

export function nameOf({ run, trial }: TrialPlace): string {
  return trialName(trial, run.settings.repeat > 1);
}

export class Node extends vscode.TreeItem {
  children: () => Node[] | Promise<Node[]> = () => [];
}

export class RunNode extends Node {
  constructor(
    readonly heading: RunHeading,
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
    this.tooltip = tooltip(heading.title, `${heading.summary}\nRun ${heading.runId}`);
    this.contextValue = "run";
    this.children = async () => runRows(heading, await load(), underWay());
  }
}

function runRows(heading: RunHeading, run: Run, underWay: TrialName[]): Node[] {
  const trialRows = (task: Task) => {
    const rank = (trial: Trial) => task.ranking.indexOf(trial.agent);
    const ended = run.trials
      .filter((trial) => trial.task === task.task)
      .sort((a, b) => rank(a) - rank(b) || a.repeat - b.repeat);
    const working = underWay
      .filter((key) => key.task === task.task)
      .filter((key) => !ended.some((t) => t.agent === key.agent && t.repeat === key.repeat));
    return [
      ...ended.map((trial) => new TrialNode({ heading, run, trial }, task)),
      ...working.map((key) => workingRow(trialName(key, run.settings.repeat > 1))),
    ];
  };
  const taskRow = (task: Task) => {
    const row = new Node(task.title, Expanded);
    row.description = task.task;
    row.iconPath = new vscode.ThemeIcon("checklist");
    row.children = () => trialRows(task);
    return row;
  };
  const rows = run.tasks.length === 1 ? run.tasks.flatMap(trialRows) : run.tasks.map(taskRow);
  if (run.state === "running") return rows;
  return [
    conclusionRow(heading),
    ...(run.caveats.length ? [caveatsRow(run.caveats)] : []),
    ...rows,
  ];
}

/** A narrow side bar would cut the whole sentence off before its "No winner". */
function conclusionRow({ headline, conclusion }: RunHeading): Node {
  const row = noteRow(headline, new vscode.ThemeIcon("law"));
  row.tooltip = tooltip(headline, conclusion ?? "");
  return row;
}

function workingRow(name: string): Node {
  const row = new Node(name);
  row.iconPath = SPINNER;
  row.description = "working";
  row.command = { command: "arena-ls.showActivity", title: "Show Agent Activity" };
  return row;
}

export class TrialNode extends Node {
  constructor(
    readonly place: TrialPlace,
    task: Task,
  ) {
    const { heading, run, trial } = place;
    const failures = trial.judges.filter(isFailure);
    const empty = !failures.length && !trial.changedFiles.length && !trial.message;
    const planned = run.tasks.length * run.variants.length * run.settings.repeat;
    const open = failures.length > 0 && planned <= 4;
    super(nameOf(place), empty ? None : open ? Expanded : Collapsed);
    this.id = JSON.stringify([heading.uri, trial.task, trial.agent, trial.repeat]);
    this.iconPath = OUTCOME_ICONS[trial.outcome];
    // A score depends on its rivals, so it is held back until they have all ended.
    const settled = run.state !== "running";
    this.description = [
      trial.outcome,
      settled && trial.score?.toFixed(1),
      settled && task.winner === trial.agent && "winner",
    ]
      .filter(Boolean)
      .join(" · ");
    const notes = [trial.message, ...trial.caveats.map((caveat) => caveat.message)];
    this.tooltip = tooltip(`${nameOf(place)}: ${this.description}`, notes.join("\n").trim());
    this.contextValue = trial.changedFiles.length ? "patch" : "trial";
    this.children = () => [
      ...(trial.message ? [noteRow(trial.message, WARNING_ICON)] : []),
      ...failures.map((judge) => new JudgeNode(place, judge)),
      ...trial.changedFiles.map((path) => new FileNode(place, path)),
    ];
  }
}

export class JudgeNode extends Node {
  constructor(
    readonly place: TrialPlace,
    readonly judge: JudgeResult,
  ) {
    const open = judge.evidence.length <= 5 ? Expanded : Collapsed;
    super(judge.label, judge.evidence.length ? open : None);
    this.description = judge.message;
    this.iconPath = failedJudgeIcon(judge);
    this.tooltip = tooltip(judge.label, [judge.message, judge.remedy ?? ""].join("\n").trim());
    this.contextValue = "judge";
    if (!judge.evidence.length) {
      this.command = { command: "arena-ls.goToJudge", title: "Go to Judge", arguments: [this] };
    }
    this.children = () => judge.evidence.map((evidence) => new EvidenceNode(place, evidence));
  }
}

const EVIDENCE_ICONS: Record<Evidence["kind"], string> = {
  test: "beaker",
  lint: "lightbulb",
  diff: "diff",
  value: "json",
  file: "search",
  output: "output",
};

export class EvidenceNode extends Node {
  constructor(
    readonly place: TrialPlace,
    readonly evidence: Evidence,
  ) {
    const { kind, message, detail, path, line } = evidence;
    const at = line ? `:${line}` : "";
    // A test's id starts with its file, which would fill a narrow side bar.
    super(path ? message.replace(`${path}::`, "") : message);
    this.description = path ? posix.basename(path) + at : undefined;
    this.iconPath = new vscode.ThemeIcon(EVIDENCE_ICONS[kind] ?? "info");
    this.tooltip = tooltip(path ? path + at : message, path ? message : "", detail);
    this.command = { command: "arena-ls.openEvidence", title: "Open", arguments: [this] };
  }
}

export class FileNode extends Node {
  constructor(
    readonly place: TrialPlace,
    readonly path: string,
  ) {
    super(posix.basename(path));
    const folder = posix.dirname(path);
    const setAside = place.trial.protectedEdits.includes(path);
    this.description = [folder !== "." && folder, setAside && "protected"]
      .filter(Boolean)
      .join(" · ");
    this.tooltip = setAside ? `${path}\nProtected: this edit was left out of judging.` : path;
    this.resourceUri = vscode.Uri.from({ scheme: "arena-row", path: `/${path}` });
    this.iconPath = vscode.ThemeIcon.File;
    this.contextValue = "file";
    this.command = { command: "arena-ls.openDiff", title: "Open Changes", arguments: [this] };
  }
}

/** One row for each code, though a caveat may be repeated for every agent. */
function caveatsRow(caveats: Caveat[]): Node {
  const codes = (some: Caveat[]) => [...new Set(some.map((caveat) => caveat.code))];
  const weighty = codes(caveats.filter((caveat) => !caveat.routine));
  const row = new Node(counted(codes(caveats).length, "caveat"), Collapsed);
  row.iconPath = weighty.length ? WARNING_ICON : INFO_ICON;
  row.description = weighty.join(", ");
  row.children = () =>
    codes(caveats).map((code) => {
      const messages = caveats.filter((each) => each.code === code).map((each) => each.message);
      const note = noteRow(code, weighty.includes(code) ? WARNING_ICON : INFO_ICON);
      note.description = messages.join(" ");
      note.tooltip = tooltip(code, messages.join("\n"));
      return note;
    });
  return row;
}

export function noteRow(text: string, icon: vscode.ThemeIcon): Node {
  const row = new Node(text);
  row.iconPath = icon;
  row.tooltip = text;
  return row;
}
