import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import { omit } from "../../core/options.js";
import * as JOBS from "../../jobs/registry.js";
import { callOf } from "../../run/resume.js";
import { startOf } from "../../store/finished-run.js";
import { defaultStore, isPostgres } from "../../store/location.js";
import type { StoredRun } from "../../store/store.js";
import { withSecrets } from "../../system/secrets.js";
import { changingCommands } from "../command-flags.js";
import { type CommandInput, readConfig, toCommandInput } from "../config.js";
import { jobFlags } from "../flags.js";
import { readInputs } from "../inputs.js";
import { type Invocation, isInvocation } from "../invocation.js";
import { perform } from "../perform.js";
import { requireRun, withStore } from "../stores.js";

/** How a run was started: as its metadata says or, for a program of the config, as its entry does. */
export async function invocationOf(run: StoredRun): Promise<Invocation | undefined> {
  if (isInvocation(run.metadata)) return run.metadata;
  const start = startOf(run);
  const { program } = start ?? {};
  // A row's checks need the row, which only its batch has.
  if (!start || !program || run.runId.includes("/") || !(await readConfig()).programs.has(program))
    return undefined;
  const input = await toCommandInput([], jobFlags(JOBS.solveJob), { program, scope: run.scope });
  const [task, begun] = callOf(start);
  const inputs = { ...(await readInputs(input)), ...begun, task } as Invocation["inputs"];
  return {
    command: JOBS.solveJob.name,
    cwd: process.cwd(),
    flags: omit(input.flags, "store"),
    inputs,
  };
}

export function resume({ args: [runId = ""], flags, typed }: CommandInput): Promise<number> {
  return withStore(flags, async (store) => {
    const metadata = await invocationOf(await requireRun(store, runId, flags));
    const job = Object.values(JOBS).find(({ name }) => name === metadata?.command);
    if (!metadata || !job) {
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
