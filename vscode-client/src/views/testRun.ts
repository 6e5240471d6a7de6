/** One job, shown as a test run: live states on the judges, and a message for each failure. */

import * as vscode from "vscode";
import type { Job, JobEvent } from "../jobs";
import type { Proof } from "../protocol";
import { isFailure, type JudgeResult, type Run, type Trial, trialName } from "../records";
import { withoutControls } from "../text";
import { linesOf } from "./activity";
import { childrenOf, type Origin, type TestItems } from "./testItems";

export class JobTestRun {
  private readonly run: vscode.TestRun;
  private readonly judges: vscode.TestItem[];
  private readonly undecided: Set<vscode.TestItem>;
  private readonly trials: Trial[] = [];

  constructor(
    controller: vscode.TestController,
    private readonly items: TestItems,
    private readonly job: Job,
    onCancel: () => void,
  ) {
    const judges = job.uris
      .flatMap((uri) => items.pack(uri) ?? [])
      .flatMap((pack) => childrenOf(pack.children))
      .filter((item) => !job.judge || item.id === job.judge);
    // Not persisted: the server keeps results, and knows when they have gone stale.
    this.run = controller.createTestRun(new vscode.TestRunRequest(judges), job.title, false);
    this.run.token.onCancellationRequested(onCancel);
    this.judges = judges;
    this.undecided = new Set(judges);
    items.follow(judges);
    for (const item of judges) {
      if (job.command === "arena.run") this.run.enqueued(item);
      else this.run.started(item);
    }
  }

  hear(event: JobEvent): void {
    // The run is already headed by its title.
    for (const line of event.kind === "jobStarted" ? [] : linesOf(this.job, event)) {
      this.run.appendOutput(`${withoutControls(line)}\n`.replaceAll("\n", "\r\n"));
    }
    if (event.kind === "trialStarted") {
      for (const item of this.judgesOf(event.task)) {
        if (this.undecided.has(item)) this.run.started(item);
      }
    } else if (event.kind === "trialEnded") {
      this.trialEnded(event.trial);
    } else if (event.kind === "settled") {
      this.settle(event.answer, event.error);
    }
  }

  private judgesOf(task: string): vscode.TestItem[] {
    const pack = this.items.ofTask(this.job.uris, task);
    return pack ? childrenOf(pack.children) : [];
  }

  /** One failure settles a judge at once. A pass has to wait for every other trial. */
  private trialEnded(trial: Trial): void {
    this.trials.push(trial);
    const who = trialName(trial, trial.repeat > 1);
    this.blamePack(trial, who);
    for (const item of this.judgesOf(trial.task)) {
      const result = trial.judges.find((judge) => judge.id === item.id);
      if (result && isFailure(result)) this.decide(item, result, who);
    }
  }

  /** A crash or the change policy fails a trial whose judges are all green. */
  private blamePack(trial: Trial, who: string): void {
    const pack = this.items.ofTask(this.job.uris, trial.task);
    if (!pack || (trial.outcome !== "failed" && trial.outcome !== "critical-failed")) return;
    const unlisted = trial.judges.filter((each) => isFailure(each) && !pack.children.get(each.id));
    const causes = [trial.message, ...unlisted.map((each) => `${each.label}: ${each.message}`)];
    for (const cause of causes.filter(Boolean)) {
      this.run.failed(pack, new vscode.TestMessage(withoutControls(`${who}: ${cause}`)));
    }
  }

  private settle(answer: unknown, error?: string): void {
    if (answer && this.job.command === "arena.run") this.settleComparison();
    if (answer && this.job.command === "arena.prove") this.settleProof(answer as Proof);
    if (answer && this.job.command === "arena.judge") {
      this.decideAll((answer as { judges: JudgeResult[] }).judges, "Working tree");
    }
    for (const item of this.undecided) {
      if (error) this.run.errored(item, new vscode.TestMessage(error));
      else this.run.skipped(item);
    }
    this.run.end();
    const command = this.job.command.replace("arena.", "") as Origin["command"];
    this.items.follow(this.judges, { command, runId: (answer as Partial<Run>)?.runId });
  }

  /** A judge is green only if every planned trial reached it and passed. */
  private settleComparison(): void {
    if (this.trials.length < this.job.plannedTrials) return;
    for (const task of new Set(this.trials.map((trial) => trial.task))) {
      const trials = this.trials.filter((trial) => trial.task === task);
      for (const item of this.judgesOf(task)) {
        const passed = (judge: JudgeResult) => judge.id === item.id && judge.verdict === "passed";
        if (!trials.every((trial) => trial.judges.some(passed))) continue;
        this.undecided.delete(item);
        this.run.passed(item);
      }
    }
  }

  private settleProof(proof: Proof): void {
    for (const item of this.undecided) {
      if (proof.judges.find((judge) => judge.id === item.id)?.worth !== "flaky") continue;
      this.undecided.delete(item);
      this.run.failed(item, new vscode.TestMessage("Flaky on the reference solution."));
    }
    this.decideAll(proof.reference, "Reference solution");
    const pack = this.items.ofTask(this.job.uris, proof.task);
    if (!pack || proof.proven) return;
    const message = ["The pack is not proven.", ...proof.problems].join("\n");
    this.run.failed(pack, new vscode.TestMessage(withoutControls(message)));
  }

  private decideAll(results: JudgeResult[], who: string): void {
    for (const item of this.undecided) {
      const result = results.find((judge) => judge.id === item.id);
      if (result) this.decide(item, result, who);
    }
  }

  private decide(item: vscode.TestItem, result: JudgeResult, who: string): void {
    this.undecided.delete(item);
    if (result.verdict === "passed") this.run.passed(item, result.durationMs);
    else if (result.verdict === "skipped") this.run.skipped(item);
    else if (result.verdict === "error") this.run.errored(item, failure(item, result, who));
    else this.run.failed(item, failure(item, result, who), result.durationMs);
  }
}

function failure(item: vscode.TestItem, result: JudgeResult, who: string): vscode.TestMessage {
  const evidence = result.evidence.map(({ path, line, message, detail }) => {
    const place = path ? `${path}${line ? `:${line}` : ""}: ` : "";
    return `${place}${message}\n${detail}`.trim();
  });
  const parts = [`${who}: ${result.message}`, result.remedy, ...evidence].filter(Boolean);
  const message = new vscode.TestMessage(withoutControls(parts.join("\n\n")));
  if (item.uri && item.range) message.location = new vscode.Location(item.uri, item.range.start);
  return message;
}
