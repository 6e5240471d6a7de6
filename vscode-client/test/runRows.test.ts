import assert from "node:assert/strict";
import { test } from "node:test";
import type { ThemeIcon } from "vscode";
import { RunNode } from "../src/views/runs/groupRows";
import { groupIcon } from "../src/views/runs/icons";
import type { Node } from "../src/views/runs/trialRows";
import { AGENTS, heading, RANKING, run, TASKS } from "./samples";
import { TreeItemCollapsibleState } from "./vscode";

const labels = (rows: Node[]) => rows.map((row) => row.label);
const under = async (rows: Node[]) => (await Promise.all(rows.map((row) => row.children()))).flat();

test("72 trials are folded under their packs and agents", async () => {
  const top = await under([
    new RunNode(
      heading(),
      true,
      async () => run(),
      () => [],
    ),
  ]);
  assert.deepEqual(labels(top), ["a wins", ...RANKING, ...TASKS]);
  assert.ok(top.every((row) => row.collapsibleState !== TreeItemCollapsibleState.Expanded));

  const agents = await under(top);
  assert.deepEqual(
    labels(agents),
    TASKS.flatMap(() => RANKING),
  );
  assert.deepEqual(
    agents.slice(0, 2).map((row) => row.description),
    ["winner · result of a", "result of b"],
  );
  assert.equal((agents[3]?.iconPath as ThemeIcon | undefined)?.id, "error");

  const trials = await under(agents);
  assert.equal(new Set(trials.map((row) => row.id)).size, 72);
  assert.deepEqual(labels(trials.slice(0, 4)), ["a #1", "a #2", "a #3", "b #1"]);
  assert.deepEqual(
    trials.slice(0, 2).map((row) => row.description),
    ["passed", "passed · 90.0"],
  );
});

test("a run under way shows the server's order, its trials at work, and no winner", async () => {
  const state = "running";
  const working = [{ task: "t1", agent: "d", repeat: 3 }];
  const top = await under([
    new RunNode(
      heading({ state }, AGENTS),
      true,
      async () => run({ state }),
      () => working,
    ),
  ]);
  assert.deepEqual(labels(top), TASKS);

  const agents = await under(top.slice(0, 1));
  assert.deepEqual(labels(agents), AGENTS);
  assert.equal(agents[3]?.description, "result of a");
  const trials = await under(agents.slice(0, 1));
  assert.deepEqual(
    trials.map((row) => row.description),
    ["failed", "failed", "working"],
  );
});

test("an unscored repeat counts neither for nor against an agent's icon", () => {
  assert.equal(groupIcon(["passed", "unscored"]).id, "pass");
  assert.equal(groupIcon(["passed", "failed"]).id, "color-mode");
  assert.equal(groupIcon(["unscored", "cancelled"]).id, "question");
});
