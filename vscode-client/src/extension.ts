/** Wires the server, the views and the commands together. */

import * as vscode from "vscode";
import { addVariant, checkAgents } from "./commands/agents";
import { Changes } from "./commands/changes";
import { Comparisons } from "./commands/comparisons";
import { exportRuns } from "./commands/exports";
import { Improvements } from "./commands/improvements";
import { instructionFile } from "./commands/instructions";
import { markTrial } from "./commands/marks";
import { Mining } from "./commands/mining";
import { NewPacks } from "./commands/newPack";
import { pickFolder, pickPlace } from "./commands/pickers";
import { Replays } from "./commands/replays";
import { compareRuns, showReport } from "./commands/reports";
import { Survivors } from "./commands/survivors";
import { Jobs } from "./jobs";
import { lensMiddleware } from "./lenses";
import { Packs } from "./packs";
import type { RunHeading } from "./protocol";
import { Connection } from "./server/connection";
import { reported } from "./server/messages";
import { preferTomlLanguage } from "./settingsLanguage";
import { registerVersions } from "./versions";
import { createActivityChannel } from "./views/activity";
import { Pages } from "./views/pages";
import { Runs } from "./views/runs/tree";
import type { TrialNode } from "./views/runs/trialRows";
import { createStatusItem } from "./views/status";
import { createTestingView, type TestingView } from "./views/testing/controller";
import { openWalkthrough } from "./views/walkthrough";

const SERVER_SETTINGS = ["arena.serverPath", "arena.sandbox", "arena.allow", "arena.allowEval"];

let running: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const connection = new Connection(context);
  running = connection;
  const jobs = new Jobs(connection);
  const packs = new Packs(connection);
  const runs = new Runs(connection, jobs, packs);
  const icon = vscode.Uri.joinPath(context.extensionUri, "media", "icon.png");
  const pages = new Pages(icon, connection, runs);
  const comparisons = new Comparisons(context.workspaceState, connection, jobs, packs, runs);
  const changes = new Changes(connection);
  const survivors = new Survivors(connection, jobs, packs);
  const improvements = new Improvements(connection, jobs, packs);
  const newPacks = new NewPacks(connection, jobs);
  const mining = new Mining(connection, jobs, packs, comparisons, improvements);
  const replays = new Replays(context.workspaceState, connection, jobs, runs);
  const activity = createActivityChannel(jobs);
  let tests: TestingView | undefined;
  // A controller brings the Testing view with it, which a window with no packs does not need.
  packs.onDidChange(() => {
    if (packs.all.length) tests ??= createTestingView(connection, packs, jobs, comparisons);
  });
  Object.assign(connection.middleware, lensMiddleware(comparisons, survivors, improvements));

  const commands: Record<string, (...args: never[]) => unknown> = {
    runComparison: (clicked?: unknown, selected?: unknown) =>
      comparisons.compare(filesOf(selected) ?? filesOf([clicked])),
    compareInstructions: (clicked?: unknown) =>
      comparisons.compareInstructions({ uri: instructionFile(clicked) }),
    runAgain: () => comparisons.again(),
    resumeRun: (run?: GivenRun) => replays.start("resume", folderOf(run)),
    extendRun: (run?: GivenRun) => replays.start("extend", folderOf(run)),
    rerunRun: (run?: GivenRun) => replays.start("rerun", folderOf(run)),
    rejudgeRun: (run?: GivenRun) => replays.start("rejudge", folderOf(run)),
    pickRunAction: (heading: RunHeading) => replays.pickAction(heading),
    cancel: () => jobs.cancel(),
    provePack: (clicked?: unknown) =>
      comparisons.prove(clicked instanceof vscode.Uri ? { uri: String(clicked) } : undefined),
    provePackWithMutants: (clicked?: unknown) =>
      survivors.prove(clicked instanceof vscode.Uri ? { uri: String(clicked) } : undefined),
    improvePack: (clicked?: unknown) =>
      improvements.start(clicked instanceof vscode.Uri ? [{ uri: String(clicked) }] : undefined),
    mineHistory: () => mining.start(),
    newPackFromCommit: () => newPacks.fromCommit(),
    newPackFromGoal: () => newPacks.fromGoal(),
    newPackFromTemplate: () => newPacks.fromTemplate(),
    checkAgents: async () => checkAgents(connection, await pickPlace(packs)),
    addVariant: async () =>
      addVariant(connection, (await pickPlace(packs)) ?? (await pickFolder())),
    showReport: (run?: GivenRun) => showReport(runs, pages, folderOf(run)),
    compareRuns: (run?: GivenRun) => compareRuns(runs, pages, folderOf(run)),
    exportRun: (run?: GivenRun) => exportRuns(connection, runs, folderOf(run)),
    showHistory: async () => pages.show({ kind: "history", uri: await pickPlace(packs) }),
    clearResults: async () => {
      await connection.request("arena.clearResults", {});
      tests?.clearResults();
    },
    showActivity: () => activity.show(true),
    openDemo: async (options?: { run?: boolean }) => {
      const folder = vscode.Uri.file(context.globalStorageUri.fsPath);
      const { uri, agents } = await connection.request("arena.createDemo", {
        uri: String(vscode.Uri.joinPath(folder, "demo")),
      });
      await vscode.window.showTextDocument(vscode.Uri.parse(uri), { preview: false });
      await packs.refresh(uri);
      if (options?.run) await comparisons.run({ uris: [uri], agents, repeat: 1 });
    },
    getStarted: () => openWalkthrough(`${context.extension.id}#start`),
    openSetting,
    restartServer: () => connection.restart(),
    showServerLog: () => connection.log.show(true),
    refreshRuns: () => runs.reload(),
    showOlderRuns: () => runs.showOlder(),
    openEvidence: onRow(changes.openEvidence.bind(changes)),
    goToJudge: onRow(changes.goToJudge.bind(changes)),
    openDiff: onRow(changes.openDiff.bind(changes)),
    compareWithAgent: onRow(changes.compareWithAgent.bind(changes)),
    showChanges: onRow(changes.showAll.bind(changes)),
    applyPatch: onRow(changes.applyPatch.bind(changes)),
    markRight: onRow((row: TrialNode) =>
      markTrial(connection, row, "right").then(() => runs.reload()),
    ),
    markWrong: onRow((row: TrialNode) =>
      markTrial(connection, row, "wrong").then(() => runs.reload()),
    ),
    confirmPatch: () => changes.confirmation.answer(true),
  };

  context.subscriptions.push(
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`arena-ls.${name}`, reported(command)),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restartForNewOptions(connection, jobs)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      const matters = SERVER_SETTINGS.some((setting) => change.affectsConfiguration(setting));
      if (matters) void restartForNewOptions(connection, jobs);
    }),
    createStatusItem(connection, jobs, packs, runs),
    packs,
    runs,
    registerVersions(),
    preferTomlLanguage(),
    pages,
    activity,
    { dispose: () => tests?.dispose() },
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** The server reads its options once. A restart would end a run, so then it is the user's call. */
async function restartForNewOptions(connection: Connection, jobs: Jobs): Promise<void> {
  if (connection.state === "stopped") return;
  const question = "Arena's new settings apply once its server restarts, which interrupts the run.";
  if (jobs.active.length && !(await vscode.window.showWarningMessage(question, "Restart Server"))) {
    return;
  }
  await connection.restart();
}

/** A run's folder, or a row that shows it. */
type GivenRun = string | { heading?: RunHeading };

function folderOf(run?: GivenRun): string | undefined {
  return typeof run === "string" ? run : run?.heading?.uri;
}

/** Menus pass whatever they were opened on. */
function filesOf(given: unknown): string[] | undefined {
  const files = Array.isArray(given) ? given.filter((each) => each instanceof vscode.Uri) : [];
  return files.length ? files.map(String) : undefined;
}

/** VS Code passes no row if the view was redrawn under the click. */
function onRow<T>(action: (row: T) => Promise<void>) {
  return (row?: T) => {
    if (!row) throw new Error("The list of runs changed just then. Try again.");
    return action(row);
  };
}

/** Our settings belong to a machine, so a remote window lists them on its Remote tab alone. */
function openSetting(name: string) {
  const page = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  return vscode.commands.executeCommand(`workbench.action.${page}`, { query: `@id:${name}` });
}
