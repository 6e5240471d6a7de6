/** One job, shown as a test run: live states on the judges, and a message for each failure. */

import * as vscode from "vscode";
import type { Job, JobEvent } from "../../jobs";
import type { Judgement, JudgeResult, SummarisedProof, Trial } from "../../protocol";
import { withoutControls } from "../../text";
import { linesOf } from "../activity";
import { messageAt, type StoredResults } from "./storedResults";
import { childrenOf, type Origin, type TestItems } from "./testItems";

export class JobTestRun {
  private readonly run: vscode.TestRun;
  private readonly judges: vscode.TestItem[];
  private readonly undecided: Set<vscode.TestItem>;

  constructor(
    controller: vscode.TestController,
    private readonly items: TestItems,
    private readonly stored: StoredResults,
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
      if (job.writesRun) this.run.enqueued(item);
      else this.run.started(item);
    }
  }

  async handle(event: JobEvent): Promise<void> {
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
      await this.settle(event.answer, event.error);
    }
  }

  private judgesOf(task: string): vscode.TestItem[] {
    const pack = this.items.ofTask(this.job.uris, task);
    return pack ? childrenOf(pack.children) : [];
  }

  /** One failure settles a judge at once. Its message, which names every agent, comes last. */
  private trialEnded(trial: Trial): void {
    for (const item of this.judgesOf(trial.task)) {
      if (!trial.judges.some(({ id, verdict }) => id === item.id && verdict === "failed")) continue;
      // A stored pack's judge need not be the one that has its id today.
      if (this.job.command === "arena.run" && this.undecided.delete(item))
        this.run.failed(item, []);
    }
  }

  private async settle(answer: unknown, error?: string): Promise<void> {
    if (this.job.runFolder) await this.settleComparison();
    if (answer && this.job.command === "arena.prove") this.settleProof(answer as SummarisedProof);
    if (answer && this.job.command === "arena.judge") {
      this.decideAll((answer as Judgement).judges, "Working tree");
    }
    for (const item of this.undecided) {
      if (error) this.run.errored(item, new vscode.TestMessage(error));
      else this.run.skipped(item);
    }
    this.run.end();
    const origin = this.job.writesRun ? "run" : (this.job.command.replace("arena.", "") as Origin);
    this.items.follow(this.judges, origin);
  }

  private async settleComparison(): Promise<void> {
    for (const results of await this.stored.read(this.job.uris)) {
      // A run that has no verdict, or is not the pack's last, leaves the last one standing.
      for (const item of this.stored.record(this.run, results)) this.undecided.delete(item);
    }
  }

  private settleProof(proof: SummarisedProof): void {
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
  return messageAt(item, parts.join("\n\n"));
}
