import type { Tools } from "../agents/tools.js";
import { ReflexionError, usageError } from "../core/errors.js";
import { type Option, valuesWhere } from "../core/options.js";
import { missingProgram } from "../critics/command.js";
import { validatorFor } from "../critics/schema.js";
import { NODE_HOST } from "../host.js";
import { isPostgres } from "../store/location.js";
import { withoutSecrets, withSecrets } from "../system/secrets.js";
import { BATCH_OPTIONS, type BatchOptions } from "../tasks/options.js";
import { changingCommands } from "./command-flags.js";
import type { CommandInput } from "./config.js";
import { optionsFrom } from "./flag.js";
import { FLAGS, type Flags } from "./flags.js";
import { type Inputs, readInputs } from "./inputs.js";
import { agentOf, criticOf } from "./roles.js";

/** How every task of a batch is done. It travels with each queued task. */
export interface BatchSettings {
  flags: Flags;
  inputs: Inputs;
}

const ROWS = Object.fromEntries(FLAGS);

export function flagsWhere(flags: Flags, test: (row: Option) => unknown): Flags {
  return valuesWhere(flags, ROWS, test);
}

/** What a batch may ask of a worker. */
export function portable({ flags, inputs }: BatchSettings): BatchSettings {
  return {
    flags: changingCommands(
      flagsWhere(flags, (row) => row.portable),
      withoutSecrets,
    ),
    inputs,
  };
}

/** For a queued task: the batch's settings outrank the worker's own. */
export function mergeSettings(own: BatchSettings, batch: BatchSettings): BatchSettings {
  const { documents } = batch.inputs.documents.length > 0 ? batch.inputs : own.inputs;
  return {
    flags: { ...own.flags, ...changingCommands(portable(batch).flags, withSecrets) },
    inputs: { ...own.inputs, ...batch.inputs, documents },
  };
}

export function batchOptionsOf(
  { flags, inputs }: BatchSettings,
  tools?: Tools,
): BatchOptions<unknown> {
  return {
    ...optionsFrom(BATCH_OPTIONS, flags, inputs),
    actor: agentOf(flags, inputs, tools),
    criticFor: (row) => criticOf(flags, inputs.rubric, row),
  };
}

/** Before anything is spent, says what the schema leaves unchecked. */
export async function readSettings(input: CommandInput): Promise<BatchSettings> {
  const inputs = await readInputs(input);
  const { notices = [] } = inputs.schema ? await validatorFor(inputs.schema) : {};
  for (const notice of notices) NODE_HOST.warn(notice);
  return { flags: input.flags, inputs };
}

/** For work in this process. A check that cannot start is refused at once, and not at every row. */
export async function requireChecks({ check = [] }: Flags): Promise<void> {
  for (const line of check) {
    const problem = await missingProgram(line);
    if (problem) throw new ReflexionError("unjudged", problem);
  }
}

/** The settings that make it one batch and not another. */
export function identityOf({ flags, inputs }: BatchSettings): [Flags, Inputs] {
  return [flagsWhere(flags, (row) => row.identity?.includes("batch")), inputs];
}

export function queueUrlOf({ store = "" }: Flags): string {
  if (isPostgres(store)) return store;
  throw usageError(
    "A queue needs a store that its workers share. Add --store postgres://USER@HOST/DATABASE.",
  );
}
