/** Going back to a stored run: Resume, Rerun and Rejudge, and the offer after an interruption. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { Commands, RunHeading } from "../protocol";
import { ACTION_MEANINGS, ACTION_TITLES, commandFor, type RunAction } from "../runActions";
import { newlyInterrupted, type SeenStates } from "../runLists";
import type { Connection } from "../server/connection";
import { requireTrust } from "../server/messages";
import { counted, label, moment, unlinked } from "../text";
import type { Runs } from "../views/runs/tree";
import { pickRun } from "./pickers";
import { answered, askOne, askText } from "./questions";
import { announceRun } from "./reports";

const SEEN_STATES = "seenRunStates";

export class Replays {
  constructor(
    private readonly memory: vscode.Memento,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    private readonly runs: Runs,
  ) {
    runs.onDidList(() => void this.offerIfInterrupted());
  }

  /** `given` is a run's folder, as a URI or a path. */
  async start(action: RunAction, given?: string): Promise<void> {
    requireTrust();
    const headings = await this.runs.refresh();
    const title = ACTION_TITLES[action];
    const fitting = headings.filter((each) => each.actions.includes(action));
    // These may cost money, so even the only candidate is shown first.
    const run = given ?? (await pickRun(fitting, title, `There is no run to ${action}.`));
    if (action === "rerun") await this.confirmRerun(run);
    const choices = action === "resume" ? await askHowToResume(this.runs.find(run)) : {};
    await announceRun(this.runs, await this.jobs.execute(`arena.${action}`, { run, ...choices }));
  }

  async pickAction(heading: RunHeading): Promise<void> {
    const items = [
      ...heading.actions.map((action) => ({
        label: ACTION_TITLES[action],
        description: ACTION_MEANINGS[action],
        command: commandFor(action),
      })),
      { label: "Show Report", command: "arena-ls.showReport" },
    ];
    const options = { title: label(heading.title), placeHolder: label(heading.brief) };
    await vscode.commands.executeCommand((await askOne(items, options)).command, { heading });
  }

  /** Its button is one click away, and every trial calls an agent again. */
  private async confirmRerun(run: string): Promise<void> {
    // The run may be older than those that are listed.
    const { tasks, variants, settings } = await this.connection.request("arena.getRun", { run });
    const trials = counted(tasks.length * variants.length * settings.repeat, "trial");
    const agents = variants.map(({ agent }) => agent).join(", ");
    const detail = `This calls the agents again, and may cost money: ${agents}.`;
    await answered(
      vscode.window.showWarningMessage(`Rerun ${trials}?`, { modal: true, detail }, "Rerun"),
    );
  }

  private async offerIfInterrupted(): Promise<void> {
    const { headings } = this.runs;
    const seen = this.memory.get<SeenStates>(SEEN_STATES, {});
    const states = Object.fromEntries(headings.map(({ runId, state }) => [runId, state]));
    if (headings.some(({ runId, state }) => seen[runId] !== state)) {
      void this.memory.update(SEEN_STATES, states);
    }
    const heading = newlyInterrupted(headings, seen);
    if (!heading) return;
    const { title, createdAt, endedTrials, plannedTrials, actions } = heading;
    const message =
      `The run of "${title}" from ${moment(createdAt)} was interrupted, ` +
      `with ${endedTrials} of ${counted(plannedTrials, "trial")} done.`;
    const items = actions.map((action) => ({ action, title: ACTION_TITLES[action] }));
    const answer = await vscode.window.showWarningMessage(unlinked(message), ...items);
    if (answer) await vscode.commands.executeCommand(commandFor(answer.action), { heading });
  }
}

async function askHowToResume(heading?: RunHeading) {
  const choices: Omit<Commands["arena.resume"]["arguments"], "run"> = {};
  if (!heading) return choices;
  if (heading.state === "cost-limit") {
    const typed = await askText({
      title: "Resume",
      prompt: "The run stopped at its cost limit. What may it cost in all, in US dollars?",
      validateInput: (text) =>
        Number(text) > 0 && Number.isFinite(Number(text)) ? undefined : "Give a number above 0.",
    });
    choices.maxCostUsd = Number(typed);
  }
  if (heading.unjudgedTrials) {
    const lost = counted(heading.unjudgedTrials, "unscored trial");
    const again = { label: `Try ${lost} again`, redo: true };
    const missing = { label: "Run only the missing trials", redo: false };
    const items = heading.state === "complete" ? [again] : [again, missing];
    const options = { title: "Resume", placeHolder: "Some trials were never judged" };
    choices.redoUnscored = (await askOne(items, options)).redo;
  }
  return choices;
}
