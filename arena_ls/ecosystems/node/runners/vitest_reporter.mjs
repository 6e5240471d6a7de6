// Writes beside itself the errors that belong to no test, which Vitest's JSON leaves out.
import { writeFileSync } from "node:fs";

export default class {
  onTestRunEnd(_files, errors = []) {
    if (errors.length === 0 || this.config?.dangerouslyIgnoreUnhandledErrors) return;
    const messages = errors.map((error) => String(error?.message ?? error));
    writeFileSync(new URL("unhandled.txt", import.meta.url), messages.join("\n"));
  }

  // Its name before Vitest 3.
  onFinished(files, errors) {
    this.onTestRunEnd(files, errors);
  }

  onInit(vitest) {
    this.config = vitest.config;
  }
}
