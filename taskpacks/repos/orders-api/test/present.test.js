import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { presentOrder } from "../src/present.js";

test("lines keep their order", () => {
  const row = JSON.parse(readFileSync("data/order.json", "utf8"));
  const skus = presentOrder(row).lines.map((line) => line.sku);
  assert.deepEqual(skus, ["MUG-01", "TEA-07"]);
});
