import assert from "node:assert/strict";
import test from "node:test";

import { presentOrder } from "../src/present.js";

const row = {
  id: 7,
  state: "N",
  placed_at: 1735689599,
  customer: { name: "Jo Park", email: "jo@example.com", credit_hold: true },
  lines: [],
};
const respond = (changes) => JSON.parse(JSON.stringify(presentOrder({ ...row, ...changes })));

test("an order that has not shipped", () => {
  assert.deepEqual(respond({}), {
    id: "7",
    status: "new",
    placedAt: "2024-12-31T23:59:59Z",
    shippedAt: null,
    customer: { name: "Jo Park", email: "jo@example.com" },
    lines: [],
    totalCents: 0,
  });
});

test("every state has its status", () => {
  const statuses = ["N", "S", "X"].map((state) => respond({ state }).status);
  assert.deepEqual(statuses, ["new", "shipped", "cancelled"]);
});

test("the time of shipping", () => {
  assert.equal(respond({ state: "S", shipped_at: 1735776000 }).shippedAt, "2025-01-02T00:00:00Z");
});

test("prices are exact to the cent", () => {
  const lines = [
    { sku: "A", quantity: 3, price: "19.99" },
    { sku: "B", quantity: 1, price: "0.07" },
  ];
  const order = respond({ lines });
  assert.deepEqual(order.lines, [
    { sku: "A", quantity: 3, unitCents: 1999 },
    { sku: "B", quantity: 1, unitCents: 7 },
  ]);
  assert.equal(order.totalCents, 6004);
});
