import assert from "node:assert/strict";
import { test } from "node:test";
import { createStatusItem } from "../src/views/status";
import { heading } from "./samples";
import { screen } from "./vscode";

function statusText({ state = "running", job = {}, listed = [] as object[], packs = 0 }) {
  const ignore = () => {};
  createStatusItem(
    { state, onDidChangeState: ignore } as never,
    { active: "title" in job ? [job] : [], onDidChange: ignore } as never,
    { all: Array(packs), onDidChange: ignore } as never,
    { listed, find: () => listed[0], onDidChangeTreeData: ignore } as never,
  );
  return screen.status.visible ? screen.status.text : undefined;
}

test("a job shows its progress, and each agent at work once", () => {
  const underWay = [{ agent: "a" }, { agent: "b" }, { agent: "a" }];
  const job = { title: "Proving t1", writesRun: true, plannedTrials: 72, endedTrials: 5, underWay };
  const textWith = (changes: object) =>
    statusText({ job: { ...job, ...changes }, listed: [heading()] });
  assert.equal(textWith({}), "$(loading~spin) Arena: 5/72 · a, b");
  assert.equal(textWith({ plannedTrials: 0 }), "$(loading~spin) Arena: preparing");
  assert.equal(textWith({ cancelling: true }), "$(loading~spin) Arena: cancelling");
  assert.equal(textWith({ writesRun: false }), "$(loading~spin) Arena: Proving t1");
});

test("a run under way shows its evidence and its spending", () => {
  const job = { title: "", writesRun: true, runFolder: "2", plannedTrials: 8, endedTrials: 2 };
  const liveFigures = ["Evidence 2 of 40", "$1 spent"].map((label) => ({ label, sentence: "" }));
  assert.equal(
    statusText({ job: { ...job, underWay: [] }, listed: [heading({ liveFigures })] }),
    "$(loading~spin) Arena: 2/8 · Evidence 2 of 40 · $1 spent",
  );
});

test("the last run is shown in the server's words, as one line of plain text", () => {
  const listed = [heading({ brief: "$(pass) a\nwins" })];
  assert.equal(statusText({ listed }), "$(beaker) Arena: $\u200b(pass) a wins");
  assert.equal(statusText({ listed, state: "failed" }), "$(debug-disconnect) Arena");
});

test("an older run does not stand in for a damaged last one", () => {
  const listed = [{ problem: "It cannot be read." }, heading()];
  assert.equal(statusText({ listed, packs: 1 }), "$(beaker) Arena");
});

test("a window with no packs and no runs shows nothing", () => {
  assert.equal(statusText({}), undefined);
});
