import { isRecord } from "../../core/codec.js";
import type { JsonSchema } from "../../core/model.js";

/** What the command stores with a run, as far as an upgrade reads it. */
export interface CommandMetadata {
  command?: string;
  flags?: { scope?: string; allow?: string[]; allowTestEdits?: boolean };
  inputs?: { instructions?: string; schema?: JsonSchema };
}

export const commandMetadata = (metadata: unknown): CommandMetadata =>
  isRecord(metadata) ? metadata : {};

/** What `--allow-test-edits` of 62d9fed comes to. */
const TEST_EDITS = ["test-edit", "test-setup", "expected-file", "checker-config"];

export function upgradeMetadata(metadata: unknown): unknown {
  const stored = commandMetadata(metadata);
  const { allowTestEdits, ...flags } = stored.flags ?? {};
  if (!allowTestEdits || stored.command !== "fix") return metadata;
  return { ...stored, flags: { ...flags, allow: [...(flags.allow ?? []), ...TEST_EDITS] } };
}
