import { openMemory } from "./memory/memory.js";
import { modelResolver } from "./models/resolve.js";
import type { Host } from "./run/job.js";
import { openStore } from "./store/open.js";

/** Named providers, SQLite and Postgres stores, and the built-in memory. */
export const NODE_HOST: Host = {
  modelResolver,
  openStore,
  openMemory,
  warn: (message) => process.emitWarning(message, "ReflexionWarning"),
};
