/** Where new packs run: in one of the repository's devcontainers, or on this machine. */

import type { DevcontainerInfo } from "../protocol";
import type { Connection } from "../server/connection";
import { label } from "../text";
import type { PickStep } from "./wizard";

/** Nothing, if the repository has no devcontainer. The answer is a path, or empty for none. */
export async function devcontainerStep(
  connection: Connection,
  uri: string,
): Promise<PickStep | undefined> {
  const { devcontainers } = await connection.request("arena.listDevcontainers", { uri });
  if (devcontainers.length === 0) return undefined;
  return {
    key: "devcontainer",
    placeholder: "Where should setup, the tests and the agents run?",
    items: [
      ...devcontainers.filter(({ problem }) => !problem).map(item),
      { value: "", label: "$(vm) On this machine" },
      ...devcontainers.filter(({ problem }) => problem).map(item),
    ],
  };
}

function item({ path, problem }: DevcontainerInfo) {
  return {
    value: path,
    label: `${problem ? "$(warning)" : "$(package)"} In the devcontainer`,
    description: label(path),
    detail: problem ? label(problem) : "Needs Podman or Docker.",
  };
}
