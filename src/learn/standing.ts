import { isRecord, parseJson } from "../core/codec.js";
import { estimateTokens } from "../core/text.js";
import { sum } from "../measure/statistics.js";
import type { MemoryLine } from "../memory/lines.js";

const STANDING_TOKENS = 6000;
/** Fewer, as of long documents, would teach less than the nearest do. */
const FEWEST = 10;

/**
 * How many of these examples every task is to be shown. A label is decided by the nearest tasks, but
 * what belongs in each field of a record is a convention, which takes many examples to show.
 */
export function standingCount(
  lines: readonly MemoryLine[],
  tokens = STANDING_TOKENS,
): number | undefined {
  const examples = lines.filter((line) => line.kind === "example");
  const records = examples.map(({ output }) => parseJson(output)).filter(isRecord);
  if (records.length < examples.length || new Set(records.flatMap(Object.keys)).size < 2)
    return undefined;
  const sizes = examples.map(({ task, output, steps = "", documents = [] }) =>
    estimateTokens([task, output, steps, ...documents.map(({ text }) => text)].join("\n")),
  );
  const count = Math.min(examples.length, Math.floor((tokens * sizes.length) / sum(sizes)));
  return count >= FEWEST ? count : undefined;
}
