import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

import { presentOrder } from "../src/present.js";

rmSync("build", { recursive: true, force: true });
mkdirSync("build");
const row = JSON.parse(readFileSync("data/order.json", "utf8"));
writeFileSync("build/order.json", `${JSON.stringify(presentOrder(row), null, 2)}\n`);
