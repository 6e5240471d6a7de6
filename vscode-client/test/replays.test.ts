import assert from "node:assert/strict";
import { test } from "node:test";
import { Replays } from "../src/commands/replays";
import { latestLike, newlyInterrupted } from "../src/runLists";
import { forecast, heading, run } from "./samples";
import { CancellationError, screen } from "./vscode";

test("a rerun starts only once the user has agreed to the server's forecast", async () => {
  const started: string[] = [];
  const execute = async (command: string) => started.push(command) && run();
  const replays = new Replays(
    {} as never,
    { request: async () => forecast() } as never,
    { execute } as never,
    { onDidList() {}, refresh: async () => [], find() {} } as never,
  );
  await assert.rejects(replays.start("rerun", "file:///runs/2"), CancellationError);
  assert.deepEqual(started, []);
  assert.match(screen.dialogs.join(), /14 trials/);

  screen.answers = ["Start"];
  await replays.start("rerun", "file:///runs/2");
  assert.deepEqual(started, ["arena.rerun"]);
});

test("resuming a stopped variant shows why it stopped, and then the forecast", async () => {
  const stopped = heading({ state: "interrupted", actions: ["resume"], stops: ["Add credit."] });
  const asked: string[] = [];
  const replays = new Replays(
    {} as never,
    { request: async (command: string) => asked.push(command) && forecast() } as never,
    {
      execute: async (command: string) => asked.push(command) && run({ state: "interrupted" }),
    } as never,
    {
      onDidList() {},
      refresh: async () => [stopped],
      fetch: async () => stopped,
      find: () => stopped,
    } as never,
  );
  await assert.rejects(replays.start("resume", stopped.uri), CancellationError);
  assert.deepEqual(asked, ["arena.forecastResume"]);

  screen.answers = ["Start"];
  await replays.start("resume", stopped.uri);
  assert.equal(asked.at(-1), "arena.resume");
  assert.match(screen.dialogs.join(), /14 trials.*Add credit/s);
  assert.equal(newlyInterrupted([stopped], {}), undefined);
});

test("an interruption is offered once", () => {
  const stopped = heading({ state: "interrupted", actions: ["resume"] });
  const newer = heading({ runId: "3" });
  assert.equal(newlyInterrupted([stopped], {}), stopped);
  assert.equal(newlyInterrupted([newer, stopped], { 2: "running" }), stopped);
  assert.equal(newlyInterrupted([newer, stopped], {}), undefined);
  assert.equal(newlyInterrupted([stopped], { 2: "interrupted" }), undefined);
});

test("a report follows only a later run of its packs that has something to show", () => {
  const later = heading({ runId: "3" });
  const empty = heading({ runId: "4", endedTrials: 0 });
  const other = heading({ runId: "5", packs: { x: "file:///x.taskpack.yaml" } });
  assert.equal(latestLike(heading(), [other, empty, later]), later);
});
