/** Finding and running programs on this machine. */

import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";

export const WINDOWS = process.platform === "win32";

export function executableName(name: string): string {
  return WINDOWS ? `${name}.exe` : name;
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Relative entries of PATH are skipped, because they would let a workspace supply the program. */
export function findOnPath(name: string): string[] {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, executableName(name)))
    .filter(isExecutable);
}

export interface Invocation {
  cwd: string;
  signal: AbortSignal;
  onOutput(text: string): void;
}

/** Resolves to whether the program ran and exited with status 0. */
export function succeeds(program: string, args: string[], how: Invocation): Promise<boolean> {
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      cwd: how.cwd,
      signal: how.signal,
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    child.stdout.setEncoding("utf8").on("data", how.onOutput);
    child.stderr.setEncoding("utf8").on("data", how.onOutput);
    child.on("error", (error) => {
      how.onOutput(error.message);
      resolve(false);
    });
    child.on("close", (status) => resolve(status === 0));
  });
}
