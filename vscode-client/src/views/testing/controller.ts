/** The Testing view. Every job shows there, wherever it was started, and so do stored runs. */

import * as vscode from "vscode";
import type { Comparisons } from "../../commands/comparisons";
import type { Job, Jobs } from "../../jobs";
import type { Packs } from "../../packs";
import type { Connection } from "../../server/connection";
import { reported } from "../../server/messages";
import { StoredResults } from "./storedResults";
import { childrenOf, TestItems } from "./testItems";
import { JobTestRun } from "./testRun";

export interface TestingView extends vscode.Disposable {
  clearResults(): void;
}

export function createTestingView(
  connection: Connection,
  packs: Packs,
  jobs: Jobs,
  comparisons: Comparisons,
): TestingView {
  const controller = vscode.tests.createTestController("arena", "Arena");
  const items = new TestItems(controller, packs);
  const stored = new StoredResults(controller, items, connection, packs, jobs);
  controller.refreshHandler = async () => void (await reported(() => packs.refresh())());

  const testRuns = new Map<Job, JobTestRun>();
  jobs.onEvent(async ({ job, event }) => {
    if (event.kind === "jobStarted" && !job.makesPacks) {
      testRuns.set(
        job,
        new JobTestRun(controller, items, stored, job, () => void jobs.cancel(job)),
      );
    }
    await testRuns.get(job)?.handle(event);
    if (event.kind !== "settled") return;
    testRuns.delete(job);
    // A file may have changed while the job ran.
    for (const uri of job.uris) void packs.refreshQuietly(uri);
    stored.catchUpSoon();
  });

  type Handler = (chosen: vscode.TestItem[], stop: vscode.CancellationToken) => Promise<unknown>;
  const addProfile = (name: string, isDefault: boolean, handler: Handler) => {
    const run = async (request: vscode.TestRunRequest, stop: vscode.CancellationToken) => {
      await reported(handler)(chosenItems(controller, request), stop);
    };
    controller.createRunProfile(name, vscode.TestRunProfileKind.Run, run, isDefault);
  };
  // The default is the profile that spends no tokens, since "Run All Tests" reaches it too.
  addProfile("Judge the Working Tree", true, async (chosen, stop) => {
    for (const item of chosen) {
      if (stop.isCancellationRequested) return;
      await comparisons.judge({ uri: packUri(item), id: item.parent && item.id });
    }
  });
  addProfile("Run Comparison", false, (chosen) => comparisons.compare(packUris(chosen)));
  addProfile("Prove Pack", false, async (chosen, stop) => {
    for (const uri of packUris(chosen)) {
      if (!stop.isCancellationRequested) await comparisons.prove({ uri });
    }
  });
  return {
    clearResults: () => items.clearResults(),
    dispose: () => vscode.Disposable.from(stored, controller).dispose(),
  };
}

function chosenItems(
  controller: vscode.TestController,
  { include, exclude = [] }: vscode.TestRunRequest,
): vscode.TestItem[] {
  const wanted = (item: vscode.TestItem) => !exclude.includes(item);
  return (include ?? childrenOf(controller.items)).filter(wanted).flatMap((item) => {
    const judges = childrenOf(item.children);
    return judges.every(wanted) ? [item] : judges.filter(wanted);
  });
}

function packUri(item: vscode.TestItem): string {
  return String(item.uri);
}

function packUris(chosen: vscode.TestItem[]): string[] {
  return [...new Set(chosen.map(packUri))];
}
