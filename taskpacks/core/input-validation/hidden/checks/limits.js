import assert from "node:assert/strict";
import test from "node:test";

import { invalidFields } from "../src/validate.js";

const request = { name: "Okafor", guests: 4, date: "2031-05-17" };

function check(field, { valid, invalid }) {
  for (const value of [...valid, ...invalid]) {
    const expected = valid.includes(value) ? [] : [field];
    const verdict = valid.includes(value) ? "valid" : "invalid";
    const message = `${field} ${JSON.stringify(value)} is ${verdict}`;
    assert.deepEqual(invalidFields({ ...request, [field]: value }), expected, message);
  }
}

test("name keeps its limits", () => {
  check("name", {
    valid: ["O", "x".repeat(60), ` ${"x".repeat(60)} `],
    invalid: ["", "   ", "x".repeat(61), 7, ["Okafor"], null, undefined],
  });
});

test("guests keeps its limits", () => {
  check("guests", { valid: [1, 12], invalid: [0, 13, 2.5, "4", true, null, undefined] });
});

test("date is a day of the calendar", () => {
  check("date", {
    valid: ["2032-02-29", "2031-12-31"],
    invalid: ["2031-02-29", "2031-04-31", "2031-13-01", "2031-00-10"],
  });
});

test("date has one form", () => {
  check("date", {
    valid: [],
    invalid: ["2031-5-7", "2031-05", "2031-05-17T19:00", ["2031-05-17"], 2031, null, undefined],
  });
  check("date", { valid: [], invalid: ["+012031-05-17"] });
});

test("note keeps its limits", () => {
  check("note", { valid: [undefined, "", "x".repeat(200)], invalid: ["x".repeat(201), 0, null] });
});

test("what is not an object has no fields", () => {
  for (const other of [null, 7, "Okafor", []]) {
    assert.deepEqual(invalidFields(other), ["name", "guests", "date"]);
  }
});
