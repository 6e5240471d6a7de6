/** A series of questions with a Back button. Answers are checked as typed, and kept on failure. */

import * as vscode from "vscode";
import { isSilent, remedyOf, reported, showFailure } from "../server/messages";
import { messageOf, unlinked } from "../text";

export type Answers = Record<string, string>;

/** A problem holds the step up. A note only says how the answer was understood. */
export interface Check {
  problem?: string | null;
  note?: string;
}

export interface TextStep {
  key: string;
  prompt: string;
  placeholder?: string;
  suggestion?: string;
  check(text: string): Check | Promise<Check>;
}

export interface PickStep {
  key: string;
  placeholder: string;
  items: (vscode.QuickPickItem & { value: string })[];
}

export type Step = TextStep | PickStep;

export interface Wizard {
  title: string;
  /** The folder that the answers are about. */
  uri: string;
  /** Later steps may depend on earlier answers. */
  steps(answers: Answers): Step[];
  finish(answers: Answers): Promise<void>;
  /** By a remedy's action: the button that leads to the step which puts it right. */
  remedies?: Record<string, { button: string; key: string }>;
}

const BACK = Symbol();
const TYPING_PAUSE_MS = 150;

const unfinished = new Map<string, Answers>();

export async function runWizard(wizard: Wizard, firstKey?: string): Promise<void> {
  const id = JSON.stringify([wizard.title, wizard.uri]);
  const answers = unfinished.get(id) ?? {};
  if (firstKey) answers[firstKey] ??= "";
  await askAll(wizard, answers, firstKey);
  unfinished.set(id, answers);
  try {
    await wizard.finish(answers);
    unfinished.delete(id);
  } catch (error) {
    if (isSilent(error)) throw error;
    const again = (key?: string) => reported(() => runWizard(wizard, key));
    const remedy = wizard.remedies?.[remedyOf(error)?.action ?? ""];
    void showFailure(error, {
      ...(remedy && { [remedy.button]: again(remedy.key) }),
      "Change Answers": again(),
    });
  }
}

async function askAll(wizard: Wizard, answers: Answers, firstKey?: string): Promise<void> {
  const first = wizard.steps(answers).findIndex(({ key }) => key === firstKey);
  let at = Math.max(first, 0);
  for (let step = wizard.steps(answers)[at]; step; step = wizard.steps(answers)[at]) {
    const frame = {
      title: wizard.title,
      buttons: at > 0 ? [vscode.QuickInputButtons.Back] : [],
      ignoreFocusOut: true,
    };
    const ending = "items" in step ? pick(step, frame, answers) : type(step, frame, answers);
    at += (await ending) === BACK ? -1 : 1;
  }
}

function pick(step: PickStep, frame: object, answers: Answers) {
  const picker = vscode.window.createQuickPick<PickStep["items"][number]>();
  Object.assign(picker, frame, { placeholder: step.placeholder, matchOnDescription: true });
  picker.items = step.items;
  const earlier = step.items.find(({ value }) => value === answers[step.key]);
  if (earlier) picker.activeItems = [earlier];
  return shown(picker, () => {
    const [chosen] = picker.selectedItems;
    if (chosen) answers[step.key] = chosen.value;
    return chosen !== undefined;
  });
}

function type(step: TextStep, frame: object, answers: Answers) {
  const box = vscode.window.createInputBox();
  Object.assign(box, frame, { prompt: step.prompt, placeholder: step.placeholder });
  box.value = answers[step.key] ?? step.suggestion ?? "";
  let pause: NodeJS.Timeout | undefined;

  const check = async () => {
    clearTimeout(pause);
    const text = box.value;
    let found: Check;
    try {
      found = await step.check(text.trim());
    } catch (error) {
      found = { problem: messageOf(error) };
    }
    if (box.value !== text) return false;
    const { Error: error, Info: info } = vscode.InputBoxValidationSeverity;
    const message = found.problem || found.note;
    box.validationMessage = message
      ? { message: unlinked(message), severity: found.problem ? error : info }
      : undefined;
    return !found.problem;
  };
  box.onDidChangeValue((text) => {
    answers[step.key] = text.trim();
    clearTimeout(pause);
    pause = setTimeout(check, TYPING_PAUSE_MS);
  });
  return shown(box, async () => {
    const isFine = await check();
    if (isFine) answers[step.key] = box.value.trim();
    return isFine;
  }).finally(() => clearTimeout(pause));
}

/** Ends when an answer is accepted or the user goes back. Dismissing it abandons the command. */
function shown(
  input: vscode.InputBox | vscode.QuickPick<PickStep["items"][number]>,
  accepts: () => boolean | Promise<boolean>,
): Promise<typeof BACK | undefined> {
  return new Promise<typeof BACK | undefined>((resolve, reject) => {
    input.onDidAccept(async () => {
      if (await accepts()) resolve(undefined);
    });
    input.onDidTriggerButton(() => resolve(BACK));
    input.onDidHide(() => reject(new vscode.CancellationError()));
    input.show();
  }).finally(() => input.dispose());
}
