/** New packs: from a commit, a goal or a template. */

import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import type { PackSource } from "../protocol";
import type { Connection } from "../server/connection";
import { inform, isSilent, reported, requireTrust, warn } from "../server/messages";
import { label, messageOf, unlinked } from "../text";
import { pickFolder } from "./pickers";
import { answered, askOne, askText } from "./questions";

export class NewPacks {
  constructor(
    private readonly connection: Connection,
    private readonly jobs: Jobs,
  ) {}

  async fromCommit(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    const title = "New Pack from Commit";
    const { commits } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Reading the history" },
      () => this.connection.request("arena.listCommits", { uri }),
    );
    const items = commits.map(({ commit, subject }) => ({
      commit,
      label: `$(git-commit) ${label(subject)}`,
      description: commit.slice(0, 7),
    }));
    const other = { commit: "", label: "$(edit) Another commit...", alwaysShow: true };
    const chosen = await askOne([...items, other], {
      title,
      placeHolder: "Which fix? Its setup and tests will be run in a copy of the repository.",
      matchOnDescription: true,
    });
    const commit = chosen.commit || (await ask(title, "A commit's hash, a branch or a tag."));
    await this.create(uri, { commit });
  }

  async fromGoal(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    const title = "New Pack from Goal";
    const goal = await ask(title, "What should the agent do?");
    const globs = await askText({
      title,
      prompt: "Where should the change go? Globs, with spaces between. Leave empty for anywhere.",
      placeHolder: "src/** docs/*.md",
    });
    const expect = (globs.match(/"[^"]+"|\S+/g) ?? []).map((glob) => glob.replace(/^"|"$/g, ""));
    await this.create(uri, { goal, expect });
  }

  async fromTemplate(): Promise<void> {
    requireTrust();
    const uri = await pickFolder();
    const { templates } = await this.connection.request("arena.listTemplates", {});
    const items = templates.map(({ name, description }) => ({ label: name, detail: description }));
    const options = { title: "New Pack from Template", placeHolder: "Which template?" };
    const chosen = await askOne(items, options);
    await this.create(uri, { template: chosen.label });
  }

  private async create(uri: string, source: PackSource, testCommand?: string): Promise<void> {
    try {
      const pack = await this.jobs.execute("arena.newPack", { uri, testCommand, ...source });
      await vscode.window.showTextDocument(vscode.Uri.parse(pack.uri), { preview: false });
      if (pack.summary) inform(pack.summary);
      for (const warning of pack.warnings) warn(warning);
    } catch (error) {
      // The way out that the message names is a flag, which the editor has to ask for.
      if (isSilent(error) || !messageOf(error).includes("--test-command")) throw error;
      void reported(() => this.retry(uri, source, messageOf(error)))();
    }
  }

  private async retry(uri: string, source: PackSource, problem: string): Promise<void> {
    await answered(vscode.window.showErrorMessage(unlinked(problem), "Give a Test Command"));
    await this.create(uri, source, await ask("New Pack", "The command that runs the tests."));
  }
}

function ask(title: string, prompt: string): Promise<string> {
  const validateInput = (text: string) => (text.trim() ? undefined : prompt);
  return askText({ title, prompt, validateInput });
}
