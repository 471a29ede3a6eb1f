// A batch's budget is for the rows that it is given: tonight's file does not pay for last night's.
import { addUsage, NO_USAGE, tokensOf, type Usage } from "../core/budget.js";
import { usageIn } from "../core/events.js";
import { hash } from "../core/hash.js";
import type { Store } from "../store/store.js";

/**
 * The id under which all processes count what these runs spend. The count starts at what those of
 * them that are stored have cost, so a file with one row mended does not get its budget again.
 */
export async function openLedger(
  store: Store,
  { batchId, scope }: { batchId: string; scope: string },
  runIds: AsyncIterable<string>,
): Promise<string> {
  const stored = new Map(
    (await store.runs.list({ batchId, scope })).map(({ runId, usage }) => [runId, usage]),
  );
  const usageOfUnended = async (runId: string): Promise<Usage> =>
    ((await store.runs.get(runId))?.events ?? []).reduce(
      (sum, event) => addUsage(sum, usageIn(event) ?? NO_USAGE),
      NO_USAGE,
    );
  let digest = scope;
  const spent = { tokens: 0, usd: 0 };
  for await (const runId of runIds) {
    digest = hash([digest, runId]);
    if (!stored.has(runId)) continue;
    const usage = stored.get(runId) ?? (await usageOfUnended(runId));
    stored.delete(runId);
    spent.tokens += tokensOf(usage);
    spent.usd += usage.usd ?? 0;
  }
  const id = `${batchId}/${digest.slice(0, 12)}`;
  await store.runs.openLedger(id, scope, spent);
  return id;
}
