/** Long server commands: each gets a progress notification with Cancel, and tells the views. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { Commands } from "./protocol";
import { actionOf, type RunAction } from "./runActions";
import type { Connection, RunEvent } from "./server/connection";
import { isSilent, requireTrust, warn } from "./server/messages";
import { messageOf, unlinked } from "./text";
import type { TrialName } from "./trials";

type JobCommand =
  | "arena.run"
  | `arena.${RunAction}`
  | "arena.prove"
  | "arena.improve"
  | "arena.judge"
  | "arena.newPack"
  | "arena.mine";

/** The last event of a job that started. With neither answer nor error, it was cancelled. */
type Settled = { kind: "settled"; answer?: unknown; error?: string };
export type JobEvent = RunEvent | Settled;

export class Job {
  readonly token = randomUUID();
  id?: string;
  title = "";
  uris: string[] = [];
  runFolder?: string;
  plannedTrials = 0;
  endedTrials = 0;
  underWay: TrialName[] = [];
  cancelling = false;

  constructor(
    readonly command: JobCommand,
    readonly judge?: string,
  ) {}

  get makesPacks(): boolean {
    return this.command === "arena.newPack" || this.command === "arena.mine";
  }

  get writesRun(): boolean {
    return this.command === "arena.run" || actionOf(this.command) !== undefined;
  }

  handle(event: RunEvent): void {
    if (event.kind === "jobStarted") {
      this.id = event.job;
      this.uris = event.uris;
    } else if (event.kind === "runStarted") {
      this.runFolder = event.run;
      this.plannedTrials = event.plannedTrials;
    } else if (event.kind === "roundEnded") {
      this.plannedTrials = event.plannedTrials;
    } else if (event.kind === "jobEnded") {
      this.cancelling = event.state === "cancelled";
    } else if (event.kind === "trialStarted") {
      this.underWay.push(event);
    } else if (event.kind === "trialEnded") {
      this.endedTrials += 1;
      this.underWay = this.underWay.filter(
        ({ task, agent, repeat }) =>
          task !== event.task || agent !== event.agent || repeat !== event.repeat,
      );
    }
  }
}

export class Jobs {
  /** Those that have begun. A job that waits for the user's consent has not. */
  active: Job[] = [];
  private readonly events = new vscode.EventEmitter<{ job: Job; event: JobEvent }>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onEvent = this.events.event;
  readonly onDidChange = this.changes.event;

  constructor(private readonly connection: Connection) {
    connection.onRunEvent((event) => {
      // The server begins a job's progress, under our token, just before it names the job.
      const id = event.kind === "jobStarted" ? undefined : event.job;
      const job = this.active.find((each) => each.id === id);
      if (event.kind === "notice") warn(event.message);
      job?.handle(event);
      if (job) this.publish(job, event);
    });
  }

  async execute<C extends JobCommand>(command: C, argument: Commands[C]["arguments"]) {
    requireTrust();
    const client = await this.connection.ready();
    const job = new Job(command, ("id" in argument && argument.id) || undefined);
    const settled: Settled = { kind: "settled" };
    let bar: ProgressBar | undefined;
    const listener = client.onProgress(lsp.WorkDoneProgress.type, job.token, (value) => {
      if (value.kind === "begin") {
        job.title = value.title;
        this.active.push(job);
        bar = new ProgressBar(value.title, () => void this.cancel(job));
      } else if (value.kind === "report" && !job.cancelling) {
        bar?.report(value.message, value.percentage);
      }
    });
    try {
      const answer = await this.connection.request(command, argument, job.token);
      settled.answer = answer;
      return answer;
    } catch (error) {
      if (!isSilent(error)) settled.error = messageOf(error);
      throw error;
    } finally {
      listener.dispose();
      bar?.close();
      this.active = this.active.filter((each) => each !== job);
      if (bar) this.publish(job, settled);
    }
  }

  async cancel(job?: Job): Promise<void> {
    const jobs = this.active.filter((each) => !job || each === job);
    if (jobs.length === 0) return;
    for (const each of jobs) each.cancelling = true;
    this.changes.fire();
    await this.connection.request("arena.cancel", { job: job?.id });
  }

  private publish(job: Job, event: JobEvent): void {
    this.events.fire({ job, event });
    if (event.kind === "agentActed") return;
    void vscode.commands.executeCommand("setContext", "arena.busy", this.active.length > 0);
    this.changes.fire();
  }
}

class ProgressBar {
  close = () => {};
  private progress?: vscode.Progress<{ message?: string; increment?: number }>;
  private shown = 0;

  constructor(title: string, onCancel: () => void) {
    const closed = new Promise<void>((resolve) => {
      this.close = resolve;
    });
    const location = vscode.ProgressLocation.Notification;
    const options = { location, title: unlinked(title), cancellable: true };
    void vscode.window.withProgress(options, (progress, cancellation) => {
      this.progress = progress;
      cancellation.onCancellationRequested(onCancel);
      return closed;
    });
  }

  report(message = "", percentage = this.shown): void {
    const increment = percentage - this.shown || undefined;
    this.shown = percentage;
    this.progress?.report({ message: unlinked(message), increment });
  }
}
