/** The wheel inside the .vsix, and its installation into the extension's own storage. */

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { executableName, findOnPath, type Invocation, succeeds, WINDOWS } from "./programs";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";

export class BundledServer {
  private readonly folder: string;
  private readonly receipt: string;
  readonly program: string;

  static find(context: vscode.ExtensionContext): BundledServer | undefined {
    const folder = context.asAbsolutePath("bundled");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const wheel = names.sort().findLast((name) => name.endsWith(".whl"));
    const storage = context.globalStorageUri.fsPath;
    return wheel ? new BundledServer(path.join(folder, wheel), storage) : undefined;
  }

  private constructor(
    private readonly wheel: string,
    private readonly storage: string,
  ) {
    this.folder = path.join(storage, "server");
    this.receipt = path.join(this.folder, "wheel.sha256");
    this.program = this.script("arena-ls");
  }

  /** The receipt is written last, so an interrupted installation counts as none. */
  get state(): "absent" | "outdated" | "installed" {
    if (!fs.existsSync(this.receipt)) return "absent";
    const current = fs.readFileSync(this.receipt, "utf8") === this.wheelHash();
    // The link to Python dangles once the user upgrades or removes that Python.
    return current && fs.existsSync(this.script("python")) ? "installed" : "outdated";
  }

  async findPython(): Promise<string | undefined> {
    fs.mkdirSync(this.storage, { recursive: true });
    for (const python of PYTHONS.flatMap(findOnPath)) {
      const how = { cwd: this.storage, signal: AbortSignal.timeout(30_000), onOutput() {} };
      if (await succeeds(python, ["-I", "-c", IS_RECENT], how)) return python;
    }
    return undefined;
  }

  async install(python: string, log: vscode.LogOutputChannel): Promise<void> {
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
        if (await succeeds(program, ["-I", "-m", ...args], how)) return;
        throw abort.signal.aborted ? new vscode.CancellationError() : new Error(failure);
      };

      progress.report({ message: "creating its environment" });
      await step(
        python,
        ["venv", "--clear", this.folder],
        `${python} could not create a virtual environment. On Debian and Ubuntu, install python3-venv.`,
      );
      progress.report({ message: "downloading its dependencies" });
      await step(
        this.script("python"),
        ["pip", "install", "--disable-pip-version-check", "--no-input", this.wheel],
        "pip could not install the Arena server's dependencies. Check your network and pip's settings.",
      );
      fs.writeFileSync(this.receipt, this.wheelHash());
    });
  }

  private script(name: string): string {
    return path.join(this.folder, WINDOWS ? "Scripts" : "bin", executableName(name));
  }

  private wheelHash(): string {
    return createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex");
  }
}
