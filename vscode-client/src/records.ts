/** The parts of a run record that the editor shows. The whole is in schemas/. */

export type Verdict = "passed" | "failed" | "skipped" | "error";
export type Outcome =
  "passed" | "partial" | "critical-failed" | "failed" | "unscored" | "cancelled";
export type RunState = "running" | "complete" | "cancelled" | "interrupted" | "cost-limit";

export interface Evidence {
  kind: "test" | "lint" | "diff" | "value" | "file" | "output";
  message: string;
  detail: string;
  path: string | null;
  line: number | null;
  column: number | null;
}

export interface JudgeResult {
  id: string;
  label: string;
  verdict: Verdict;
  critical: boolean;
  message: string;
  remedy: string | null;
  evidence: Evidence[];
  durationMs: number;
}

export interface Caveat {
  code: string;
  message: string;
  routine: boolean;
}

export interface Trial {
  task: string;
  agent: string;
  repeat: number;
  outcome: Outcome;
  message: string;
  score: number | null;
  judges: JudgeResult[];
  changedFiles: string[];
  protectedEdits: string[];
  caveats: Caveat[];
}

export interface Task {
  task: string;
  title: string;
  ranking: string[];
  winner: string | null;
}

export interface Run {
  runId: string;
  state: RunState;
  settings: { repeat: number };
  tasks: Task[];
  variants: { agent: string }[];
  trials: Trial[];
  caveats: Caveat[];
}

export function isSuccess(outcome: Outcome): boolean {
  return outcome === "passed" || outcome === "partial";
}

export function isFailure(judge: JudgeResult): boolean {
  return judge.verdict === "failed" || judge.verdict === "error";
}

export function trialName(trial: { agent: string; repeat: number }, repeated: boolean): string {
  return repeated ? `${trial.agent} #${trial.repeat}` : trial.agent;
}
