import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import * as JOBS from "../../jobs/registry.js";
import { defaultStore, isPostgres } from "../../store/location.js";
import { withSecrets } from "../../system/secrets.js";
import { changingCommands } from "../command-flags.js";
import type { CommandInput } from "../config.js";
import { isInvocation } from "../invocation.js";
import { perform } from "../perform.js";
import { requireRun, withStore } from "../stores.js";

export function resume({ args: [runId = ""], flags, typed }: CommandInput): Promise<number> {
  return withStore(flags, async (store) => {
    const { metadata } = await requireRun(store, runId, flags);
    const job =
      isInvocation(metadata) && Object.values(JOBS).find(({ name }) => name === metadata.command);
    if (!job) {
      throw usageError(
        `Run ${runId} was started by a program. To resume it, run that program again with the same runId and store.`,
      );
    }
    // The run's own settings outrank today's variables and config, and only a flag outranks them.
    const merged = { ...flags, ...changingCommands(metadata.flags, withSecrets), ...typed, runId };
    merged.scope = metadata.flags.scope;
    if (metadata.cwd !== process.cwd() && existsSync(metadata.cwd)) {
      const { store: location = defaultStore() } = flags;
      merged.store = isPostgres(location) ? location : resolve(location);
      if (typed.out) merged.out = resolve(typed.out);
      process.chdir(metadata.cwd); // its checks and paths are relative to where it began
    }
    // What the run was shown of a memory file is in its journal, so the file may be gone by now.
    if (merged.memory && !existsSync(merged.memory)) merged.memory = "none";
    return perform(job, metadata.inputs, merged, store);
  });
}
