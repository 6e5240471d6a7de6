import assert from "node:assert/strict";
import { test } from "node:test";
import { ResponseError } from "vscode-languageclient/node";
import { confirmPlan, type Plan, revisionsOfComparison } from "../src/commands/plans";
import { forecast } from "./samples";
import { CancellationError, screen } from "./vscode";

const forecastOf = async (plan: Plan) => forecast({ plan: JSON.stringify(plan) });
const revisions = revisionsOfComparison("Title", ["large", "small"]);

function confirm(answers: (string | undefined)[], forecaster = forecastOf) {
  Object.assign(screen, { answers, dialogs: [], refusals: [] });
  return confirmPlan("Start?", { repeat: 10, untilDecided: true }, forecaster, revisions);
}

test("a plan starts only once its forecast is agreed to", async () => {
  await assert.rejects(confirm([]), CancellationError);
  assert.match(screen.dialogs[0] ?? "", /^Start\?\n.*\n\n14 trials\.\n\nA warning\.$/);
});

test("each change is forecast anew, and a dismissed one changes nothing", async () => {
  const change = "Change Plan...";
  const plan = await confirm([
    ...[change, "Cost limit", "lots", "0", "$2.50"],
    ...[change, "Baseline and margin", "Is another as good as a baseline?", "large", "0.1", "15"],
    ...[change, "Repeats", "2.5", undefined, "Start"],
  ]);
  const wanted = { repeat: 10, untilDecided: true, maxCostUsd: 2.5, baseline: "large" };
  assert.deepEqual(plan, { ...wanted, margin: 0.15 });
  assert.deepEqual(screen.refusals, ["lots", "0", "0.1", "2.5"]);
  assert.ok(screen.dialogs.at(-1)?.includes(JSON.stringify(plan)));
});

test("a run that has spent its limit asks for a higher one", async () => {
  const spent = new ResponseError(1, "Spent.", { remedy: { action: "raise-cost-limit" } });
  const plan = await confirm(["4", "9", "Start"], (plan) =>
    (plan.maxCostUsd ?? 0) > 5 ? forecastOf(plan) : Promise.reject(spent),
  );
  assert.equal(plan.maxCostUsd, 9);
});
