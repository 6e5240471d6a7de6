import assert from "node:assert/strict";
import test from "node:test";

import { Cache } from "../src/cache.js";

function afterOverflow(touch) {
  const cache = new Cache({ capacity: 2 });
  cache.set("a", 1);
  cache.set("b", 2);
  touch(cache);
  cache.set("c", 3);
  return ["a", "b", "c"].filter((key) => cache.has(key));
}

test("get counts as a use", () => {
  assert.deepEqual(afterOverflow((cache) => cache.get("a")), ["a", "c"]);
});

test("has does not count as a use", () => {
  assert.deepEqual(afterOverflow((cache) => cache.has("a")), ["b", "c"]);
});
