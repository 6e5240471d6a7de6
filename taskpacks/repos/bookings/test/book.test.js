import assert from "node:assert/strict";
import test from "node:test";

import { book } from "../src/book.js";

const request = { name: "Okafor", guests: 4, date: "2031-05-17" };

test("a valid request is booked", () => {
  assert.deepEqual(book([], request), { status: 201, body: { id: 1 } });
});

test("a coach party is turned away", () => {
  assert.deepEqual(book([], { ...request, guests: 40 }).body, { invalid: ["guests"] });
});

test("a table for nobody is turned away", () => {
  assert.deepEqual(book([], { ...request, guests: 0 }).body, { invalid: ["guests"] });
});
