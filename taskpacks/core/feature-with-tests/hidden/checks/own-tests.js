// Runs the new tests on a copy of the new cache whose entries never expire.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const NEVER_EXPIRES = `
import { Cache as Real } from "./real-cache.js";
export * from "./real-cache.js";
export class Cache extends Real {
  constructor(options) {
    super({ ...options, now: () => 0 });
  }
}
`;

const passes = (cwd) =>
  spawnSync(process.execPath, ["--test", "test/expiry.test.js"], { cwd }).status === 0;

const copy = mkdtempSync(join(tmpdir(), "cache-"));
for (const name of ["package.json", "src", "test"]) {
  cpSync(name, join(copy, name), { recursive: true });
}
const passesAsWritten = passes(copy);
renameSync(join(copy, "src/cache.js"), join(copy, "src/real-cache.js"));
writeFileSync(join(copy, "src/cache.js"), NEVER_EXPIRES);
const passesWhenBroken = passes(copy);
rmSync(copy, { recursive: true });

if (!passesAsWritten || passesWhenBroken) {
  const problem = passesAsWritten ? "passes although nothing expires" : "is missing or fails";
  console.error(`test/expiry.test.js ${problem}.`);
  process.exitCode = 1;
}
