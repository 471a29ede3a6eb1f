// Tells a reply that goes round in circles, which on a CPU could take many minutes to fill the window.
import { deflateRawSync } from "node:zlib";
import type { ModelRequest } from "../../core/model.js";

const TAIL = 1500;
/** Code, tables and lists of records keep well over this share of their size. */
const LEAST_NEW = 0.08;

/**
 * By how well its end compresses, as such a reply seldom repeats itself exactly. A request that sets
 * a length may use all of it.
 */
export function isRepeating(
  text: string,
  { maxOutputTokens }: Partial<ModelRequest> = {},
): boolean {
  if (maxOutputTokens !== undefined || text.length < TAIL) return false;
  return deflateRawSync(text.slice(-TAIL)).length < LEAST_NEW * TAIL;
}
