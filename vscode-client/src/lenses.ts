/** The server's lenses work in any editor. Here they get pickers, progress and clicks. */

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import type { Comparisons } from "./commands/comparisons";
import type { Improvements } from "./commands/improvements";
import type { Survivors } from "./commands/survivors";
import { actionOf, commandFor } from "./runActions";
import { reported } from "./server/messages";

export function lensMiddleware(
  comparisons: Comparisons,
  survivors: Survivors,
  improvements: Improvements,
): Middleware {
  return {
    executeCommand(command, args, next) {
      const [argument] = args;
      const action = actionOf(command);
      if (action && Object.keys(argument ?? {}).join() === "run") {
        return vscode.commands.executeCommand(commandFor(action), argument.run);
      }
      const fromLens = typeof argument?.uri === "string" && !argument.agents;
      if (!fromLens) return next(command, args);
      if (command === "arena.run")
        return reported(() => comparisons.compare([argument.uri], argument.repo))();
      if (command === "arena.compareInstructions" && !argument.agent) {
        const file = vscode.Uri.parse(argument.uri);
        return vscode.commands.executeCommand("arena-ls.compareInstructions", file);
      }
      if (command === "arena.improve" && !argument.assist)
        return reported(() => improvements.start([argument]))();
      if (command === "arena.showSurvivors") return reported(() => survivors.show(argument))();
      if (command === "arena.saveSurvivor" || command === "arena.dismissSurvivor")
        return reported(() => survivors.settle(command, argument))();
      if (command === "arena.prove" && argument.mutate)
        return reported(() => survivors.prove(argument))();
      if (command === "arena.prove") return reported(() => comparisons.prove(argument))();
      if (command === "arena.judge") return reported(() => comparisons.judge(argument))();
      return next(command, args);
    },

    async provideCodeLenses(document, token, next) {
      const lenses = await next(document, token);
      for (const lens of lenses ?? []) linkToReport(lens);
      return lenses;
    },
  };
}

function linkToReport(lens: vscode.CodeLens & { data?: { run?: string } }): void {
  if (!lens.command || lens.command.command || !lens.data?.run) return;
  lens.command = {
    title: lens.command.title,
    tooltip: "Show Report",
    command: "arena-ls.showReport",
    arguments: [lens.data.run],
  };
}
