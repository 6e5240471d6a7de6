/** The last question before a comparison spends anything, with the forecast for each answer. */

import * as vscode from "vscode";
import type { Forecast } from "../protocol";
import { counted, label } from "../text";
import { answered, askCount } from "./questions";

const REPEATS: Record<number, string> = { 1: "a first look", 3: "shows variation", 5: "", 10: "" };

export async function pickRepeat(
  title: string,
  last: number,
  forecastOf: (repeat: number) => Promise<Forecast>,
): Promise<number> {
  const counts = [...new Set([last, ...Object.keys(REPEATS).map(Number)])];
  const items = await Promise.all(counts.map(async (each) => item(each, await forecastOf(each))));
  const count = await askCount(items, { title, placeHolder: "How many trials for each agent?" });
  if (!counts.includes(count)) await confirmForecast(await forecastOf(count));
  return count;
}

export async function confirmForecast({ trials, summary, warnings }: Forecast): Promise<void> {
  const options = { modal: true, detail: [summary, ...warnings].join("\n\n") };
  await answered(
    vscode.window.showWarningMessage(`Run ${counted(trials, "trial")}?`, options, "Run"),
  );
}

function item(count: number, { summary, smallestGap }: Forecast) {
  const warning = smallestGap === null ? "$(warning) can decide nothing" : "";
  return {
    count,
    label: `${counted(count, "trial")} each`,
    description: [REPEATS[count], warning].filter(Boolean).join(" · "),
    detail: label(summary),
  };
}
