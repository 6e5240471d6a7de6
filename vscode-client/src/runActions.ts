/** Resume, Extend, Rerun and Rejudge, as every place that shows a run names them. */

import type { RunHeading } from "./protocol";

export type RunAction = RunHeading["actions"][number] | "extend";

export const ACTION_TITLES: Record<RunAction, string> = {
  resume: "Resume",
  extend: "Extend",
  rerun: "Rerun",
  rejudge: "Rejudge",
};

export const ACTION_MEANINGS: Record<RunAction, string> = {
  resume: "Run only the trials that are missing",
  extend: "Add repeats, and pay only for the new trials",
  rerun: "Run every trial again, from the stored packs and snapshots",
  rejudge: "Judge the stored patches with the packs as they are now. No agent is called",
};

/** Those that get a button. The palette extends other runs too. */
export function actionsOf({ actions, extension }: RunHeading): RunAction[] {
  return extension?.isAdvised ? ["extend", ...actions] : actions;
}

export function commandFor(action: RunAction): string {
  return `arena-ls.${action}Run`;
}

export function actionOf(serverCommand: string): RunAction | undefined {
  const name = serverCommand.replace(/^arena\./, "");
  return Object.hasOwn(ACTION_TITLES, name) ? (name as RunAction) : undefined;
}
