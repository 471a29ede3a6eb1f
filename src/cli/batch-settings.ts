import type { Tools } from "../agents/tools.js";
import { BATCH_OPTIONS } from "../batch/options.js";
import { usageError } from "../core/errors.js";
import { type Option, omit, valuesWhere } from "../core/options.js";
import type { SolveOptions } from "../run/options.js";
import { isPostgres } from "../store/location.js";
import { withoutSecrets, withSecrets } from "../system/secrets.js";
import { changingCommands } from "./command-flags.js";
import { optionsFrom } from "./flag.js";
import { FLAGS, type Flags } from "./flags.js";
import type { Inputs } from "./inputs.js";
import { agentOf } from "./roles.js";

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

/** All but the critic, which is made for each row. */
export function taskOptionsOf(
  { flags, inputs }: BatchSettings,
  tools?: Tools,
): SolveOptions<unknown, unknown> {
  const options = optionsFrom(omit(BATCH_OPTIONS, "concurrency"), flags, inputs);
  return { ...options, actor: agentOf(flags, inputs, tools) };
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
