/** Choosing agents, checking them, and naming a new variant. */

import * as vscode from "vscode";
import type { AdapterInfo, AgentInfo, Preflight } from "../protocol";
import type { Connection } from "../server/connection";
import { inform, reported, requireTrust } from "../server/messages";
import { label, messageOf } from "../text";
import { askMany, askOne } from "./questions";
import { type Answers, runWizard } from "./wizard";

type AgentItem = vscode.QuickPickItem & { agent?: AgentInfo };

const STATE_ICONS: Record<Preflight["state"], string> = {
  ready: "pass",
  unverified: "question",
  missing: "circle-slash",
  blocked: "error",
};

const ADD_VARIANT = { iconPath: new vscode.ThemeIcon("add"), tooltip: "Add Variant" };

const STATES_LAST_MS = 5 * 60_000;

let recent: { key: string; until: number; agents: Promise<AgentInfo[]> } | undefined;

/** The list appears at once. Preflight starts each CLI, so its states follow. */
export async function pickAgents(
  connection: Connection,
  uri: string,
  title: string,
  last: string[],
): Promise<string[]> {
  const { agents } = await connection.request("arena.listAgents", { uri });
  const picker = vscode.window.createQuickPick<AgentItem>();
  const items = agentItems(agents, "checking", last);
  for (const item of items) item.picked = last.includes(item.agent?.name ?? "");
  picker.busy = true;
  picker.keepScrollPosition = true;
  picker.buttons = [ADD_VARIANT];
  picker.onDidTriggerButton(() => {
    picker.hide();
    void reported(addVariant)(connection, uri);
  });

  const showStates = (checked: AgentInfo[]) => {
    const names = (chosen: readonly AgentItem[]) => chosen.map((item) => item.agent?.name);
    const [ticked, active] = [names(picker.selectedItems), names(picker.activeItems)];
    picker.items = agentItems(checked, "not checked", last);
    const among = (some: unknown[]) =>
      picker.items.filter(({ agent }) => agent && some.includes(agent.name));
    picker.selectedItems = among(ticked);
    picker.activeItems = among(active);
    picker.busy = false;
  };
  recentStates(connection, uri, agents).then(
    (checked) => showStates(checked),
    (error) => {
      connection.log.warn(messageOf(error));
      showStates(agents);
    },
  );
  const chosen = await askMany(picker, items, title, "Which agents?");
  // In the server's order, so that lenses and reports do not shuffle from run to run.
  const names = chosen.map((item) => item.agent?.name);
  return agents.map(({ name }) => name).filter((name) => names.includes(name));
}

/** One of the named agents. */
export async function pickAgent(
  connection: Connection,
  uri: string,
  names: string[],
  title: string,
  placeHolder = "Which agent should try both? These read the file.",
): Promise<string> {
  const { agents } = await connection.request("arena.listAgents", { uri });
  const checked = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Checking agents" },
    () => recentStates(connection, uri, agents).catch(() => agents),
  );
  const offered = checked.filter(({ name }) => names.includes(name));
  const { agent } = await askOne(agentItems(offered, "not checked"), { title, placeHolder });
  return agent?.name ?? "";
}

/** Starting every CLI takes seconds, and would slow the run that the user is about to time. */
function recentStates(
  connection: Connection,
  uri: string,
  listed: AgentInfo[],
): Promise<AgentInfo[]> {
  const edited = vscode.workspace.textDocuments.filter(({ uri }) =>
    uri.path.endsWith("/arena.toml"),
  );
  const key = JSON.stringify([uri, listed, edited.map((settings) => settings.getText())]);
  if (recent?.key !== key || Date.now() > recent.until) {
    const checked = connection.request("arena.listAgents", { uri, preflight: "trusted" });
    checked.catch(() => {
      recent = undefined;
    });
    recent = {
      key,
      until: Date.now() + STATES_LAST_MS,
      agents: checked.then(({ agents }) => agents),
    };
  }
  return recent.agents;
}

export async function checkAgents(connection: Connection, uri?: string): Promise<void> {
  requireTrust();
  recent = undefined;
  await connection.ready();
  const { agents } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Checking agents" },
    () => connection.request("arena.listAgents", { uri, preflight: "all" }),
  );
  const items = agentItems(
    agents.filter(({ tier }) => tier !== "scripted"),
    "not checked",
  );
  for (const item of items) {
    if (!item.agent) continue;
    item.description = label(factsOf(item.agent, "not checked", false));
    item.detail = label(advice(item.agent));
  }
  const options = {
    title: "Check Agents",
    placeHolder: "Select an agent to keep its advice in view",
  };
  const { agent } = await askOne(items, options);
  if (agent) inform(`${agent.name}: ${advice(agent)}`);
}

function advice({ preflight, description }: AgentInfo): string {
  return preflight ? `${preflight.message} ${preflight.nextStep ?? ""}`.trim() : description;
}

function agentItems(agents: AgentInfo[], unchecked: string, last: string[] = []): AgentItem[] {
  const groupOf = ({ name, configured, tier }: AgentInfo) => {
    if (last.includes(name)) return "Last choice";
    if (configured) return "arena.toml";
    return tier === "scripted" ? "Scripted" : "Agent CLIs";
  };
  return ["Last choice", "arena.toml", "Scripted", "Agent CLIs"].flatMap((group) => [
    { label: group, kind: vscode.QuickPickItemKind.Separator },
    ...agents.filter((agent) => groupOf(agent) === group).map((each) => agentItem(each, unchecked)),
  ]);
}

function agentItem(agent: AgentInfo, unchecked: string): AgentItem {
  const { name, tier, preflight, description } = agent;
  if (tier === "scripted") {
    return { agent, label: `$(symbol-event) ${label(name)}`, description: label(description) };
  }
  const icon = preflight ? STATE_ICONS[preflight.state] : "ellipsis";
  return {
    agent,
    label: `$(${icon}) ${label(name)}`,
    description: label(factsOf(agent, unchecked, true)),
  };
}

function factsOf(agent: AgentInfo, unchecked: string, withCause: boolean): string {
  const { tier, preflight, description, configured } = agent;
  const cause = withCause && preflight?.state === "blocked" && preflight.message;
  const facts = [preflight?.state ?? unchecked, tier, preflight?.version, payer(preflight)];
  return [...facts, cause || (configured && description)].filter(Boolean).join(" · ");
}

function payer(preflight: Preflight | null): string | undefined {
  const billing = preflight?.billing;
  if (!billing) return undefined;
  if (billing.insteadOf) return `bills ${billing.source}, not ${billing.insteadOf}`;
  return billing.kind === "subscription" ? "subscription" : `bills ${billing.source}`;
}

const QUESTIONS: Record<string, string> = {
  command: "The command. It gets the prompt on stdin, and starts in the workspace.",
  model: "The model. Leave empty for the agent's default.",
  reasoning: "The reasoning effort, such as low or high. Leave empty for the default.",
};

export async function addVariant(connection: Connection, uri: string): Promise<void> {
  const { adapters } = await connection.request("arena.listAgents", { uri });
  // A known CLI may be given another command too, which is rare enough to leave to the file.
  const keysOf = ({ adapter }: Answers) =>
    Object.keys(QUESTIONS).filter(
      (key) =>
        adapters.find(({ name }) => name === adapter)?.keys.includes(key) &&
        (key === "command") === (adapter === "command"),
    );
  const fieldsOf = (answers: Answers, keys = keysOf(answers)): Answers =>
    Object.fromEntries(["adapter", ...keys].map((key) => [key, answers[key] ?? ""]));
  const check = (fields: Answers, name?: string) =>
    connection.request("arena.checkVariant", { uri, name, fields });

  await runWizard({
    title: "Add Variant",
    uri,
    steps: (answers) => [
      { key: "adapter", placeholder: "Which agent?", items: adapters.map(adapterItem) },
      ...keysOf(answers).map((key) => ({
        key,
        prompt: QUESTIONS[key] ?? "",
        placeholder: key,
        check: (text: string) => check(fieldsOf({ ...answers, [key]: text }, [key])),
      })),
      {
        key: "name",
        prompt: "The variant's name, as results will show it.",
        suggestion: suggestedName(fieldsOf(answers)),
        check: (name) => check(fieldsOf(answers), name),
      },
    ],
    finish: async (answers) => {
      const variant = { uri, name: answers.name ?? "", fields: fieldsOf(answers) };
      const added = await connection.request("arena.addVariant", variant);
      const selection = new vscode.Range(added.line, 0, added.line, 0);
      const file = vscode.Uri.parse(added.uri);
      await (await vscode.window.showTextDocument(file, { selection })).document.save();
    },
  });
}

function suggestedName({ adapter, model, reasoning }: Answers): string {
  const parts = [adapter, model, reasoning].filter(Boolean);
  return (parts.length > 1 ? parts.join("-") : `my-${adapter}`).replace(/[^\w.-]+/g, "-");
}

function adapterItem({ name, tier, description }: AdapterInfo) {
  return { value: name, label: name, description: `${tier} · ${description}` };
}
