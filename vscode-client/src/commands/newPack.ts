/** New packs: from a commit, a goal or a template. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { NewPackArguments } from "../protocol";
import type { Connection } from "../server/connection";
import { inform, requireTrust, warn } from "../server/messages";
import { label } from "../text";
import { devcontainerStep } from "./devcontainers";
import { showDrafts } from "./improvements";
import { pickFolder } from "./pickers";
import { type Answers, runWizard, type Step, type TextStep } from "./wizard";

type PackSource = Pick<
  NewPackArguments,
  "commit" | "goal" | "expect" | "template" | "assist" | "devcontainer"
>;

const ANOTHER_COMMIT = "another";
const ASSIST = "assist";

export class NewPacks {
  constructor(
    private readonly connection: Connection,
    private readonly jobs: Jobs,
  ) {}

  async fromCommit(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    const { commits } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Reading the history" },
      () => this.connection.request("arena.listCommits", { uri }),
    );
    const items = commits.map(({ commit, subject }) => ({
      value: commit,
      label: `$(git-commit) ${label(subject)}`,
      description: commit.slice(0, 7),
    }));
    const listed: Step = {
      key: "listed",
      placeholder: "Which fix? Its setup and tests will be run in a copy of the repository.",
      items: [
        ...items,
        { value: ANOTHER_COMMIT, label: "$(edit) Another commit...", alwaysShow: true },
      ],
    };
    const typed: Step = {
      key: "typed",
      prompt: "A commit's hash, a branch or a tag.",
      check: (commit) =>
        commit
          ? this.connection.request("arena.checkNewPack", { uri, commit })
          : { problem: "Name a commit." },
    };
    const assistant = await this.assistantStep(uri);
    const place = await devcontainerStep(this.connection, uri);
    const isTyped = (answers: Answers) => answers.listed === ANOTHER_COMMIT;
    await this.ask(
      "New Pack from Commit",
      uri,
      // An agent is asked for only once a setup has failed.
      (answers) => [
        listed,
        ...(isTyped(answers) ? [typed] : []),
        ...(place ? [place] : []),
        ...(ASSIST in answers ? [assistant] : []),
      ],
      (answers) => ({
        commit: (isTyped(answers) ? answers.typed : answers.listed) ?? "",
        assist: answers[ASSIST] || undefined,
        devcontainer: (place && answers[place.key]) || undefined,
      }),
    );
  }

  private async assistantStep(uri: string): Promise<Step> {
    // A broken arena.toml must not stand in the way of a pack that needs no agent.
    const { agents } = await this.connection
      .request("arena.listAgents", { uri })
      .catch(() => ({ agents: [] }));
    const items = agents
      .filter(({ tier }) => tier !== "scripted" && tier !== "blocked")
      .map(({ name, description }) => ({
        value: name,
        label: label(name),
        description: label(description),
      }));
    return {
      key: ASSIST,
      placeholder: "Which agent should propose a setup, and then improve the pack? You pay for it.",
      items: [...items, { value: "", label: "No agent" }],
    };
  }

  async fromGoal(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    await this.connection.ready();
    const steps: Step[] = [
      {
        key: "goal",
        prompt: "What should the agent do?",
        check: (goal) => (goal ? {} : { problem: "Say what the agent is to do." }),
      },
      {
        key: "paths",
        prompt: "Where should the change go? Paths or globs. Leave empty for anywhere.",
        placeholder: "src/**, docs/*.md",
        check: async (paths) => {
          const read = await this.connection.request("arena.checkNewPack", {
            uri,
            expect: [paths],
          });
          const quoted = read.expect.map((glob) => `“${glob}”`).join(" and ");
          return { problem: read.problem, note: quoted && `Changes are expected in ${quoted}.` };
        },
      },
    ];
    await this.ask(
      "New Pack from Goal",
      uri,
      () => steps,
      ({ goal = "", paths = "" }) => ({ goal, expect: [paths] }),
    );
  }

  async fromTemplate(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    const { templates } = await this.connection.request("arena.listTemplates", {});
    const items = templates.map(({ name, description }) => ({
      value: name,
      label: name,
      detail: description,
    }));
    await this.ask(
      "New Pack from Template",
      uri,
      () => [{ key: "template", placeholder: "Which template?", items }],
      ({ template = "" }) => ({ template }),
    );
  }

  private ask(
    title: string,
    uri: string,
    steps: (answers: Answers) => Step[],
    source: (answers: Answers) => PackSource,
  ): Promise<void> {
    const tests: TextStep = {
      key: "testCommand",
      prompt: "The command that runs the tests. Leave empty to have it detected.",
      check: (testCommand) =>
        testCommand ? this.connection.request("arena.checkNewPack", { uri, testCommand }) : {},
    };
    return runWizard({
      title,
      uri,
      // The test command is asked for only once detecting it has failed.
      steps: (answers) => [...steps(answers), ...(tests.key in answers ? [tests] : [])],
      finish: (answers) => this.create(uri, source(answers), answers.testCommand || undefined),
      remedies: {
        "give-test-command": { button: "Give a Test Command", key: tests.key },
        "mend-setup": { button: "Ask an Agent", key: ASSIST },
      },
    });
  }

  private async create(uri: string, source: PackSource, testCommand?: string): Promise<void> {
    const pack = await this.jobs.execute("arena.newPack", { uri, testCommand, ...source });
    await vscode.window.showTextDocument(vscode.Uri.parse(pack.uri), { preview: false });
    if (pack.summary) inform(pack.summary);
    for (const warning of pack.warnings) warn(warning);
    if (pack.report) await showDrafts(pack.report);
  }
}
