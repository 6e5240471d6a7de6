import assert from "node:assert/strict";
import { test } from "node:test";
import { devcontainerStep } from "../src/commands/devcontainers";
import type { DevcontainerInfo } from "../src/protocol";
import type { Connection } from "../src/server/connection";

function stepFor(devcontainers: DevcontainerInfo[]) {
  const connection = { request: async () => ({ devcontainers }) };
  return devcontainerStep(connection as unknown as Connection, "file:///shop");
}

test("a repository with no devcontainer is asked nothing", async () => {
  assert.equal(await stepFor([]), undefined);
});

test("a devcontainer that cannot be used comes after this machine, with the reason", async () => {
  const step = await stepFor([
    { path: "gpu.json", problem: "It has runArgs." },
    { path: "plain.json", problem: null },
  ]);
  assert.deepEqual(
    step?.items.map(({ value }) => value),
    ["plain.json", "", "gpu.json"],
  );
  assert.equal(step?.items[2]?.detail, "It has runArgs.");
});
