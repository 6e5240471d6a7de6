import assert from "node:assert/strict";
import { test } from "node:test";
import { confirmForecast } from "../src/commands/repeats";
import { CancellationError, screen } from "./vscode";

test("a number that was typed runs only once its forecast is agreed to", async () => {
  const unknown = { costUsd: null, durationMs: null, smallestGap: null };
  const forecast = { ...unknown, trials: 14, summary: "14 trials.", warnings: [] };
  await assert.rejects(confirmForecast(forecast), CancellationError);
  assert.deepEqual(screen.questions, ["Run 14 trials?"]);

  screen.answer = "Run";
  await confirmForecast(forecast);
});
