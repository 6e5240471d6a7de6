/** What a comparison is to decide and may spend, and the confirmation with its forecast. */

import * as vscode from "vscode";
import type { Forecast } from "../protocol";
import { isSilent, remedyOf } from "../server/messages";
import { counted, label, messageOf } from "../text";
import { answered, askNumber, askOne, wholeFrom } from "./questions";

export interface Plan {
  repeat: number;
  untilDecided?: boolean;
  baseline?: string;
  margin?: number;
  maxCostUsd?: number;
  network?: "sealed";
  allowedHosts?: string[];
}

export type Forecaster = (plan: Plan) => Promise<Forecast>;
/** The parts of a plan that its confirmation can change, by their titles. */
export type Revisions = Record<string, (plan: Plan) => Promise<Partial<Plan>>>;

export const UNTIL_DECIDED = { untilDecided: true, repeat: 10 };

const REPEATS: Record<number, string> = { 1: "a first look", 3: "shows variation", 5: "", 10: "" };
const COST_LIMIT = "What may it cost in all, in US dollars?";
const START = "Start";
const CHANGE = "Change Plan...";
const SEAL = "Seal Network";

/** Each answer shows its forecast. That of the `last` plan comes first. */
export async function pickSize(
  title: string,
  agents: string[],
  last: Plan | undefined,
  forecastOf: Forecaster,
): Promise<Plan> {
  const counts = [...(last && !last.untilDecided ? [last.repeat] : []), ...Object.keys(REPEATS)];
  const plans: Plan[] = [...new Set(counts.map(Number))].map((repeat) => ({ repeat }));
  if (agents.length > 1) plans.splice(last?.untilDecided ? 0 : 1, 0, UNTIL_DECIDED);
  const items = await Promise.all(
    plans.map(async (plan) => sizeItem(plan, await forecastOf(plan))),
  );
  const other = { label: "Another number...", alwaysShow: true, plan: undefined };
  const placeHolder = "How many trials for each agent?";
  const { plan } = await askOne([...items, other], { title, placeHolder });
  return plan ?? { repeat: await askNumber({ title, prompt: placeHolder }, wholeFrom(1)) };
}

export async function pickQuestion(title: string, agents: string[]): Promise<Partial<Plan>> {
  const questions = [
    { label: "Which is best?", takes: "nothing" },
    { label: "Is another better than a baseline?", takes: "baseline" },
    { label: "Is another as good as a baseline?", description: "to save cost", takes: "margin" },
  ];
  const { takes } = await askOne(questions, { title, placeHolder: "What should it decide?" });
  if (takes === "nothing") return { baseline: undefined, margin: undefined };
  const { baseline } = await askOne(
    agents.map((baseline) => ({ baseline, label: label(baseline) })),
    { title, placeHolder: "Which is the baseline? Usually, the one that you use today." },
  );
  if (takes === "baseline") return { baseline, margin: undefined };
  const points = await askNumber(
    { title, value: "10", prompt: "How many points lower a success rate would you accept?" },
    (given) => (given >= 1 && given < 100 ? undefined : "Give a number from 1 to 99, such as 10."),
  );
  return { baseline, margin: points / 100 };
}

export function revisionsOfComparison(title: string, agents: string[]): Revisions {
  const revisions: Revisions = {
    "Cost limit": async ({ maxCostUsd }) => {
      const value = String(maxCostUsd ?? "");
      const prompt = `${COST_LIMIT} Leave empty for no limit.`;
      const check = (given: number, text: string) => (text ? aboveZero(given) : undefined);
      return { maxCostUsd: (await askNumber({ title, prompt, value }, check)) || undefined };
    },
    Repeats: async ({ repeat, untilDecided }) => {
      const prompt = `How many trials for each agent and pack${untilDecided ? ", at most" : ""}?`;
      return { repeat: await askNumber({ title, prompt, value: String(repeat) }, wholeFrom(1)) };
    },
  };
  if (agents.length > 1) revisions["Baseline and margin"] = () => pickQuestion(title, agents);
  return revisions;
}

export async function askCostLimit(title: string, limit?: number | null) {
  const options = { title, prompt: COST_LIMIT, value: String(limit ?? "") };
  return { maxCostUsd: await askNumber(options, aboveZero) };
}

function aboveZero(given: number) {
  return given > 0 ? undefined : "Give a number above 0.";
}

/** Returns the plan that the user agreed to, having seen its forecast. */
export async function confirmPlan(
  question: string,
  proposed: Plan,
  forecastOf: Forecaster,
  revisions: Revisions,
  offersSeal = false,
): Promise<Plan> {
  let plan = proposed;
  for (;;) {
    let forecast: Forecast;
    try {
      forecast = await forecastOf(plan);
    } catch (error) {
      if (remedyOf(error)?.action !== "raise-cost-limit") throw error;
      plan = { ...plan, ...(await askCostLimit(messageOf(error), plan.maxCostUsd)) };
      continue;
    }
    const more = offersSeal && !plan.network ? [SEAL, CHANGE] : [CHANGE];
    const answer = await showForecast(question, forecast, ...more);
    if (answer === START) return plan;
    plan = {
      ...plan,
      ...(answer === SEAL ? { network: "sealed" } : await revise(plan, revisions)),
    };
  }
}

export function showForecast(question: string, forecast: Forecast, ...more: string[]) {
  const { plan, summary, warnings } = forecast;
  const options = { modal: true, detail: [plan, summary, ...warnings].join("\n\n") };
  const { showWarningMessage, showInformationMessage } = vscode.window;
  const show = warnings.length ? showWarningMessage : showInformationMessage;
  return answered(show(question, options, START, ...more));
}

/** Dismissing one of these questions leads back to the confirmation. */
async function revise(plan: Plan, revisions: Revisions): Promise<Partial<Plan>> {
  const items = Object.entries(revisions).map(([label, ask]) => ({ label, ask }));
  try {
    return await (await askOne(items, { placeHolder: "What should change?" })).ask(plan);
  } catch (error) {
    if (isSilent(error)) return {};
    throw error;
  }
}

function sizeItem(plan: Plan, { summary, smallestGap }: Forecast) {
  const use = plan.untilDecided ? "stops paying once the evidence decides" : REPEATS[plan.repeat];
  const warning = smallestGap === null ? "$(warning) can decide nothing" : "";
  return {
    plan: plan as Plan | undefined,
    label: plan.untilDecided ? "Until decided" : `${counted(plan.repeat, "trial")} each`,
    description: [use, warning].filter(Boolean).join(" · "),
    detail: label(summary),
  };
}
