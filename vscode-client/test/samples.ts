/** A run of 6 packs, 4 agents and 3 repeats: 72 trials, of which agent `d` fails its own. */

import type { Forecast, Run, RunHeading } from "../src/protocol";

export const AGENTS = ["d", "c", "b", "a"];
export const RANKING = ["a", "b", "c", "d"];
export const TASKS = ["t1", "t2", "t3", "t4", "t5", "t6"];

export function run(changes: Partial<Run> = {}): Run {
  const trials = TASKS.flatMap((task) =>
    AGENTS.flatMap((agent) =>
      [1, 2, 3].map((repeat) => ({
        ...{
          task,
          agent,
          repeat,
          message: "",
          judges: [],
          changedFiles: [],
          suspiciousLines: [],
          caveats: [],
        },
        ...(agent === "d" ? { outcome: "failed", score: 10 } : { outcome: "passed", score: 90 }),
      })),
    ),
  );
  return {
    runId: "2",
    state: "complete",
    settings: { repeat: 3 },
    variants: AGENTS.map((agent) => ({ agent })),
    tasks: TASKS.map((task) => ({ task, title: task, ranking: RANKING, winner: "a" })),
    trials,
    caveats: [],
    ...changes,
  } as unknown as Run;
}

export function heading(changes: Partial<RunHeading> = {}, agents = RANKING): RunHeading {
  const trials = [{ agent: "a", repeat: 2, result: "passed · 90.0" }];
  const results = {
    brief: "a wins",
    standings: RANKING.map((agent) => ({ agent, result: `result of ${agent}` })),
  };
  return {
    ...results,
    uri: "file:///runs/2",
    runId: "2",
    title: "6 packs",
    createdAt: "2026-01-01T10:00:00+00:00",
    state: "complete",
    summary: "54 of 72 succeeded",
    headline: "a wins",
    conclusion: null,
    packs: { t1: "file:///t1.taskpack.yaml" },
    problem: null,
    actions: ["rerun"],
    extension: null,
    liveFigures: [],
    repeat: 3,
    maxCostUsd: null,
    plannedTrials: 72,
    endedTrials: 72,
    unjudgedTrials: 0,
    keptTrials: 0,
    stops: [],
    progress: "72 of 72 trials done",
    caveats: [],
    tasks: Object.fromEntries(TASKS.map((task) => [task, { ...results, agents, trials }])),
    ...changes,
  };
}

export function forecast(changes: Partial<Forecast> = {}): Forecast {
  const unknown = { costUsd: null, durationMs: null, smallestGap: null };
  const words = { plan: "A plan.", summary: "14 trials.", warnings: ["A warning."] };
  return { trials: 14, ...unknown, ...words, ...changes };
}
