/** The rows of the Runs view from a trial down: failed judge, evidence, changed file. */

import { posix } from "node:path";
import * as vscode from "vscode";
import type {
  Evidence,
  JudgeResult,
  Run,
  RunHeading,
  SuspiciousLine,
  Trial,
  TrialFilesArguments,
} from "../../protocol";
import { tooltip } from "../../text";
import { isFailure, trialName } from "../../trials";
import { failedJudgeIcon, OUTCOME_ICONS, WARNING_ICON } from "./icons";

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** Up to this many, a run's failures are unfolded. */
export const FEW_TRIALS = 4;

/** A trial, with what commands need to ask the server about it. */
export interface TrialPlace {
  heading: RunHeading;
  run: Run;
  trial: Trial;
}

export function trialKey({ heading, trial }: TrialPlace): Omit<TrialFilesArguments, "paths"> {
  return { run: heading.uri, task: trial.task, agent: trial.agent, repeat: trial.repeat };
}

export function nameOf({ run, trial }: TrialPlace): string {
  return trialName(trial, run.settings.repeat > 1);
}

export class Node extends vscode.TreeItem {
  children: () => Node[] | Promise<Node[]> = () => [];
}

export class TrialNode extends Node {
  constructor(readonly place: TrialPlace) {
    const { heading, trial } = place;
    const failures = trial.judges.filter(isFailure);
    const empty = !failures.length && !trial.changedFiles.length && !trial.message;
    const open = failures.length > 0 && heading.plannedTrials <= FEW_TRIALS;
    super(nameOf(place), empty ? None : open ? Expanded : Collapsed);
    this.id = JSON.stringify([heading.uri, trial.task, trial.agent, trial.repeat]);
    this.iconPath = OUTCOME_ICONS[trial.outcome];
    const summary = heading.tasks[trial.task]?.trials.find(
      ({ agent, repeat }) => agent === trial.agent && repeat === trial.repeat,
    );
    // The heading may have been read just before the trial ended.
    const marked = trial.mark ? ` · marked ${trial.mark}` : "";
    this.description = (summary?.result ?? trial.outcome) + marked;
    const notes = [trial.message, ...trial.caveats.map((caveat) => caveat.message)];
    this.tooltip = tooltip(`${nameOf(place)}: ${this.description}`, notes.join("\n").trim());
    this.contextValue = trial.changedFiles.length ? "patch" : "trial";
    this.children = () => [
      ...(trial.message ? [noteRow(trial.message, WARNING_ICON)] : []),
      ...failures.map((judge) => new JudgeNode(place, judge)),
      ...trial.suspiciousLines.map((line) => suspicionRow(place, line)),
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

function suspicionRow(place: TrialPlace, { path, line, text, reason }: SuspiciousLine): Node {
  const evidence: Evidence = {
    kind: "file",
    message: reason,
    detail: text,
    path,
    line,
    column: null,
  };
  const row = new EvidenceNode(place, evidence);
  row.iconPath = WARNING_ICON;
  return row;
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

export function noteRow(text: string, icon: vscode.ThemeIcon): Node {
  const row = new Node(text);
  row.iconPath = icon;
  row.tooltip = text;
  return row;
}
