// Rows as they would come in use: a batch at a time, after which a person answers whatever waits.
import { openStore, waiting } from "reflexion-ts";
import { type BatchOptions, type BatchRow, batch, reviewRows } from "reflexion-ts/batch";
import { hash } from "../../src/core/hash.js";

export interface Item {
  row: BatchRow;
  isRight(output: unknown): boolean;
  /** What the person gives for a wrong output. Without it they reject. */
  answer?: unknown;
}

export interface Delivery {
  /** It passed with no person. */
  isAlone: boolean;
  hasFailed: boolean;
  isRight: boolean;
  calls: number;
  tokens: number;
}

export const shuffled = <T>(items: readonly T[], seed: unknown): T[] =>
  items
    .map((item, at) => ({ item, draw: hash([seed, at]) }))
    .sort((a, b) => (a.draw < b.draw ? -1 : 1))
    .map(({ item }) => item);

export async function runStream(
  items: readonly Item[],
  options: BatchOptions<unknown>,
  round = 100,
): Promise<Delivery[]> {
  const store = await openStore(":memory:");
  const deliveries: Delivery[] = [];
  for (let start = 0; start < items.length; start += round) {
    const some = items.slice(start, start + round);
    const byRun = new Map<string, Item>();
    for await (const result of batch(
      some.map(({ row }) => row),
      { ...options, store },
    )) {
      const { runId, status, stopReason, errorCode, output, usage, id } = result;
      if (stopReason === "error" && errorCode !== "unreadable") throw new Error(result.message);
      const item = some[Number(id) - 1] as Item;
      byRun.set(runId, item);
      deliveries.push({
        isAlone: status === "passed",
        hasFailed: status !== "passed" && stopReason !== "waiting",
        isRight: item.isRight(output),
        calls: usage.calls,
        tokens: usage.inputTokens + usage.outputTokens,
      });
    }
    const answers = (await waiting({ store })).map(({ runId, output }) => {
      const { isRight, answer } = byRun.get(runId) as Item;
      return isRight(output)
        ? { runId, accept: true }
        : answer
          ? { runId, answer }
          : { runId, reject: true };
    });
    const { problems } = await reviewRows(answers, { store });
    if (problems.length > 0) throw new Error(problems.join("\n"));
    console.error(start + some.length, summary(deliveries.slice(start)).join(" · "));
  }
  await store.close();
  return deliveries;
}

export const HEADING = ["No person", "No call", "Wrong among those with no person"];

export function summary(deliveries: readonly Delivery[]): string[] {
  const share = (count: number, of = deliveries.length): string =>
    `${((100 * count) / (of || 1)).toFixed(1)}%`;
  const alone = deliveries.filter(({ isAlone }) => isAlone);
  const wrong = alone.filter(({ isRight }) => !isRight).length;
  return [
    share(alone.length),
    share(deliveries.filter(({ calls }) => calls === 0).length),
    `${wrong} of ${alone.length} (${share(wrong, alone.length)})`,
  ];
}
