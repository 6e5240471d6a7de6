/** What the server adds to the Language Server Protocol. docs/editors.md is the reference. */

import type { Range } from "vscode-languageclient/node";
import type { JudgeResult, Run, RunState, Trial, Verdict } from "./records";
import type { RunAction } from "./runActions";

export interface JudgeInfo {
  id: string;
  label: string;
  type: string | null;
  range: Range;
  fingerprint: string | null;
}

export interface PackInfo {
  uri: string;
  id: string | null;
  title: string;
  problem: string | null;
  judges: JudgeInfo[];
  lastRun: string | null;
  /** The judges whose last result no longer holds, by the command that gave it. */
  stale: Record<"run" | "prove" | "judge", string[]>;
}

export interface Preflight {
  state: "ready" | "unverified" | "missing" | "blocked";
  message: string;
  nextStep: string | null;
  version: string | null;
}

export interface AgentInfo {
  name: string;
  adapter: string;
  tier: "supported" | "experimental" | "scripted" | "custom" | "blocked";
  description: string;
  configured: boolean;
  preflight: Preflight | null;
}

export interface AdapterInfo {
  name: string;
  tier: string;
  description: string;
  keys: string[];
}

export interface RunHeading extends Glance {
  uri: string;
  runId: string;
  title: string;
  createdAt: string;
  state: RunState;
  summary: string;
  headline: string;
  conclusion: string | null;
  packs: Record<string, string>;
  problem: string | null;
  actions: RunAction[];
  endedTrials: number;
  plannedTrials: number;
  unjudgedTrials: number;
  tasks: Record<string, Glance>;
}

/** How the agents did in a run, or in one of its tasks. */
export interface Glance {
  brief: string;
  standings: { agent: string; result: string }[];
}

export interface LastResults {
  uri: string;
  runId: string;
  createdAt: string;
  state: RunState;
  endedTrials: number;
  judges: { id: string; state: Verdict; message: string }[];
  failures: string[];
}

export interface TrialName {
  task: string;
  agent: string;
  repeat: number;
}

export interface TrialKey extends TrialName {
  run: string;
}

/** A side is null where the file does not exist. */
export interface FileVersions {
  path: string;
  before: string | null;
  after: string | null;
}

export type Include = "judged" | "new-tests" | "all";

export interface PatchResult {
  message: string;
  unjudged: string[];
  newTests: string[];
}

export interface PatchPreview extends PatchResult {
  digest: string;
  files: (FileVersions & {
    uri: string;
    merged: boolean;
    described: { before: string; after: string } | null;
  })[];
}

export interface Proof {
  task: string;
  proven: boolean;
  problems: string[];
  judges: { id: string; before: Verdict; after: Verdict | null; worth: string | null }[];
  reference: JudgeResult[];
}

export type PackSource =
  { commit: string } | { goal: string; expect: string[] } | { template: string };

export interface Choice {
  uris: string[];
  agents: string[];
  repeat: number;
  repo?: string;
}

/** Each command's argument and answer. */
export interface Commands {
  "arena.run": [Choice & { cluster?: string }, Run];
  "arena.resume": [{ run: string; redoUnscored?: boolean; maxCostUsd?: number }, Run];
  "arena.rerun": [{ run: string }, Run];
  "arena.rejudge": [{ run: string }, Run];
  "arena.lastResults": [{ uris: string[] }, { packs: LastResults[] }];
  "arena.prove": [{ uri: string }, Proof];
  "arena.judge": [{ uri: string; id?: string }, { judges: JudgeResult[] }];
  "arena.cancel": [{ job?: string }, unknown];
  "arena.clearResults": [{ uri?: string }, unknown];
  "arena.listPacks": [{ uri?: string }, { packs: PackInfo[] }];
  "arena.findJudge": [{ run: string; task: string; id: string }, { uri: string; range: Range }];
  "arena.listAgents": [
    { uri?: string; preflight?: "none" | "trusted" | "all" },
    { agents: AgentInfo[]; adapters: AdapterInfo[] },
  ];
  "arena.addVariant": [
    { uri: string; name: string; fields: Record<string, string> },
    { uri: string; line: number },
  ];
  "arena.listRuns": [{ limit?: number }, { runs: RunHeading[]; total: number; folders: string[] }];
  "arena.getRun": [{ run: string }, Run];
  "arena.trialFiles": [
    TrialKey & { paths?: string[] },
    { files: (FileVersions & { judged: string | null; kept: boolean })[] },
  ];
  "arena.reportPage": [{ run: string; nonce: string }, { html: string }];
  "arena.historyPage": [{ uri?: string; nonce: string }, { html: string }];
  "arena.previewPatch": [TrialKey & { include?: Include }, PatchPreview];
  "arena.applyPatch": [TrialKey & { digest: string; include?: Include }, PatchResult];
  "arena.listTemplates": [object, { templates: { name: string; description: string }[] }];
  "arena.listCommits": [{ uri: string }, { commits: { commit: string; subject: string }[] }];
  "arena.newPack": [
    PackSource & { uri: string; testCommand?: string },
    { uri: string; summary: string; warnings: string[] },
  ];
  "arena.checkNewPack": [
    { uri: string; commit?: string; expect?: string[]; testCommand?: string },
    { problem: string | null; expect: string[] },
  ];
  "arena.checkVariant": [
    { uri: string; name?: string; fields: Record<string, string> },
    { problem: string | null },
  ];
  "arena.createDemo": [{ uri: string }, { uri: string; agents: string[] }];
}

export interface Activity {
  kind: "message" | "reasoning" | "tool-call" | "tool-result" | "usage" | "error";
  text?: string;
  tool?: string;
  arguments?: Record<string, unknown>;
}

export type RunEvent = { job: string; uris: string[] } & (
  | { kind: "jobStarted"; title: string }
  | { kind: "stage" | "notice"; message: string }
  | { kind: "runStarted"; run: string; plannedTrials: number }
  | ({ kind: "trialStarted" } & TrialName)
  | ({ kind: "agentActed"; event: Activity } & TrialName)
  | ({ kind: "trialEnded"; trial: Trial } & TrialName)
  | { kind: "jobEnded"; state: "done" | "cancelled" | "failed" }
);
