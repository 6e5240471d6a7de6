/** Starts the server when it is first needed, and restarts it on request. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { ClientOptions, Commands, Notifications, ResultsChanged } from "../protocol";
import { messageOf, unlinked } from "../text";
import { fromServer, toServer, VERSION_SCHEME } from "../versions";
import { locateServer } from "./locate";
import { askInDialog, showMessage } from "./messages";

export type RunEvent = Notifications["arena/runEvent"];
export type ServerState = "stopped" | "starting" | "running" | "failed";

export const INSTRUCTION_FILES = { scheme: "file", pattern: "**/{AGENTS,CLAUDE,GEMINI,QWEN}.md" };

export const DOCUMENTS = [
  ...["yaml", "json", "jsonc"].flatMap((language) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
  ]),
  { scheme: "file", pattern: "**/*.taskpack.{yaml,yml,json}" },
  { scheme: "file", pattern: "**/arena.toml" },
];

export class Connection {
  readonly log = vscode.window.createOutputChannel("Arena Server", { log: true });
  readonly middleware: lsp.Middleware = {};
  state: ServerState = "stopped";
  private client?: lsp.LanguageClient;
  private starting?: Promise<lsp.LanguageClient | undefined>;
  private stopping?: Promise<void>;
  private readonly stateChanges = new vscode.EventEmitter<ServerState>();
  private readonly runEvents = new vscode.EventEmitter<RunEvent>();
  readonly onDidChangeState = this.stateChanges.event;
  private readonly resultChanges = new vscode.EventEmitter<string>();
  readonly onDidChangeResults = this.resultChanges.event;
  readonly onRunEvent = this.runEvents.event;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** For when a pack turns up. It tries once, so that a refusal or a failure does not nag. */
  startOnce(): void {
    if (this.state === "stopped") void this.start(false);
  }

  /** The running client. If there can be none, the user has been told why. */
  async ready(): Promise<lsp.LanguageClient> {
    const client = await (this.starting ?? this.client ?? this.start(true));
    if (!client) throw new vscode.CancellationError();
    return client;
  }

  async request<C extends keyof Commands>(
    command: C,
    argument: Commands[C]["arguments"],
    workDoneToken?: string,
  ): Promise<Commands[C]["answer"]> {
    const client = await this.ready();
    const params = { command, arguments: [argument], workDoneToken };
    return client.sendRequest(lsp.ExecuteCommandRequest.type, params);
  }

  async restart(): Promise<void> {
    await this.starting;
    this.setState("starting");
    await this.stop();
    await this.start(true);
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (!client) return;
    // The server first ends its jobs' processes, which can take a moment.
    this.stopping = client.dispose(10_000).catch((error) => this.log.warn(messageOf(error)));
    await this.stopping;
  }

  private async start(askedFor: boolean): Promise<lsp.LanguageClient | undefined> {
    // An unanswered offer to install must not hold up a command, so it stays outside `starting`.
    if (!this.client) this.setState("starting");
    try {
      const command = await locateServer(this.context, this.log, askedFor);
      await this.stopping;
      if (this.client) return await (this.starting ?? this.client);
      this.starting = this.launch(command);
      return await this.starting;
    } catch (error) {
      if (this.client) return undefined;
      if (error instanceof vscode.CancellationError) this.setState("failed");
      else void this.fail(messageOf(error));
      return undefined;
    }
  }

  private async launch(command: string): Promise<lsp.LanguageClient | undefined> {
    this.log.info(`Starting ${command}`);
    const client = new QuietClient(
      "arena",
      "Arena",
      // Not the workspace: nothing there may be picked up as a module or a program.
      { command, options: { cwd: homedir() } },
      this.clientOptions(() => {
        if (this.client === client && this.state === "running") this.crashed();
      }),
    );
    client.onRequest(lsp.ShowMessageRequest.type, askInDialog);
    client.onNotification(lsp.ShowMessageNotification.type, showMessage);
    client.onNotification("arena/runEvent", (event: RunEvent) => this.runEvents.fire(event));
    client.onNotification("arena/resultsChanged", ({ uri }: ResultsChanged) =>
      this.resultChanges.fire(uri),
    );
    this.client = client;
    try {
      await client.start();
      this.setState("running");
      return client;
    } catch (error) {
      this.log.error(messageOf(error));
      this.client = undefined;
      const refused =
        error instanceof lsp.ResponseError && error.code === lsp.ErrorCodes.InvalidParams;
      const cause = refused ? error.message : likelyCause(command);
      void this.fail(`The Arena server did not start. ${cause}`);
      return undefined;
    } finally {
      this.starting = undefined;
    }
  }

  private clientOptions(onClosed: () => void): lsp.LanguageClientOptions {
    const settings = vscode.workspace.getConfiguration("arena");
    const sandbox = settings.get<ClientOptions["sandbox"] | "default">("sandbox");
    return {
      documentSelector: [...DOCUMENTS, INSTRUCTION_FILES, { scheme: VERSION_SCHEME }],
      uriConverters: { code2Protocol: toServer, protocol2Code: fromServer },
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware: this.middleware,
      initializationOptions: {
        restricted: !vscode.workspace.isTrusted,
        runEvents: true,
        allowEval: settings.get("allowEval"),
        allow: settings.get("allow"),
        sandbox: sandbox === "default" ? undefined : sandbox,
      } satisfies ClientOptions,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
    };
  }

  private crashed(): void {
    this.client = undefined;
    void this.fail("The Arena server stopped unexpectedly.");
  }

  private async fail(message: string): Promise<void> {
    this.log.error(message);
    this.setState("failed");
    const actions: Record<string, [string, ...unknown[]]> = {
      "Restart Server": ["arena-ls.restartServer"],
      "Show Log": ["arena-ls.showServerLog"],
      ...(message.includes("arena.serverPath") && {
        "Open Settings": ["arena-ls.openSetting", "arena.serverPath"],
      }),
    };
    const answer = await vscode.window.showErrorMessage(unlinked(message), ...Object.keys(actions));
    const action = answer && actions[answer];
    if (action) await vscode.commands.executeCommand(...action);
  }

  private setState(state: ServerState): void {
    this.state = state;
    void vscode.commands.executeCommand("setContext", "arena.serverState", state);
    this.stateChanges.fire(state);
  }
}

function likelyCause(command: string): string {
  return vscode.workspace.getConfiguration("arena").get("serverPath", "").trim()
    ? `arena.serverPath names ${command}. Check that this is a working arena-ls.`
    : "Its log says why.";
}

/** The library would add its own notifications to the one that `fail` shows. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
