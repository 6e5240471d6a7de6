/** Going back to a stored run: Resume, Extend, Rerun, Rejudge, and the offer after an interruption. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { Commands, RunHeading } from "../protocol";
import {
  ACTION_MEANINGS,
  ACTION_TITLES,
  actionsOf,
  commandFor,
  type RunAction,
} from "../runActions";
import { newlyInterrupted, type SeenStates } from "../runLists";
import type { Connection } from "../server/connection";
import { requireTrust } from "../server/messages";
import { counted, label, moment, unlinked } from "../text";
import type { Runs } from "../views/runs/tree";
import { pickRun } from "./pickers";
import { askCostLimit, confirmPlan, type Plan, showForecast } from "./plans";
import { askNumber, askOne, wholeFrom } from "./questions";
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
    const fitting = headings.filter((each) =>
      action === "extend" ? each.extension : each.actions.includes(action),
    );
    // These may cost money, so even the only candidate is shown first.
    const run = given ?? (await pickRun(fitting, title, `There is no run to ${action}.`));
    if (action === "extend") return this.extend(run);
    if (action === "rerun") {
      await showForecast(
        "Rerun every trial?",
        await this.connection.request("arena.forecastRerun", { run }),
      );
    }
    const choices = action === "resume" ? await askHowToResume(await this.runs.fetch(run)) : {};
    if (action === "resume") {
      await showForecast(
        "Resume the run?",
        await this.connection.request("arena.forecastResume", { run, ...choices }),
      );
    }
    await announceRun(this.runs, await this.jobs.execute(`arena.${action}`, { run, ...choices }));
  }

  async pickAction(heading: RunHeading): Promise<void> {
    const items = [
      ...actionsOf(heading).map((action) => ({
        label: ACTION_TITLES[action],
        description: ACTION_MEANINGS[action],
        command: commandFor(action),
      })),
      { label: "Show Report", command: "arena-ls.showReport" },
    ];
    const options = { title: label(heading.title), placeHolder: label(heading.brief) };
    await vscode.commands.executeCommand((await askOne(items, options)).command, { heading });
  }

  private async extend(run: string): Promise<void> {
    const heading = await this.runs.fetch(run);
    if (!heading?.extension) throw new Error("This run cannot be extended. Start a new one.");
    const { repeat, untilDecided } = heading.extension;
    const title = ACTION_TITLES.extend;
    const plan = await confirmPlan(
      `Extend the run of "${heading.title}"?`,
      { repeat, untilDecided },
      (plan) => this.connection.request("arena.forecastExtension", { run, ...plan }),
      {
        "Cost limit": (plan: Plan) => askCostLimit(title, plan.maxCostUsd ?? heading.maxCostUsd),
        Repeats: async (plan: Plan) => {
          const prompt = `It has ${counted(heading.repeat, "repeat")}. How many in all?`;
          const options = { title, prompt, value: String(plan.repeat) };
          return { repeat: await askNumber(options, wholeFrom(heading.repeat + 1)) };
        },
      },
    );
    await announceRun(this.runs, await this.jobs.execute("arena.extend", { run, ...plan }));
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
    Object.assign(
      choices,
      await askCostLimit("Resume: the run stopped at its cost limit", heading.maxCostUsd),
    );
  }
  if (heading.keptTrials) {
    const lost = counted(heading.keptTrials, "unscored trial");
    const again = { label: `Try ${lost} again`, redo: true };
    const missing = { label: "Run only the missing trials", redo: false };
    const hasMore = heading.state !== "complete" || heading.stops.length > 0;
    const items = hasMore ? [again, missing] : [again];
    const options = { title: "Resume", placeHolder: "Some trials were never judged" };
    choices.redoUnscored = (await askOne(items, options)).redo;
  }
  return choices;
}
