import assert from "node:assert/strict";
import { test } from "node:test";
import { describeNetwork, type NetworkCheck, pickNetwork } from "../src/commands/network";
import { confirmPlan, type Plan } from "../src/commands/plans";
import { forecast } from "./samples";
import { screen } from "./vscode";

const offer = { obstacle: null, risk: "It may fetch the fix.", allowedHosts: [] };
const check: NetworkCheck = async ({ allowedHosts = [] }) => {
  if (allowedHosts.some((host) => host.includes("/"))) throw new Error("Not a URL.");
  return { ...offer, allowedHosts: allowedHosts.map((host) => host.toLowerCase()) };
};

function confirm(proposed: Plan, ...answers: string[]) {
  Object.assign(screen, { answers, dialogs: [], refusals: [] });
  const revisions = { Network: (plan: Plan) => pickNetwork("Title", plan, check) };
  return confirmPlan("Start?", proposed, async () => forecast(), revisions, true);
}

test("one click seals a plan, which is then shown again", async () => {
  const plan = await confirm({ repeat: 1 }, "Seal Network", "Start");
  assert.deepEqual([plan, screen.dialogs.length], [{ repeat: 1, network: "sealed" }, 2]);
});

test("allowed hosts are checked by the server, and go when the network is opened", async () => {
  const change = ["Change Plan...", "Network"];
  const hosts = ["https://a.test", "A.test, b.test"];
  const sealed = await confirm({ repeat: 1 }, ...change, "Sealed", ...hosts, "Start");
  assert.deepEqual(sealed.allowedHosts, ["a.test", "b.test"]);
  assert.deepEqual(screen.refusals, ["https://a.test"]);
  assert.equal(JSON.stringify(await confirm(sealed, ...change, "Open", "Start")), '{"repeat":1}');
});

test("the confirmation says what an open network risks, or whom a sealed one allows", () => {
  assert.deepEqual(describeNetwork({}, offer).warnings, [offer.risk]);
  assert.deepEqual(describeNetwork({ network: "sealed", allowedHosts: ["a.test"] }, offer), {
    notes: ["The network is sealed. Agents reach only their model, a.test."],
    warnings: [],
  });
  const { notes, warnings } = describeNetwork({ network: "sealed" }, { ...offer, obstacle: "No." });
  assert.deepEqual(notes, []);
  assert.match(warnings[0] ?? "", /cannot be sealed here\. No\./);
});
