import { ThemeColor, ThemeIcon } from "vscode";
import type { JudgeResult, Outcome, RunState } from "../records";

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

export function failedJudgeIcon(judge: JudgeResult): ThemeIcon {
  if (judge.verdict === "error") return new ThemeIcon("issues", WARNING);
  return new ThemeIcon("close", judge.critical ? FAILED : WARNING);
}
