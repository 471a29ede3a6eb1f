import { openMemory } from "./memory/memory.js";
import { modelResolver } from "./models/resolve.js";
import type { Host } from "./run/job.js";
import { openStore } from "./store/open.js";

/** Most runs do without it. */
let confident: Promise<typeof import("./run/confident.js")> | undefined;

/** Named providers, SQLite and Postgres stores, and the built-in memory. */
export const NODE_HOST: Host = {
  modelResolver,
  openStore,
  openMemory,
  async withConfidence(roles, circumstances) {
    confident ??= import("./run/confident.js");
    return (await confident).withConfidence(roles, circumstances);
  },
  warn: (message) => process.emitWarning(message, "ReflexionWarning"),
};
