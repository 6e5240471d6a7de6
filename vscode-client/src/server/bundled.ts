/** The server's wheel inside the .vsix, and its installation into the extension's own storage. */

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import {
  executableName,
  findOnPath,
  type Invocation,
  isExecutable,
  succeeds,
  WINDOWS,
} from "./programs";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys, venv; sys.exit(sys.version_info < (3, 11))";
const RECEIPT = "installed.json";
const DAY_MS = 24 * 60 * 60 * 1000;

/** Written last, so that an interrupted installation counts as none. */
interface Receipt {
  wheel: string;
  folder: string;
}

export class BundledServer {
  static find(context: vscode.ExtensionContext): BundledServer | undefined {
    const folder = context.asAbsolutePath("bundled");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const [wheel, pip] = ["arena_ls-", "pip-"]
      .map((start) => names.sort().findLast((name) => name.startsWith(start)))
      .map((name) => name && path.join(folder, name));
    const storage = path.join(context.globalStorageUri.fsPath, "server");
    return wheel && pip ? new BundledServer(wheel, pip, storage) : undefined;
  }

  private constructor(
    private readonly wheel: string,
    /** Debian's and Ubuntu's Python comes with neither pip nor ensurepip. */
    private readonly pip: string,
    private readonly storage: string,
  ) {}

  get wasEverInstalled(): boolean {
    return this.receipt() !== undefined;
  }

  /** The server, if this very wheel is installed and its Python is still there. */
  get program(): string | undefined {
    const receipt = this.receipt();
    if (receipt?.wheel !== this.wheelHash()) return undefined;
    const usable = ["python", "arena-ls"].every((name) =>
      isExecutable(script(receipt.folder, name)),
    );
    return usable ? script(receipt.folder, "arena-ls") : undefined;
  }

  async findPython(): Promise<string | undefined> {
    fs.mkdirSync(this.storage, { recursive: true });
    for (const python of PYTHONS.flatMap(findOnPath)) {
      const how = { cwd: this.storage, signal: AbortSignal.timeout(30_000), onOutput() {} };
      if (await succeeds(python, ["-I", "-c", IS_RECENT], how)) return python;
    }
    return undefined;
  }

  /** Each installation has a folder of its own, since two windows may install at once. */
  async install(python: string, log: vscode.LogOutputChannel): Promise<string> {
    const folder = fs.mkdtempSync(path.join(this.storage, "venv-"));
    try {
      await this.installInto(folder, python, log);
    } catch (error) {
      await remove(folder);
      throw error;
    }
    const receipt: Receipt = { wheel: this.wheelHash(), folder };
    fs.writeFileSync(path.join(this.storage, RECEIPT), JSON.stringify(receipt));
    for (const name of fs.readdirSync(this.storage)) {
      const other = path.join(this.storage, name);
      if (Date.now() - fs.statSync(other).mtimeMs > DAY_MS) void remove(other);
    }
    return script(folder, "arena-ls");
  }

  private async installInto(folder: string, python: string, log: vscode.LogOutputChannel) {
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing the Arena server",
      cancellable: true,
    };
    await vscode.window.withProgress(options, async (progress, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort());
      const how: Invocation = {
        cwd: this.storage,
        signal: abort.signal,
        onOutput: (text) => log.info(text.trimEnd()),
      };
      const step = async (program: string, args: string[], failure: string) => {
        if (await succeeds(program, ["-I", ...args], how)) return;
        throw abort.signal.aborted ? new vscode.CancellationError() : new Error(failure);
      };

      progress.report({ message: "creating its environment" });
      await step(
        python,
        ["-m", "venv", "--without-pip", folder],
        "Python could not create an environment for the Arena server. The log says why.",
      );
      progress.report({ message: "downloading its dependencies" });
      await step(
        script(folder, "python"),
        [
          path.join(this.pip, "pip"),
          "install",
          "--disable-pip-version-check",
          "--no-input",
          this.wheel,
        ],
        "pip could not install the Arena server's dependencies. Check your network and pip's settings.",
      );
    });
  }

  private receipt(): Receipt | undefined {
    try {
      return JSON.parse(fs.readFileSync(path.join(this.storage, RECEIPT), "utf8"));
    } catch {
      return undefined;
    }
  }

  private wheelHash(): string {
    return createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex");
  }
}

function script(environment: string, name: string): string {
  return path.join(environment, WINDOWS ? "Scripts" : "bin", executableName(name));
}

/** Best effort: on Windows, a server in another window keeps its files. */
async function remove(folder: string): Promise<void> {
  await fs.promises.rm(folder, { recursive: true, force: true }).catch(() => {});
}
