// A reporter for `node --test` that writes beside itself, one JSON object a line. Unlike TAP, it
// says which file each test is in, and which tests were declared but never ran.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

const KEPT = ["test:enqueue", "test:start", "test:pass", "test:fail", "test:stderr"];

export default async function* report(events) {
  const target = new URL(`node-${randomUUID()}.jsonl`, import.meta.url);
  const write = (facts) => appendFileSync(target, `${JSON.stringify(facts)}\n`);
  write({ event: "start", folder: process.cwd() });
  for await (const { type, data } of events) {
    if (!KEPT.includes(type)) continue;
    const error = data.details?.error?.cause ?? data.details?.error;
    write({
      event: type,
      name: data.name,
      nesting: data.nesting,
      file: data.file,
      line: data.line,
      skipped: [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false),
      suite: data.details?.type === "suite",
      inherited: data.details?.error?.failureType === "subtestsFailed",
      message: data.message ?? String(error?.message ?? error ?? ""),
      stack: String(error?.stack ?? ""),
    });
  }
  write({ event: "finish" });
  yield "";
}
