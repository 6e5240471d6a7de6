/** Running things: a comparison, a proof, or judges against the working tree. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import { canonical, type Packs } from "../packs";
import type { Connection } from "../server/connection";
import { inform, requireTrust, warn } from "../server/messages";
import { counted, label } from "../text";
import type { Runs } from "../views/runs/tree";
import { pickAgents } from "./agents";
import { type InstructionEdit, planInstructions } from "./instructions";
import { describeNetwork, type NetworkChoice, pickNetwork } from "./network";
import { pickPack, pickPacks } from "./pickers";
import {
  confirmPlan,
  type Plan,
  pickQuestion,
  pickSize,
  revisionsOfComparison,
  UNTIL_DECIDED,
} from "./plans";
import { announceRun } from "./reports";

interface Choice extends Plan {
  uris: string[];
  agents: string[];
  repo?: string;
  /** What the agents were made from. Run Again takes that file as it is then. */
  edit?: InstructionEdit;
}

const TITLE = "Run Comparison";
const LAST_CHOICE = "lastChoice";

export class Comparisons {
  constructor(
    private readonly memory: vscode.Memento,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    private readonly packs: Packs,
    private readonly runs: Runs,
  ) {}

  async compare(given?: string[], repo?: string): Promise<void> {
    requireTrust();
    const last = this.memory.get<Choice>(LAST_CHOICE);
    const uris = given?.map(canonical) ?? (await pickPacks(this.packs, TITLE, last?.uris ?? []));
    // The server would refuse too, but only after the other questions.
    for (const uri of uris) {
      await this.packs.refresh(uri);
      const pack = this.packs.get(uri);
      if (pack?.problem) throw new Error(`"${pack.title}" cannot run. ${pack.problem}`);
    }
    const agents = await pickAgents(this.connection, uris[0] ?? "", TITLE, last?.agents ?? []);
    const subject = { uris, agents, repo };
    const size = await pickSize(TITLE, agents, last, (plan) =>
      this.forecast({ ...subject, ...plan }),
    );
    const question = size.untilDecided ? await pickQuestion(TITLE, agents) : {};
    const kept = { maxCostUsd: last?.maxCostUsd, ...this.lastNetwork() };
    await this.propose({ ...subject, ...size, ...question, ...kept });
  }

  async compareInstructions(edit: InstructionEdit, plan: Plan = UNTIL_DECIDED): Promise<void> {
    requireTrust();
    const { question, ...subject } = await planInstructions(this.connection, edit);
    const choice = { ...this.lastNetwork(), ...plan, ...subject, baseline: subject.agents[0] };
    await this.propose(choice, question);
  }

  async again(): Promise<void> {
    requireTrust();
    const last = this.memory.get<Choice>(LAST_CHOICE);
    if (last?.edit) return this.compareInstructions(last.edit, last);
    for (const uri of last?.uris ?? []) await this.packs.refresh(uri);
    // After a pack was renamed or deleted, there is no same choice to make.
    await (last?.uris.every((uri) => this.packs.get(uri)) ? this.propose(last) : this.compare());
  }

  async run(choice: Choice): Promise<void> {
    await this.memory.update(LAST_CHOICE, choice);
    await announceRun(this.runs, await this.jobs.execute("arena.run", argumentsOf(choice)));
  }

  private async propose(choice: Choice, question?: string): Promise<void> {
    const { warnings } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Checking the agents' instructions" },
      () => this.connection.request("arena.checkInstructions", argumentsOf(choice)),
    );
    const check = (network: NetworkChoice) =>
      this.connection.request("arena.checkNetwork", argumentsOf({ ...choice, ...network }));
    const offer = await check({});
    const revisions = revisionsOfComparison(TITLE, choice.agents);
    if (!offer.obstacle || choice.network) {
      revisions.Network = (plan) => pickNetwork(TITLE, plan, check);
    }
    const plan = await confirmPlan(
      question ?? `Start a comparison on ${counted(choice.uris.length, "pack")}?`,
      choice,
      async (plan) => {
        const forecast = await this.forecast({ ...choice, ...plan });
        const network = describeNetwork(plan, offer);
        return {
          ...forecast,
          plan: [forecast.plan, ...network.notes].join(" "),
          warnings: [...forecast.warnings, ...warnings, ...network.warnings],
        };
      },
      revisions,
      Boolean(offer.risk && !offer.obstacle),
    );
    await this.run({ ...choice, ...plan });
  }

  private lastNetwork(): NetworkChoice {
    const { network, allowedHosts } = this.memory.get<Choice>(LAST_CHOICE) ?? {};
    return { network, allowedHosts };
  }

  private forecast(choice: Choice) {
    return this.connection.request("arena.forecast", argumentsOf(choice));
  }

  async prove(given?: { uri: string }): Promise<void> {
    requireTrust();
    const argument = given ?? { uri: await pickPack(this.packs, "Prove Pack") };
    const { proven, summary } = await this.jobs.execute("arena.prove", argument);
    (proven ? inform : warn)(summary);
  }

  async judge(argument: { uri: string; id?: string }): Promise<void> {
    const { judges } = await this.jobs.execute("arena.judge", argument);
    const [only] = judges;
    const passed = judges.filter(({ verdict }) => verdict === "passed").length;
    const summary =
      only && judges.length === 1
        ? `${only.label}: ${only.verdict}`
        : `${passed} of ${counted(judges.length, "judge")} passed`;
    vscode.window.setStatusBarMessage(label(`${summary} on the working tree`), 8000);
  }
}

function argumentsOf({ edit: _, ...choice }: Choice) {
  const cluster = vscode.workspace.getConfiguration("arena").get("cluster", "").trim();
  return { ...choice, cluster: cluster || undefined };
}
