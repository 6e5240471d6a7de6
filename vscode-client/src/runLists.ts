/** What follows from the list of runs as it changes. It needs no editor. */

import type { RunHeading } from "./protocol";

export type RunState = RunHeading["state"];
export type SeenStates = Record<string, RunState>;

/** `folder` is a URI or a path. */
export function runIdOf(folder: string): string {
  return folder.split(/[\\/]/).filter(Boolean).at(-1) ?? folder;
}

/** The newest run that shares a pack with this one and has an ended trial, or else this one. */
export function latestLike(run: RunHeading, headings: RunHeading[]): RunHeading {
  const packs = Object.values(run.packs);
  const follows = (other: RunHeading) =>
    other.runId > run.runId &&
    other.endedTrials > 0 &&
    Object.values(other.packs).some((pack) => packs.includes(pack));
  return headings.find(follows) ?? run;
}

/**
 * A run that was interrupted since the last look. Of those never seen, only the newest counts.
 * One that a provider stopped is announced when its job ends.
 */
export function newlyInterrupted(headings: RunHeading[], seen: SeenStates): RunHeading | undefined {
  return headings.find(
    ({ runId, state, actions, stops }, index) =>
      state === "interrupted" &&
      !stops.length &&
      actions.includes("resume") &&
      (seen[runId] === "running" || (index === 0 && !seen[runId])),
  );
}
