/** Writes src/protocol.ts from protocol.schema.json. With --check, it fails if that is stale. */

import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const SCHEMA = new URL("../protocol.schema.json", import.meta.url);
const TYPES = new URL("../src/protocol.ts", import.meta.url);

const types = await compile(JSON.parse(readFileSync(SCHEMA, "utf8")), "Protocol", {
  bannerComment: "// Generated from arena_ls/server/messages by `make generate`. Do not edit.",
  additionalProperties: false,
  ignoreMinAndMaxItems: true,
  style: { printWidth: 100 },
});
if (!process.argv.includes("--check")) {
  writeFileSync(TYPES, types);
} else if (readFileSync(TYPES, "utf8").replaceAll("\r\n", "\n") !== types) {
  console.error("src/protocol.ts is out of date. Run `make generate`.");
  process.exitCode = 1;
}
