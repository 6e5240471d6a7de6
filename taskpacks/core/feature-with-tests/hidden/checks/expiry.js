import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Cache } from "../src/cache.js";

function cacheWithClock() {
  const clock = { time: 5000 };
  return [new Cache({ capacity: 2, now: () => clock.time }), clock];
}

for (const [member, look, alive, gone] of [
  ["get", (cache) => cache.get("a"), 1, undefined],
  ["has", (cache) => cache.has("a"), true, false],
  ["size", (cache) => cache.size, 1, 0],
]) {
  test(`${member} sees an entry until exactly its time`, () => {
    const [cache, clock] = cacheWithClock();
    cache.set("a", 1, { ttlMs: 100 });
    clock.time += 99;
    assert.equal(look(cache), alive);
    clock.time += 1;
    assert.equal(look(cache), gone);
  });
}

test("setting a key again replaces its lifetime", () => {
  const [cache, clock] = cacheWithClock();
  cache.set("a", 1, { ttlMs: 100 });
  cache.set("b", 1, { ttlMs: 100 });
  clock.time += 50;
  cache.set("a", 2);
  cache.set("b", 2, { ttlMs: 100 });
  clock.time += 99;
  assert.equal(cache.get("b"), 2);
  clock.time += 1e12;
  assert.deepEqual([cache.get("a"), cache.get("b")], [2, undefined]);
});

test("an expired entry makes room before a live one is dropped", () => {
  const [cache, clock] = cacheWithClock();
  cache.set("old", 1);
  cache.set("brief", 2, { ttlMs: 10 });
  clock.time += 10;
  cache.set("new", 3);
  assert.deepEqual([cache.get("old"), cache.get("new")], [1, 3]);
});

test("a bad lifetime is a RangeError and changes nothing", () => {
  const [cache] = cacheWithClock();
  cache.set("a", 1);
  for (const ttlMs of [0, -1, NaN, Infinity, "100"]) {
    assert.throws(() => cache.set("a", 2, { ttlMs }), RangeError, `ttlMs ${ttlMs}`);
  }
  assert.equal(cache.get("a"), 1);
});

test("the real clock is the default", async () => {
  const cache = new Cache({ capacity: 1 });
  cache.set("a", 1, { ttlMs: 1 });
  await sleep(30);
  assert.equal(cache.has("a"), false);
});
