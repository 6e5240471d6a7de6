/** The output channel that streams what the agents do. */

import * as vscode from "vscode";
import type { Job, JobEvent, Jobs } from "../jobs";
import type { Judgement, MinedPacks, SummarisedProof, TraceEvent } from "../protocol";
import { withoutControls } from "../text";
import { isFailure, trialName } from "../trials";

/** The whole of a long step is in the run's trace. */
const MOST_LINES = 12;
const MOST_CHARACTERS = 2000;

export function createActivityChannel(jobs: Jobs): vscode.OutputChannel {
  const channel = vscode.window.createOutputChannel("Arena", "log");
  jobs.onEvent(({ job, event }) => {
    const time = new Date().toTimeString().slice(0, 8);
    for (const text of linesOf(job, event)) {
      channel.appendLine(`${time} ${withoutControls(text).replaceAll("\n", "\n         ")}`);
    }
    if (event.kind === "settled") channel.appendLine("");
  });
  return channel;
}

export function linesOf(job: Job, event: JobEvent): string[] {
  const who = "agent" in event ? `[${trialName(event, event.repeat > 1)}]` : "";
  switch (event.kind) {
    case "jobStarted":
      return [event.title];
    case "stage":
    case "notice":
    case "roundEnded":
      return [event.message];
    case "trialStarted":
      return [`${who} started on ${event.task}`];
    case "agentActed": {
      const text = shortened(describe(event.event));
      return text ? [`${who} ${text}`] : [];
    }
    case "trialEnded": {
      const { outcome, message, judges } = event.trial;
      return [
        ...judges.filter(isFailure).map((judge) => `${who} ✗ ${judge.label}: ${judge.message}`),
        `${who} ${outcome}${message ? `: ${message}` : ""}`,
      ];
    }
    case "commitTried": {
      const mark = event.pack ? "✓" : "✗";
      return [`${mark} ${event.commit.slice(0, 7)} ${event.subject}\n${event.message}`];
    }
    case "settled":
      if (event.error) return [event.error];
      return job.cancelling || !event.answer
        ? ["Cancelled"]
        : [...findings(job, event.answer), "Done"];
    default:
      return [];
  }
}

/** A comparison's findings were already logged, trial by trial. */
function findings({ command }: Job, answer: unknown): string[] {
  if (command === "arena.prove") {
    const { proven, problems } = answer as SummarisedProof;
    return proven ? ["✓ Proven"] : problems.map((problem) => `✗ ${problem}`);
  }
  if (command === "arena.mine") {
    const { packs, summary } = answer as MinedPacks;
    const warnings = packs.flatMap(({ uri, warnings }) =>
      warnings.map((warning) => `! ${uri.split("/").pop()}: ${warning}`),
    );
    return [...warnings, summary];
  }
  const judges = command === "arena.judge" ? (answer as Judgement).judges : [];
  return judges.map(({ label, verdict, message }) => `${label}: ${verdict}. ${message}`);
}

function describe({ kind, text, tool, arguments: given }: TraceEvent): string {
  if (kind === "tool-call") return `→ ${tool ?? "tool"} ${text || JSON.stringify(given ?? {})}`;
  if (kind === "usage" || !text.trim()) return "";
  const prefix = { message: "", reasoning: "thinking: ", "tool-result": "← ", error: "error: " };
  return (prefix[kind] ?? "") + text;
}

function shortened(text: string): string {
  const whole = text.trim();
  const kept = whole.slice(0, MOST_CHARACTERS).split("\n", MOST_LINES).join("\n");
  return kept === whole ? whole : `${kept} …`;
}
