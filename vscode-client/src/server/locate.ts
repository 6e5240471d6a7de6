/** Which `arena-ls` to start: the configured one, the one on PATH, or the bundled one. */

import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { BundledServer } from "./bundled";
import { findOnPath, isExecutable } from "./programs";

let installing: Promise<string> | undefined;

export async function locateServer(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  askedFor: boolean,
): Promise<string> {
  const configured = vscode.workspace.getConfiguration("arena").get("serverPath", "").trim();
  if (configured) return configuredServer(configured);
  return findOnPath("arena-ls")[0] ?? (await bundledServer(context, log, askedFor));
}

function configuredServer(setting: string): string {
  const program = setting.replace(/^~(?=[\\/])/, homedir);
  if (!path.isAbsolute(program)) {
    throw new Error(`The setting arena.serverPath must be an absolute path, not "${setting}".`);
  }
  if (!isExecutable(program)) {
    throw new Error(`There is no program at ${program}. Correct or clear arena.serverPath.`);
  }
  return program;
}

async function bundledServer(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  askedFor: boolean,
): Promise<string> {
  const bundled = BundledServer.find(context);
  if (!bundled) {
    throw new Error(
      "arena-ls is not on PATH, and this build of the extension carries no copy. " +
        "Install arena-ls, or set arena.serverPath.",
    );
  }
  const present = bundled.program ?? installing;
  if (present) return present;

  const python = await bundled.findPython();
  if (!python) {
    throw new Error(
      "Arena needs Python 3.11 or later, and found none on PATH. " +
        "Install Python and restart the server, or set arena.serverPath.",
    );
  }
  // Whoever agreed to the first installation is not asked again for an update.
  if (!bundled.wasEverInstalled && !(await agreesToInstall(askedFor))) {
    log.warn("The server is not installed. Restart Server offers to install it again.");
    throw new vscode.CancellationError();
  }
  // A command may have installed it while the notification waited for an answer.
  const installed = bundled.program;
  if (installed) return installed;
  installing ??= bundled.install(python, log).finally(() => {
    installing = undefined;
  });
  return installing;
}

/** A dialog answers a command. Merely opening a pack earns no more than a notification. */
async function agreesToInstall(modal: boolean): Promise<boolean> {
  const question = "Install the Arena language server?";
  const detail =
    "It comes with this extension and goes into the extension's own storage. " +
    "pip downloads its dependencies.";
  const answer = await (modal
    ? vscode.window.showInformationMessage(question, { modal, detail }, "Install")
    : vscode.window.showInformationMessage(`${question} ${detail}`, "Install", "Not Now"));
  return answer === "Install";
}
