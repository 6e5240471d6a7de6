/** Reading a trial's record. */

import type { JudgeResult, Trial } from "./protocol";

export type Outcome = Trial["outcome"];
export type TrialName = Pick<Trial, "task" | "agent" | "repeat">;

export function isSuccess(outcome: Outcome): boolean {
  return outcome === "passed" || outcome === "partial";
}

export function isFailure(judge: JudgeResult): boolean {
  return judge.verdict === "failed" || judge.verdict === "error";
}

export function trialName(trial: { agent: string; repeat: number }, repeated: boolean): string {
  return repeated ? `${trial.agent} #${trial.repeat}` : trial.agent;
}
