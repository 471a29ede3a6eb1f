import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { OptionTable } from "../core/options.js";
import { checkFields } from "../core/rules.js";
import { BUDGET_OPTIONS, type SolveOptions } from "./options.js";

/** Throws for an option that the table lacks or refuses, and for options that conflict. */
export function checkOptions(options: unknown, table: OptionTable): void {
  if (!isRecord(options))
    throw usageError("Options are needed, with at least a `model` or an `actor`.");
  checkFields(options, table);
  const { budget = {}, parent, store, trackRecord, draft, firstTrial } = options as SolveOptions;
  checkFields(budget, BUDGET_OPTIONS, "budget.");
  if (parent && store)
    throw usageError("A nested run is kept in its parent's store. Leave out `store`.");
  if (trackRecord && store === undefined)
    throw usageError("A track record needs somewhere to be kept. Pass a `store`.");
  if (draft !== undefined && firstTrial)
    throw usageError("`draft` and `firstTrial` are both the first trial. Give one of them.");
}
