/** What a comparison's agents may reach. */

import type { SealingOffer } from "../protocol";
import { messageOf } from "../text";
import type { Plan } from "./plans";
import { askOne, askText } from "./questions";

export type NetworkChoice = Pick<Plan, "network" | "allowedHosts">;
/** Rejects a host that is not valid. */
export type NetworkCheck = (choice: NetworkChoice) => Promise<SealingOffer>;

const OPEN: NetworkChoice = { network: undefined, allowedHosts: undefined };

export async function pickNetwork(
  title: string,
  { allowedHosts }: NetworkChoice,
  check: NetworkCheck,
): Promise<NetworkChoice> {
  const choices = [
    { label: "Sealed", description: "agents reach only their model, and the hosts that you allow" },
    { label: "Open", description: "agents reach all that you can" },
  ];
  const { label } = await askOne(choices, { title, placeHolder: "What may the agents reach?" });
  if (label === "Open") return OPEN;
  const checked = (text: string) =>
    check({ network: "sealed", allowedHosts: text.split(/[\s,]+/).filter(Boolean) });
  const text = await askText({
    title,
    value: allowedHosts?.join(" "),
    prompt: "Which other hosts? Leave empty for none. A registry may hold the fixed release.",
    placeHolder: "docs.example.com *.corp.example localhost:11434",
    validateInput: (text) => checked(text).then(() => undefined, messageOf),
  });
  return { network: "sealed", allowedHosts: (await checked(text)).allowedHosts };
}

/** For the confirmation. The last choice is never loosened unseen, so it says if that cannot be. */
export function describeNetwork(choice: NetworkChoice, { obstacle, risk }: SealingOffer) {
  const cannot = obstacle && `The network cannot be sealed here. ${obstacle}`;
  if (choice.network !== "sealed") {
    return { notes: [], warnings: risk ? [[risk, cannot].filter(Boolean).join(" ")] : [] };
  }
  const hosts = ["their model", ...(choice.allowedHosts ?? [])].join(", ");
  if (cannot) return { notes: [], warnings: [`${cannot} Change the plan to run it open.`] };
  return { notes: [`The network is sealed. Agents reach only ${hosts}.`], warnings: [] };
}
