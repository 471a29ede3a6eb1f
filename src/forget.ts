import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { usageError } from "./core/errors.js";
import { checked, checkFields, RUN_ID, WORDS } from "./core/rules.js";
import { NODE_HOST } from "./host.js";
import { hasLinesOf } from "./memory/file.js";
import { MEMORY_FILE } from "./memory/options.js";
import { forgetPrefixes } from "./models/local/prefix-folder.js";
import { JOURNAL_OPTIONS } from "./run/options.js";
import { withResources } from "./run/run-job.js";
import type { Forgotten, Store } from "./store/store.js";

export interface ForgetOptions {
  store: Store | string;
  /** A memory file to look in, besides `reflexion.memory.jsonl` and those that the scope's runs used. */
  file?: string;
}

/**
 * Removes all that a scope holds in a store and its queue, runs that wait or are under way included,
 * and what local models have kept of its prompts. If it is cut short, the same call finishes it.
 *
 * @example
 * ```ts
 * import { forget } from "reflexion-ts";
 *
 * const { runs, files } = await forget("acme", { store: ".reflexion" });
 * console.log(`Removed ${runs} runs. Still to edit: ${files.join(", ")}`);
 * ```
 */
export async function forget(scope: string, options: ForgetOptions): Promise<Forgotten> {
  checked(scope, RUN_ID, "The scope");
  if (!options?.store) throw usageError("`forget` needs the `store` that has the scope.");
  checkFields(options, { store: JOURNAL_OPTIONS.store, file: WORDS });
  const forgotten = await withResources(NODE_HOST, async ({ useStore }) =>
    (await useStore(options.store)).forget(scope),
  );
  await forgetPrefixes(scope);
  const known = [MEMORY_FILE, options.file ?? [], forgotten.files]
    .flat()
    .map((path) => resolve(path));
  const files: string[] = [];
  for (const path of new Set(known))
    if (existsSync(path) && (await hasLinesOf(path, scope))) files.push(path);
  return { ...forgotten, files };
}
