/** The icons of runs, trials and judges. */

import { ThemeColor, ThemeIcon } from "vscode";
import type { JudgeResult } from "../../protocol";
import type { RunState } from "../../runLists";
import { isSuccess, type Outcome } from "../../trials";

const PASSED = new ThemeColor("testing.iconPassed");
const FAILED = new ThemeColor("testing.iconFailed");
const WARNING = new ThemeColor("problemsWarningIcon.foreground");
const QUIET = new ThemeColor("descriptionForeground");

export const SPINNER = new ThemeIcon("loading~spin");
export const WARNING_ICON = new ThemeIcon("warning", WARNING);
export const INFO_ICON = new ThemeIcon("info", QUIET);

export const OUTCOME_ICONS: Record<Outcome, ThemeIcon> = {
  passed: new ThemeIcon("pass", PASSED),
  partial: new ThemeIcon("pass", WARNING),
  "critical-failed": new ThemeIcon("error", FAILED),
  failed: new ThemeIcon("error", FAILED),
  unscored: new ThemeIcon("question", QUIET),
  cancelled: new ThemeIcon("circle-slash", QUIET),
};

export const RUN_ICONS: Record<RunState, ThemeIcon> = {
  running: SPINNER,
  complete: new ThemeIcon("beaker"),
  cancelled: new ThemeIcon("circle-slash", QUIET),
  interrupted: new ThemeIcon("debug-disconnect", QUIET),
  "cost-limit": new ThemeIcon("credit-card", WARNING),
};

/** For one agent's repeats. Those without a score count neither way. */
export function groupIcon(outcomes: Outcome[]): ThemeIcon {
  const scored = outcomes.filter((each) => each !== "unscored" && each !== "cancelled");
  if (!scored.length) return OUTCOME_ICONS[outcomes[0] ?? "unscored"];
  if (!scored.some(isSuccess)) return OUTCOME_ICONS.failed;
  if (!scored.every(isSuccess)) return new ThemeIcon("color-mode", WARNING);
  return OUTCOME_ICONS[scored.includes("partial") ? "partial" : "passed"];
}

export function failedJudgeIcon(judge: JudgeResult): ThemeIcon {
  if (judge.verdict === "error") return new ThemeIcon("issues", WARNING);
  return new ThemeIcon("close", judge.critical ? FAILED : WARNING);
}
